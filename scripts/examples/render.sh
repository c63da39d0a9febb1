#!/bin/sh
# Three ways to run one job. The second and the third need the add-on and its backend installed.
set -e
here=$(dirname "$0")
job=$here/../jobs/catalog.toml

partwise render "$job" --out out/catalog
blender -b -c partwise render "$job" --out out/catalog
blender -b --python-exit-code 1 --python "$here/render_job.py" -- "$job" out/catalog
