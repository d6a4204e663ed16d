"""Runs the kernels of one file of PTX through the driver, and prints a line of JSON for each.

usage: instructions.py [FILE FIRST]; without arguments, it describes the device.
A fault ends the process, since a driver does not recover from one.
"""

import ctypes
import json
import sys
from ctypes import byref, c_int, c_size_t, c_uint64, c_void_p
from pathlib import Path

KIT = Path(__file__).parent
ROOM = 1 << 20
cuda = ctypes.CDLL("libcuda.so.1")


def check(result: int) -> None:
    if result != 0:
        sys.exit(f"the driver returned error {result}")


def describe() -> dict[str, int | str]:
    name, major, minor, version = ctypes.create_string_buffer(256), c_int(), c_int(), c_int()
    check(cuda.cuDeviceGetName(name, 255, 0))
    check(cuda.cuDeviceGetAttribute(byref(major), 75, 0))
    check(cuda.cuDeviceGetAttribute(byref(minor), 76, 0))
    check(cuda.cuDriverGetVersion(byref(version)))
    target = f"sm_{major.value}{minor.value}"
    return {"name": name.value.decode(), "target": target, "driver": version.value}


def allocate(contents: bytes) -> c_uint64:
    address = c_uint64()
    check(cuda.cuMemAlloc_v2(byref(address), c_size_t(len(contents))))
    check(cuda.cuMemcpyHtoD_v2(address, contents, c_size_t(len(contents))))
    return address


def load(header: str, kernels: list[str]) -> list[c_void_p | None]:
    """A module for each kernel, or None. What the driver refuses is found by halving."""
    module = c_void_p()
    if cuda.cuModuleLoadData(byref(module), (header + "".join(kernels)).encode()) == 0:
        return [module] * len(kernels)
    half = len(kernels) // 2
    return load(header, kernels[:half]) + load(header, kernels[half:]) if half else [None]


def run(file: str, first: int) -> None:
    context = c_void_p()
    check(cuda.cuDevicePrimaryCtxRetain(byref(context), 0))
    check(cuda.cuCtxSetCurrent(context))
    manifest = json.loads((KIT / "manifest.json").read_text())
    header, *kernels = (KIT / file).read_text().split("// kernel\n")
    if int(str(describe()["target"])[3:]) < 89:
        header = header.replace("sm_89", str(describe()["target"]))
    buffers = [allocate((KIT / "inputs.bin").read_bytes()), *map(allocate, [bytes(ROOM)] * 2)]
    arguments = (c_void_p * 3)(*map(ctypes.addressof, buffers))
    for index, module in enumerate(load(header, kernels[first:]), first):
        form, size = manifest["files"][file][index]
        function, results = c_void_p(), ctypes.create_string_buffer(size)
        if module is None or cuda.cuModuleGetFunction(byref(function), module, b"k%d" % index):
            print(json.dumps([form, "refused"]))
            continue
        check(cuda.cuMemsetD8_v2(buffers[1], 0, c_size_t(size)))
        warps = manifest["lanes"] // 32
        error = cuda.cuLaunchKernel(function, warps, 1, 1, 32, 1, 1, 0, None, arguments, None)
        error = error or cuda.cuMemcpyDtoH_v2(results, buffers[1], c_size_t(size))
        print(json.dumps([form, f"error {error}" if error else "0x" + results.raw.hex()]))
        if error:
            return


if __name__ == "__main__":
    check(cuda.cuInit(0))
    run(sys.argv[1], int(sys.argv[2])) if sys.argv[1:] else print(json.dumps(describe()))
