"""Makes data on the cores that nothing else needs."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from torch.utils.data import DataLoader, Dataset

_MOST, _LEFT_FREE = 16, 2


class _Calls(Dataset):
    def __init__(self, function: Callable[[int], Any]) -> None:
        self._function = function

    def __getitem__(self, number: int) -> Any:
        return self._function(number)


def ahead(function: Callable[[int], Any], numbers: Sequence[int], for_cuda: bool = False) -> Iterator[Any]:
    """Its answer for each number, in order, with tensors for arrays. Only Linux can fork helpers safely."""
    spare = len(os.sched_getaffinity(0)) - _LEFT_FREE if sys.platform == "linux" else 0
    workers = max(min(spare, _MOST, len(numbers) // 8), 0)
    yield from (
        DataLoader(
            _Calls(function), None, sampler=numbers, num_workers=workers, pin_memory=for_cuda,
            multiprocessing_context="fork" if workers else None,
        )
    )  # fmt: skip
