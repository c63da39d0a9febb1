"""The processes that `torchrun` starts. Without it, this process is the only one, and leads.

They talk through Gloo and CPU tensors, which works everywhere: on Apple's GPU, on Windows, and where
processes share a GPU. Only if each has an NVIDIA GPU to itself do gradients take the faster NCCL.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

import torch
from torch import distributed, nn

_PATIENCE = timedelta(days=1)  # the others wait while the leader prepares a large library
_nccl: Any = None  # the process group, if there is one


@contextmanager
def joined(device: torch.device) -> Iterator[None]:
    """Enter before any model is loaded, as it chooses this process's GPU."""
    global _nccl
    if not {"WORLD_SIZE", "LOCAL_RANK"} <= os.environ.keys():
        yield
        return
    place, gpus = int(os.environ["LOCAL_RANK"]), torch.cuda.device_count() * (device.type == "cuda")
    if gpus:
        torch.cuda.set_device(place % gpus)
    distributed.init_process_group("gloo", timeout=_PATIENCE)
    try:
        if _everywhere(place < gpus and distributed.is_nccl_available()):
            _nccl = distributed.new_group(backend="nccl", timeout=_PATIENCE)
        yield
    finally:
        _nccl = None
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
        _everywhere(True)
    yield
    if leads() and size() > 1:
        _everywhere(True)


def follow_leader(model: nn.Module) -> None:
    """Gives every process the leader's weights."""
    for value in model.state_dict().values() if size() > 1 else ():
        shared = value.cpu().contiguous()
        distributed.broadcast(shared, 0)
        value.copy_(shared)


def average_gradients(parameters: Iterable[nn.Parameter]) -> None:
    """A parameter that no process used keeps having none, so that no optimiser moves it."""
    if size() == 1:
        return
    parameters = list(parameters)
    gradients = [(torch.zeros_like(p) if p.grad is None else p.grad).flatten() for p in parameters]
    ours = torch.cat([*gradients, gradients[0].new_tensor([p.grad is not None for p in parameters])])
    total = ours if _nccl else ours.cpu()
    distributed.all_reduce(total, group=_nccl)
    *means, users = (total.to(ours.device) / size()).split([*map(len, gradients), len(parameters)])
    for parameter, mean, used in zip(parameters, means, users.tolist(), strict=True):
        parameter.grad = torch.empty_like(parameter).copy_(mean.view_as(parameter)) if used else None


def _everywhere(true_here: bool) -> bool:
    """Waits for all. torch's own barrier would choose the GPU, where Gloo may not work."""
    votes = torch.tensor([int(true_here)])
    distributed.all_reduce(votes)
    return votes.item() == size()
