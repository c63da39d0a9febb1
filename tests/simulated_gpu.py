"""A stand-in for Apple's GPU. It computes on the CPU, and notes what CUDA or MPS would refuse."""

import traceback
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import torch
import torchgen
import yaml
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

GPU, CPU = torch.device("mps"), torch.device("cpu")
_NOT_ON_MPS = {torch.float64, torch.complex128}
_FLOATS_ONLY_ON_CUDA = {"mm", "bmm", "mv", "dot", "addmm", "addmv", "baddbmm", "convolution"}
_TAKES_CPU_INDICES = {"__getitem__", "__setitem__"}
_COLLECTIVES = {"all_reduce", "broadcast", "all_gather", "reduce"}
_CROSSES_DEVICES = {"copy_", "view_as", "expand_as", "reshape_as", "_has_compatible_shallow_copy_type"}


@cache
def _operators():
    """The installed torch lists the kernels of every backend, whichever it was built for."""
    listing = Path(torchgen.__file__).parent / "packaged/ATen/native/native_functions.yaml"
    return {row["func"].partition("(")[0]: row for row in yaml.load(listing.read_bytes(), yaml.CSafeLoader)}


def has_kernel(name, backend):
    row = _operators()[name]
    keys = {key.strip() for keys in row.get("dispatch", ()) for key in keys.split(",")}
    if backend in keys or any(key.startswith("Composite") and "Nested" not in key for key in keys):
        return True
    if "structured_delegate" in row:
        return has_kernel(row["structured_delegate"], backend)
    if "ufunc_inner_loop" in row:
        return backend == "CUDA"
    return "dispatch" not in row  # then it is made of other operators


def _tensors(*values):
    return [leaf for leaf in tree_leaves(values) if isinstance(leaf, Tensor)]


def _on_gpu(tensor):
    return getattr(tensor.untyped_storage(), "on_gpu", False)


def _caller():
    frames = [frame for frame in traceback.extract_stack() if "site-packages" not in frame.filename]
    last = next(frame for frame in reversed(frames) if frame.filename != __file__)
    return f"{Path(last.filename).name}:{last.lineno}"


class _Kernels(TorchDispatchMode):
    """Sees the operators below autograd, so those of the backward pass too."""

    def __init__(self, gpu):
        super().__init__()
        self._gpu = gpu

    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        result = operator(*args, **kwargs or {})
        if self._gpu.computing and operator.namespace == "aten":
            name = operator.name().removeprefix("aten::")
            dtypes = {tensor.dtype for tensor in _tensors(args, kwargs, result) if tensor.ndim}
            self._gpu.operators.add(name)
            for backend in ("CUDA", "MPS"):
                if not has_kernel(name, backend):
                    self._gpu.refuse(f"{name} has no {backend} kernel")
            if dtypes & _NOT_ON_MPS and name not in ("_to_copy", "copy_", "lift_fresh"):
                self._gpu.refuse(f"{name} needs float64, which MPS lacks")
            if name in _FLOATS_ONLY_ON_CUDA and not all(dtype.is_floating_point for dtype in dtypes):
                self._gpu.refuse(f"{name} has no CUDA kernel for integers")
        return result


class _Gpu(TorchFunctionMode):
    """Marks the storage of each tensor that would be on the GPU."""

    def __init__(self):
        super().__init__()
        self.operators, self.faults, self.computing = set(), set(), False

    def refuse(self, fault):
        self.faults.add(f"{_caller()}: {fault}")

    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs, name = dict(kwargs or {}), function.__name__
        if name == "__get__":
            name = function.__self__.__name__
        tensors = _tensors(args, kwargs)
        there = any(map(_on_gpu, tensors))
        if there and name in ("device", "is_cpu", "is_mps"):
            return {"device": GPU, "is_cpu": False, "is_mps": True}[name]
        if name in ("to", "cpu"):
            return self._move(args[0], *((CPU,) if name == "cpu" else args[1:]), **kwargs)
        if name in ("device", "_parse_to", "__set__") or not (there or kwargs.get("device")):
            return function(*args, **kwargs)
        if kwargs.get("device"):
            there, kwargs["device"] = torch.device(kwargs["device"]).type == GPU.type, CPU
        elif name not in _CROSSES_DEVICES:
            self._check_devices(name, args, tensors)
        self.computing = there
        try:
            result = function(*args, **kwargs)
        finally:
            self.computing = False
        if name in ("as_tensor", "asarray"):
            result = result.clone()
        return self._placed(result, name, tensors) if there else result

    def _check_devices(self, name, args, tensors):
        if name in _TAKES_CPU_INDICES:
            tensors = _tensors(args[0], args[2:])
            if not _on_gpu(args[0]):
                self.refuse("a tensor on the CPU is indexed from the GPU")
        if name in ("numpy", "__array__"):
            self.refuse("numpy cannot read a tensor on the GPU")
        if name in _COLLECTIVES:
            self.refuse("Gloo cannot send a tensor of MPS")
        written = tensors[:1] if name.endswith("_") and not name.endswith("__") else []
        if not all(map(_on_gpu, [*written, *(tensor for tensor in tensors if tensor.ndim)])):
            self.refuse(f"{name} mixes tensors of the CPU and the GPU")

    def _move(self, tensor, *args, copy=False, **kwargs):
        if args and isinstance(args[0], Tensor):
            device, dtype = GPU if _on_gpu(args[0]) else CPU, args[0].dtype
        else:
            device, dtype, *_ = torch._C._nn._parse_to(*args, **kwargs)
        there = _on_gpu(tensor) if device is None else device.type == GPU.type
        moved = tensor.to(dtype=dtype or tensor.dtype, copy=copy or there != _on_gpu(tensor))
        if _on_gpu(tensor) and moved.dtype in _NOT_ON_MPS:
            self.refuse("MPS cannot make float64, even on the way to the CPU")
        return self._placed(moved, "to", []) if there else moved

    def _placed(self, result, name, inputs):
        for tensor in _tensors(result):
            if not any(tensor is given for given in inputs):
                tensor.untyped_storage().on_gpu = True
                if tensor.dtype in _NOT_ON_MPS:
                    self.refuse(f"{name} makes float64, which MPS lacks")
        return result


@contextmanager
def simulated_gpu():
    """Within it, and in this thread, the device GPU works. Yields the `faults` and the `operators` seen."""
    with sdpa_kernel(SDPBackend.MATH), _Gpu() as gpu, _Kernels(gpu):  # the CPU has an attention of its own
        yield gpu
