"""Model packs: a folder of safetensors files, and a card that says what they are."""

import hashlib
import warnings
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from dataclasses import asdict
from functools import cache, wraps
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save

from ..core.card import BUNDLED, FORMAT, VERSION, generators, read_card, write_card
from ..core.errors import Notice, PartwiseError
from ..core.files import whole_file
from .compaction import compacted, expanded
from .devices import chosen_device, free_memory
from .factor_vae import FactorVae, FactorVaeConfig
from .frame_finder import FrameFinder, FrameFinderConfig
from .glancer import Glancer, GlancerConfig
from .piece_finder import PieceFinder, PieceFinderConfig
from .spa_vae.config import SpaVaeConfig
from .spa_vae.model import SpaVae

_CLASSES: dict[str, tuple[type, type]] = {
    "generator": (SpaVae, SpaVaeConfig),
    "completer": (FactorVae, FactorVaeConfig),
    "frame_finder": (FrameFinder, FrameFinderConfig),
    "piece_finder": (PieceFinder, PieceFinderConfig),
    "glancer": (Glancer, GlancerConfig),
}


class Pack:
    """Each model is loaded when it is first used."""

    def __init__(self, folder: Path | str = BUNDLED, device: torch.device | str = "") -> None:
        self.folder, self.card = Path(folder), read_card(Path(folder))
        self.device = chosen_device(device) if isinstance(device, str) else device
        self._generator = "generator"
        self._loaded: dict[str, Any] = {}

    def for_category(self, category: str) -> "Pack":
        """The same pack, with the generator that makes this category as its `generator`."""
        view = copy(self)
        view._generator = generators(self.card).get(category, "generator")
        return view

    @property
    def generator(self) -> SpaVae:
        return self.model(self._generator)

    @property
    def part_reader(self) -> SpaVae:
        """The generator whose encoder reads scans. A category's own does if it learned without labels."""
        return self.model("generator") if self.generator.config.furniture else self.generator

    @property
    def completer(self) -> FactorVae:
        return self.model("completer")

    @property
    def frame_finder(self) -> FrameFinder:
        return self.model("frame_finder")

    @property
    def piece_finder(self) -> PieceFinder:
        return self._own_or_bundled("piece_finder")

    @property
    def glancer(self) -> Glancer:
        return self._own_or_bundled("glancer")

    @property
    def latent_tag(self) -> str:
        """Latents are interchangeable exactly between generators with the same tag."""
        return self.card["models"][self._generator]["sha256"][:12]

    def model(self, name: str) -> Any:
        if name not in self._loaded:
            self._loaded[name] = self._load(name)
        return self._loaded[name]

    def release(self) -> None:
        """Gives back the models' memory. They are loaded again when they are needed."""
        self._loaded.clear()
        free_memory(self.device)

    def _own_or_bundled(self, name: str) -> Any:
        """Packs of Partwise 0.1 have no models for rooms."""
        if name not in self.card["models"] | self._loaded:
            self._loaded[name] = Pack(BUNDLED, self.device)._load(name)
        return self.model(name)

    def _load(self, name: str) -> Any:
        try:
            model_class, config_class = _CLASSES[name.partition("-")[0]]
            entry, content = self.card["models"][name], (self.folder / f"{name}.safetensors").read_bytes()
            if hashlib.sha256(content).hexdigest() != entry["sha256"]:
                raise ValueError("The weights are not those that the card names.")
            model = model_class(config_class(**_tuples(entry["config"])))
            model.load_state_dict(expanded(load(content)))
        except (OSError, KeyError, TypeError, ValueError, RuntimeError, SafetensorError) as error:
            raise PartwiseError(
                f"The {name} in the model pack {self.folder} is missing or damaged. Install the pack again."
            ) from error
        return model.to(self.device).eval().requires_grad_(False)


@cache
def bundled_pack() -> Pack:
    return Pack()


def uses_models[**Options, Result](job: Callable[Options, Result]) -> Callable[Options, Result]:
    """Runs a job without gradients and, if its pack's GPU fails, once more on the CPU."""

    @wraps(job)
    @torch.no_grad()
    def run(*arguments: Options.args, **options: Options.kwargs) -> Result:
        given = (value for value in (*arguments, *options.values()) if isinstance(value, Pack))
        pack = next(given, None) or bundled_pack()
        try:
            return job(*arguments, **options)
        except (RuntimeError, AssertionError) as error:  # torch asserts that it was built for a device
            if pack.device.type == "cpu":
                raise
            cause = str(error).partition("\n")[0][:120]
        failed, pack.device = pack.device, torch.device("cpu")
        pack.release()
        with suppress(RuntimeError):
            free_memory(failed)
        warnings.warn(f"{failed.type.upper()} failed ({cause}), so Partwise now uses the CPU.", Notice, 3)
        return job(*arguments, **options)

    return run


def _tuples(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _tuples(item) for key, item in value.items()}
    return tuple(map(_tuples, value)) if isinstance(value, list) else value


def write_pack(folder: Path, models: dict[str, Any], rest: Pack | None = None, **about: Any) -> None:
    """Any other models of `rest` are copied as they are. `about` goes on the card."""
    entries = dict(rest.card["models"]) if rest else {}
    contents = {n: (rest.folder / f"{n}.safetensors").read_bytes() for n in entries} if rest else {}
    for name, model in models.items():
        contents[name] = save(compacted(model.state_dict(), name != "piece_finder"))  # it would miss more
        entries[name] = {"sha256": hashlib.sha256(contents[name]).hexdigest(), "config": asdict(model.config)}
    for name, content in contents.items():
        with whole_file(folder / f"{name}.safetensors") as file:
            file.write(content)
    write_card(folder, {"format": FORMAT, "version": VERSION, "models": entries, **about})
