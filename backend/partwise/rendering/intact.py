"""Whether a rendered file is still whole. One that the user edited is."""

import json
from pathlib import Path

import numpy as np
from PIL import Image
from plyfile import PlyData


def is_intact(path: Path) -> bool:
    try:
        match path.suffix:
            case ".png":
                with Image.open(path) as picture:
                    picture.verify()
            case ".npy":
                np.load(path, mmap_mode="r")
            case ".json":
                json.loads(path.read_bytes())
            case ".ply":
                PlyData.read(path)
            case ".glb":
                with path.open("rb") as file:
                    return 0 < int.from_bytes(file.read(12)[8:], "little") <= path.stat().st_size
    except Exception:  # each library fails in its own way
        return False
    return True
