"""What `partwise render` runs in a Blender: launch.py -- BACKEND.

It loads the add-on's modules from where they lie, so the add-on need not be installed or enabled.
"""

import importlib
import os
import sys
import traceback
from pathlib import Path
from types import ModuleType

import bpy  # noqa: F401 (as a module, it provides mathutils)

for name, folder in (("partwise_addon", Path(__file__).parents[1]), ("partwise_addon.bundled", sys.argv[-1])):
    sys.modules[name] = ModuleType(name)
    sys.modules[name].__path__ = [str(folder)]
try:
    importlib.import_module("partwise_addon.render.server").serve()
except Exception:
    traceback.print_exc()
os._exit(1)  # bpy can hang in an ordinary exit while a thread waits on the input
