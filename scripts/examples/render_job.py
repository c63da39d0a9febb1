"""blender -b --python-exit-code 1 --python render_job.py -- JOB.toml OUT"""

import sys

import bpy

job, out = sys.argv[-2:]
bpy.ops.partwise.render(job=job, out=out)  # raises if the job has a mistake, or an item fails
