from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("partwise", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("partwise")

_ADDON_TESTS = Path(__file__).parent / "blender_addon"


class _PassedOver(pytest.File):
    def collect(self):
        return []


def pytest_pycollect_makemodule(module_path, parent):
    """The add-on's tests run in Blender's environment, and all others in the backend's."""
    if module_path.is_relative_to(_ADDON_TESTS) != bool(find_spec("bpy")):
        return _PassedOver.from_parent(parent, path=module_path)
