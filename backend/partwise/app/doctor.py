"""The facts about an installation that Blender's preferences and `partwise doctor` both show."""

import platform
import sys

import torch

from .. import __version__
from ..core.card import categories
from ..jobs.generate import generate
from ..models.devices import why_unusable
from ..models.pack import Pack


def examine(pack: Pack) -> dict[str, str]:
    """Really loads every model and runs one. Raises PartwiseError if the pack is damaged."""
    generate(categories(pack.card)[0], pack=pack)
    for name in pack.card["models"]:
        pack.model(name)
    device = pack.device
    model = f" ({torch.cuda.get_device_name(device)})" if device.type == "cuda" else ""
    return {
        "Partwise": __version__,
        "Device": device.type.upper() + model,
        "CUDA": why_unusable("cuda") or "works",
        "MPS": why_unusable("mps") or "works",
        "Model pack": str(pack.folder),
        "PyTorch": f"{torch.__version__}, {torch.get_num_threads()} threads",
        "Python": f"{platform.python_version()}, {sys.executable}",
    }
