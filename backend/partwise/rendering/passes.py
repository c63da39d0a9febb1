"""From the layers of Blender's EXR to the files of depth, normals and masks."""

import io
from collections.abc import Collection

import numpy as np
import OpenEXR
from PIL import Image

from ..core.arrays import Floats

PASSES = ("depth", "normals", "mask")
_NOTHING = 1e9  # Blender's depth where no surface is hit is beyond this


def pass_files(exr: bytes, outputs: Collection[str], turn: Floats, metre: float) -> dict[str, bytes]:
    """`turn` holds the camera's axes in Blender's world, where a metre is `metre` units."""
    with OpenEXR.File(io.BytesIO(exr), separate_channels=True) as file:
        layers = {
            name.split(".", 1)[1]: channel.pixels
            for part in file.parts
            for name, channel in part.channels.items()
        }
    hit, files = layers["Depth.Z"] < _NOTHING, {}
    if "depth" in outputs:
        np.save(stream := io.BytesIO(), np.where(hit, layers["Depth.Z"] / np.float32(metre), 0))
        files["depth.npy"] = stream.getvalue()
    if "normals" in outputs:
        normals = np.dstack([layers[f"Normal.{axis}"] for axis in "XYZ"]) @ (turn * (1, -1, -1)).astype(
            np.float32
        )
        files["normals.png"] = _png(np.where(hit[..., None], (normals.clip(-1, 1) + 1) * 127.5, 0))
    if "mask" in outputs:
        files["mask.png"] = _png(
            next(layers[name] for name in ("IndexOB.X", "Object Index.X") if name in layers)
        )
    return files


def _png(values: Floats) -> bytes:
    Image.fromarray(values.round().astype(np.uint8)).save(stream := io.BytesIO(), "PNG", compress_level=1)
    return stream.getvalue()
