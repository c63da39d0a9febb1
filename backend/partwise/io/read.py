from pathlib import Path
import numpy as np, trimesh
from ..geometry.mesh import Mesh
def read_shape(path: Path) -> Mesh:
    m = trimesh.load(path, process=False)
    return Mesh(np.asarray(m.vertices), np.asarray(m.faces))
