"""Replays a step as one CUDA graph. Launching its many small kernels would take longer than they run."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn

Tensors = dict[str, Tensor]
_REHEARSALS = 2  # in which the libraries choose their kernels


class Replay:
    """`backward` sets the parameters' gradients and returns the losses. All batches must be alike."""

    def __init__(
        self, backward: Callable[[Tensors], Tensors], batch: Tensors, parameters: Sequence[nn.Parameter]
    ) -> None:
        self._batch = {name: value.cuda() for name, value in batch.items()}
        self._graph, stream = torch.cuda.CUDAGraph(), torch.cuda.Stream()
        stream.wait_stream(torch.cuda.current_stream())
        with torch.backends.cudnn.flags(enabled=True, benchmark=True), torch.cuda.stream(stream):
            for _ in range(_REHEARSALS):
                backward(self._batch)
                for parameter in parameters:
                    parameter.grad = None
            # Another thread is pinning the next batches meanwhile.
            with torch.cuda.graph(self._graph, stream=stream, capture_error_mode="thread_local"):
                self._losses = backward(self._batch)
        torch.cuda.current_stream().wait_stream(stream)
        self._gradients = [(parameter, parameter.grad) for parameter in parameters]

    def __call__(self, batch: Tensors) -> Tensors:
        for name, value in batch.items():
            self._batch[name].copy_(value, non_blocking=True)
        self._graph.replay()
        for parameter, gradient in self._gradients:
            parameter.grad = gradient
        return {name: loss.clone() for name, loss in self._losses.items()}
