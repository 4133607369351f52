"""A GPU's rules, on a machine without one.

Tensors on `gpu()` hold real values on the CPU, but behave as a GPU's do: mixing them with CPU
tensors is an error wherever it is one on CUDA, and so is `.numpy()`. Torch's `meta` device cannot
serve, since it has no values, and the model code branches on them.
"""

from contextlib import contextmanager
from functools import cache

import torch
from torch.utils._python_dispatch import TorchDispatchMode, return_and_correct_aliasing
from torch.utils.backend_registration import _setup_privateuseone_for_python_backend

aten = torch.ops.aten
# These take their indices from the CPU too, and `copy_` goes either way.
INDEXING = {aten.index, aten.index_put, aten.index_put_, aten._index_put_impl_}


@cache
def gpu():
    _setup_privateuseone_for_python_backend("standin")
    return torch.device("standin", 0)


class OnGpu(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    def __new__(cls, values):
        made = torch.Tensor._make_wrapper_subclass(
            cls,
            values.shape,
            strides=values.stride(),
            storage_offset=values.storage_offset(),
            dtype=values.dtype,
            device=gpu(),
        )
        made.values_ = values
        return made

    def __tensor_flatten__(self):
        return ["values_"], None

    @staticmethod
    def __tensor_unflatten__(inner, *_):
        return OnGpu(inner["values_"])

    def __repr__(self):
        return f"OnGpu({self.values_!r})"

    def tolist(self):
        return self.values_.tolist()

    def numpy(self, *, force=False):
        if not force:
            raise TypeError("can't convert a GPU's tensor to numpy. Use Tensor.cpu() first.")
        return self.values_.numpy(force=True)

    @classmethod
    def __torch_dispatch__(cls, func, types, args=(), kwargs=None):
        return _compute(func, args, kwargs or {})


def _leaves(args, kwargs):
    """Yield an operator's arguments, which nest one list deep. Torch's pytree is far slower."""
    for value in (*args, *kwargs.values()):
        yield from value if isinstance(value, list | tuple) else [value]


def _map_only(kind, function, value):
    if isinstance(value, list | tuple):
        return type(value)([_map_only(kind, function, item) for item in value])
    return function(value) if isinstance(value, kind) else value


def _on_cpu(value):
    return _map_only(OnGpu, lambda tensor: tensor.values_, value)


def _require_one_device(func, args, kwargs):
    if func.overloadpacket is aten.copy_:
        return
    if func.overloadpacket in INDEXING and isinstance(args[0], OnGpu):
        args = (args[0], *args[2:])
    for leaf in _leaves(args, kwargs):
        is_left = isinstance(leaf, torch.Tensor) and not isinstance(leaf, OnGpu) and leaf.ndim
        if is_left or isinstance(leaf, torch.Generator):
            raise RuntimeError(f"Expected all tensors to be on the same device, in {func}")


def _compute(func, args, kwargs):
    given = any(isinstance(leaf, OnGpu) for leaf in _leaves(args, kwargs))
    target = kwargs.get("device")
    arrives = given if target is None else torch.device(target).type == gpu().type
    if not (given or arrives):
        return func(*args, **kwargs)
    if given:
        _require_one_device(func, args, kwargs)
    plain = {name: _on_cpu(value) for name, value in kwargs.items()}
    if arrives and target is not None:
        plain["device"] = torch.device("cpu")
    result = func(*_on_cpu(args), **plain)
    if not arrives or (func.overloadpacket is aten.copy_ and not isinstance(args[0], OnGpu)):
        return result
    result = _map_only(torch.Tensor, OnGpu, result)
    return return_and_correct_aliasing(func, args, kwargs, result) if given else result


class _Factories(TorchDispatchMode):
    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        return _compute(func, args, kwargs or {})


class _FromData(torch.overrides.TorchFunctionMode):
    """These build their tensor below the dispatcher, so they build it on the CPU first."""

    def __torch_function__(self, func, types, args=(), kwargs=None):
        kwargs = dict(kwargs or {})
        if func is torch.Tensor.new_tensor:
            kwargs = {"dtype": args[0].dtype, "device": args[0].device} | kwargs
            func, args = torch.tensor, args[1:]
        if func in (torch.tensor, torch.as_tensor) and kwargs.get("device") == gpu():
            return func(*args, **kwargs | {"device": None}).to(gpu())
        if func in (torch.Tensor.__getitem__, torch.Tensor.__setitem__):
            args = (args[0], _indices(args[1]), *args[2:])
            if isinstance(args[0], OnGpu) and args[2:] and not torch.is_tensor(args[2]):
                args = (*args[:2], torch.tensor(args[2], dtype=args[0].dtype).to(gpu()))
        return func(*args, **kwargs)


def _indices(index):
    if isinstance(index, tuple):
        return tuple(map(_indices, index))
    is_list = isinstance(index, list) or getattr(index, "__array_interface__", {}).get("shape")
    return torch.as_tensor(index, dtype=None if len(index) else torch.long) if is_list else index


@contextmanager
def stand_in_gpu():
    """Yields the name to pass as `device`."""
    name = str(gpu())
    with _FromData(), _Factories(), torch.autograd.set_multithreading_enabled(False):
        yield name
