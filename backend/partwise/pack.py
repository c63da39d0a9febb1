"""Model packs: a folder of safetensors files, and a card that says what they are."""

import hashlib
import json
from dataclasses import asdict
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import nn

from .card import BUNDLED, CARD_NAME, FORMAT, VERSION, read_card
from .errors import PartwiseError
from .models.factor_vae import FactorVae, FactorVaeConfig
from .models.frame_finder import FrameFinder, FrameFinderConfig
from .models.spa_vae.config import SpaVaeConfig
from .models.spa_vae.model import SpaVae


@cache
def best_device() -> torch.device:
    """The first of CUDA, MPS and the CPU on which a small computation really runs."""
    for name, available in (("cuda", torch.cuda.is_available), ("mps", torch.mps.is_available)):
        if available():
            try:
                cell = torch.ones(1, 1, 1, 1, 1, device=name)
                probe = nn.functional.conv3d(cell, cell)
                nn.functional.grid_sample(
                    probe, cell.expand(1, 1, 1, 1, 3), "bilinear", "border", False
                ).item()
            except RuntimeError:
                continue
            return torch.device(name)
    return torch.device("cpu")


class Pack:
    """Each model is loaded when it is first used."""

    def __init__(self, folder: Path = BUNDLED, device: torch.device | None = None) -> None:
        self.folder, self.card = folder, read_card(folder)
        self.device = device or best_device()

    @cached_property
    def generator(self) -> SpaVae:
        return self._load("generator", SpaVae, SpaVaeConfig)

    @cached_property
    def completer(self) -> FactorVae:
        return self._load("completer", FactorVae, FactorVaeConfig)

    @cached_property
    def frame_finder(self) -> FrameFinder:
        return self._load("frame_finder", FrameFinder, FrameFinderConfig)

    @property
    def latent_tag(self) -> str:
        """Latents are interchangeable exactly between packs with the same tag."""
        return self.card["models"]["generator"]["sha256"][:12]

    def _load(self, name: str, model_class: type, config_class: type) -> Any:
        try:
            model = model_class(config_class(**_tuples(self.card["models"][name]["config"])))
            model.load_state_dict(load_file(self.folder / f"{name}.safetensors"))
        except (OSError, KeyError, RuntimeError, SafetensorError) as error:
            raise PartwiseError(
                f"The {name} in the model pack {self.folder} is missing or damaged. Install the pack again."
            ) from error
        return model.to(self.device).eval().requires_grad_(False)


@cache
def bundled_pack() -> Pack:
    return Pack()


def _tuples(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _tuples(item) for key, item in value.items()}
    return tuple(map(_tuples, value)) if isinstance(value, list) else value


def write_pack(folder: Path, models: dict[str, SpaVae | FactorVae | FrameFinder], **about: Any) -> None:
    """Stores the weights in half precision. `about` goes on the card as it is."""
    folder.mkdir(parents=True, exist_ok=True)
    entries = {}
    for name, model in models.items():
        path = folder / f"{name}.safetensors"
        state = model.state_dict()
        save_file({k: v.half() if v.is_floating_point() else v for k, v in state.items()}, path)
        entries[name] = {
            "sha256": hashlib.sha256(path.read_bytes()).hexdigest(),
            "config": asdict(model.config),
        }
    card = {"format": FORMAT, "version": VERSION, "models": entries, **about}
    (folder / CARD_NAME).write_text(json.dumps(card, indent=1, ensure_ascii=False) + "\n", "utf-8")
