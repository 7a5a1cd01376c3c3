from dataclasses import fields

from wwbrowser.descriptors.base import MethodFamily
from wwbrowser.descriptors.registry import METHODS


def run_command() -> None:
    """List the methods and their settings."""
    for family in MethodFamily:
        print(family.value)
        for method in (method for method in METHODS.values() if method.family is family):
            print(f"  {method.name:18} {method.summary}")
            for setting in fields(method):
                bounds, choices = setting.metadata["bounds"], setting.metadata["choices"]
                limits = f"{bounds[0]} to {bounds[1]}" if bounds else ", ".join(choices) or "text"
                print(f"{'':21}{setting.name}={setting.default}: {setting.metadata['description']} ({limits})")
    print("\nGive settings as blocks:count=20, and a mix as '2*colour+texture'.")
