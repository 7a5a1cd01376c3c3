import io
from pathlib import Path

from wwbrowser.export.tables import Table, write_csv


def test_write_csv_escapes_formula_text_but_not_numbers():
    stream = io.StringIO()
    write_csv(Table(("name", "x"), [("=cmd()", -1.5), (Path("@a.jpg"), 2)]), stream)
    assert stream.getvalue().split() == ["name,x", "'=cmd(),-1.5", "'@a.jpg,2"]
