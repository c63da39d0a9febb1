"""blender -b --python-exit-code 1 --python complete_scan.py -- SCAN OUT.blend"""

import sys

import bpy

scan, out = sys.argv[-2:]
bpy.ops.wm.read_homefile(use_empty=True)
bpy.ops.partwise.import_scan(filepath=scan)
bpy.ops.partwise.complete()
bpy.ops.partwise.make_parts()
bpy.ops.wm.save_as_mainfile(filepath=out)
