import subprocess
import sys

from wwbrowser.descriptors.base import MethodFamily
from wwbrowser.descriptors.registry import METHODS


def test_registry_does_not_import_numba_pot_or_scipy():
    code = "import sys, wwbrowser.descriptors.registry; print(*{'numba', 'ot', 'scipy'} & set(sys.modules))"
    assert not subprocess.check_output([sys.executable, "-c", code], text=True).strip()


def test_only_random_sampling_methods_are_calibrated():
    paper_methods = [method for method in METHODS.values() if method.family is MethodFamily.PAPER]
    assert {method.name for method in paper_methods if method.is_calibrated} == {"pixels", "dense-pixels", "patches"}
