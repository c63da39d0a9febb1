"""From the layers of Blender's EXR to the files of depth, normals and masks."""

import io

import numpy as np
import OpenEXR
from PIL import Image

from ..core.arrays import Floats, Indices

PASSES = ("depth", "normals", "mask", "instances", "boxes", "coco")  # the outputs that need them
_NOTHING = 1e9  # Blender's depth where no surface is hit is beyond this


class Passes:
    def __init__(self, exr: bytes) -> None:
        with OpenEXR.File(io.BytesIO(exr), separate_channels=True) as file:
            self._layers = {
                name.split(".", 1)[1]: channel.pixels
                for part in file.parts
                for name, channel in part.channels.items()
            }
        self._hit = self._layers["Depth.Z"] < _NOTHING

    def depth(self, metre: float) -> bytes:
        """A metre is `metre` units in Blender's world."""
        np.save(stream := io.BytesIO(), np.where(self._hit, self._layers["Depth.Z"] / np.float32(metre), 0))
        return stream.getvalue()

    def normals(self, turn: Floats) -> bytes:
        """`turn` holds the camera's axes in Blender's world."""
        world = np.dstack([self._layers[f"Normal.{axis}"] for axis in "XYZ"])
        normals = world @ (turn * (1, -1, -1)).astype(np.float32)
        return png(np.where(self._hit[..., None], (normals.clip(-1, 1) + 1) * 127.5, 0).round())

    def masks(self, counts: list[int]) -> tuple[Indices, Indices]:
        """Each pixel's piece and its part within that, from 1, given how many parts each piece has."""
        layer = next(self._layers[name] for name in ("IndexOB.X", "Object Index.X") if name in self._layers)
        labels = [(piece, part + 1) for piece, count in enumerate(counts, 1) for part in range(count)]
        pieces, parts = np.array([(0, 0), *labels]).T[:, layer.round().astype(int)]
        return pieces, parts


def png(values: np.ndarray) -> bytes:
    levels = values.astype(np.uint8 if values.max() < 256 else np.uint16)
    Image.fromarray(levels).save(stream := io.BytesIO(), "PNG", compress_level=1)
    return stream.getvalue()
