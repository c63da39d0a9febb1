"""The processes that `torchrun` starts. Without it, this process is the only one, and leads."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

import torch
from torch import distributed

_PATIENCE = timedelta(days=1)  # the others wait while the leader prepares a large library


@contextmanager
def joined(device: torch.device) -> Iterator[None]:
    if "WORLD_SIZE" not in os.environ:
        yield
        return
    if device.type == "cuda":
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo", timeout=_PATIENCE)
    try:
        yield
    finally:
        distributed.destroy_process_group()


def size() -> int:
    return distributed.get_world_size() if distributed.is_initialized() else 1


def rank() -> int:
    return distributed.get_rank() if distributed.is_initialized() else 0


def leads() -> bool:
    return rank() == 0


@contextmanager
def leader_first() -> Iterator[None]:
    """The others enter once the leader has left, and find the files that it wrote."""
    if not leads():
        distributed.barrier()
    yield
    if leads() and size() > 1:
        distributed.barrier()
