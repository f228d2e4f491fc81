"""As much of the CUDA driver API as it takes to list GPUs and run a kernel from PTX, a cubin or a fatbin."""

import ctypes
import sys
from collections.abc import Sequence
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint64, c_void_p
from dataclasses import dataclass
from pathlib import Path

CAPABILITY_MAJOR, CAPABILITY_MINOR = 75, 76


class DriverError(Exception):
    """The driver is missing, or refused a call."""


@dataclass(frozen=True)
class Gpu:
    name: str
    capability: tuple[int, int]


@dataclass(frozen=True)
class Argument:
    """A kernel's argument: data itself, or a pointer to a copy of it on the GPU."""

    data: bytes
    by_pointer: bool


class Driver:
    """The driver, with a context on the first visible GPU."""

    def __init__(self) -> None:
        name = "nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1"
        try:
            self._library = ctypes.CDLL(name)
        except OSError as error:
            raise DriverError(f"cannot load NVIDIA's driver: {error}") from error
        self._modules: dict[Path, c_void_p] = {}
        self._call("cuInit", 0)
        context = c_void_p()
        self._call("cuDevicePrimaryCtxRetain", byref(context), self._ask("cuDeviceGet", 0))
        self._call("cuCtxSetCurrent", context)

    def _call(self, function: str, *arguments: object) -> None:
        if status := getattr(self._library, function)(*arguments):
            name = c_char_p()
            self._library.cuGetErrorName(status, byref(name))
            raise DriverError(f"{function}: {name.value.decode() if name.value else status}")

    def _ask(self, function: str, *arguments: object) -> int:
        answer = c_int()
        self._call(function, byref(answer), *arguments)
        return answer.value

    def cuda_version(self) -> tuple[int, int]:
        major, rest = divmod(self._ask("cuDriverGetVersion"), 1000)
        return major, rest // 10

    def gpus(self) -> list[Gpu]:
        return [self._gpu(self._ask("cuDeviceGet", index)) for index in range(self._ask("cuDeviceGetCount"))]

    def _gpu(self, device: int) -> Gpu:
        name = ctypes.create_string_buffer(256)
        self._call("cuDeviceGetName", name, len(name), device)
        major = self._ask("cuDeviceGetAttribute", CAPABILITY_MAJOR, device)
        minor = self._ask("cuDeviceGetAttribute", CAPABILITY_MINOR, device)
        return Gpu(name.value.decode(), (major, minor))

    def kernel(self, image: Path, name: str) -> c_void_p:
        if image not in self._modules:
            module = c_void_p()
            self._call("cuModuleLoadData", byref(module), image.read_bytes())
            self._modules[image] = module
        kernel = c_void_p()
        self._call("cuModuleGetFunction", byref(kernel), self._modules[image], name.encode())
        return kernel

    def launch(
        self, kernel: c_void_p, blocks: int, threads: tuple[int, int], arguments: Sequence[Argument]
    ) -> list[bytes]:
        """Run a kernel, and return what each argument holds afterwards."""
        copies = {i: self._upload(argument.data) for i, argument in enumerate(arguments) if argument.by_pointer}
        values = [
            ctypes.create_string_buffer(bytes(copies[i]) if i in copies else argument.data)
            for i, argument in enumerate(arguments)
        ]
        addresses = (c_void_p * len(values))(*map(ctypes.addressof, values))
        self._call("cuLaunchKernel", kernel, blocks, 1, 1, *threads, 1, 0, None, addresses, None)
        self._call("cuCtxSynchronize")
        return [
            self._take_back(copies[i], len(argument.data)) if i in copies else argument.data
            for i, argument in enumerate(arguments)
        ]

    def _upload(self, data: bytes) -> c_uint64:
        pointer = c_uint64()
        self._call("cuMemAlloc_v2", byref(pointer), c_size_t(len(data)))
        self._call("cuMemcpyHtoD_v2", pointer, data, c_size_t(len(data)))
        return pointer

    def _take_back(self, pointer: c_uint64, size: int) -> bytes:
        data = ctypes.create_string_buffer(size)
        self._call("cuMemcpyDtoH_v2", data, pointer, c_size_t(size))
        self._call("cuMemFree_v2", pointer)
        return data.raw
