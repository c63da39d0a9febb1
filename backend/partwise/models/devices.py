"""Where the models run."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from operator import call

import torch
from torch.nn import functional

from ..core.options import DEVICES, require_choice


def chosen_device(name: str = "") -> torch.device:
    """One of DEVICES. Unless named here or in PARTWISE_DEVICE, the best that works."""
    name = (name or os.environ.get("PARTWISE_DEVICE") or "auto").lower()
    require_choice("device", name, DEVICES)
    return best_device() if name == "auto" else torch.device(name)


@cache
def best_device() -> torch.device:
    return torch.device(next((name for name in ("cuda", "mps") if not why_unusable(name)), "cpu"))


@cache
def why_unusable(name: str) -> str:
    """Empty if a small computation really runs on "cuda" or "mps"."""
    if not getattr(torch.backends, name).is_built():
        return "this build of PyTorch has no support for it"
    if not getattr(torch, name).is_available():
        return "no such GPU, or no driver that fits"
    try:
        cell = torch.ones(1, 1, 1, 1, 1, device=name)
        probe = functional.conv3d(cell, cell)
        functional.grid_sample(probe, cell.expand(1, 1, 1, 1, 3), "bilinear", "border", False).item()
    except RuntimeError as error:
        return str(error).partition("\n")[0]
    return ""


@cache
def has_bfloat16(device: torch.device) -> bool:
    """Whether it has instructions for it. Emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    features = torch.cpu.get_capabilities()  # ARM's are left out, as not every build of torch uses them
    return device.type == "cpu" and any(features.get(name) for name in ("avx512_bf16", "amx_bf16"))


def half_precision(device: torch.device, wanted: bool = True) -> AbstractContextManager:
    return torch.autocast(device.type, torch.bfloat16) if wanted and has_bfloat16(device) else nullcontext()


@contextmanager
def torch_threads(count: int) -> Iterator[None]:
    """Its threads move in step, so one that must share its core holds up all."""
    before = torch.get_num_threads()
    torch.set_num_threads(max(count, 1))
    try:
        yield
    finally:
        torch.set_num_threads(before)


def on_every_core[Result](tasks: Sequence[Callable[[], Result]]) -> list[Result]:
    """A lone task has them all to itself."""
    if len(tasks) <= 1:
        return [task() for task in tasks]
    cores = torch.get_num_threads()
    with torch_threads(cores // len(tasks)), ThreadPoolExecutor(cores) as pool:
        return list(pool.map(call, tasks))


def free_memory(device: torch.device) -> None:
    if device.type in ("cuda", "mps") and not why_unusable(device.type):
        getattr(torch, device.type).empty_cache()
