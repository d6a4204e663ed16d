"""Compiling and launching through the module."""

import array
import ctypes

import numpy as np
import pytest

import lockstep

SOURCE = """
#include <cuda_fp16.h>
struct Line { char tag; double slope; };
__global__ void saxpy(float a, const float* x, float* y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}
__global__ void numbers(double* out, signed char a, unsigned b, long c, __half d, double e, bool f,
                        float* absent, Line line) {
  out[0] = a, out[1] = b, out[2] = c, out[3] = __half2float(d), out[4] = e, out[5] = f;
  out[6] = absent == nullptr, out[7] = line.tag + line.slope;
}
__global__ void shift(int* to, const int* from) { for (int i = 0; i < 3; ++i) to[i] = from[i]; }
__global__ void shape(unsigned* out) {
  extern __shared__ unsigned kept[];
  kept[20000] = gridDim.y * 100 + blockDim.z;
  *out = kept[20000];
}
__global__ void stray(int* out, int at) { out[at] = 1; }
namespace ops {
template <class T> __global__ void fill(T* out) { *out = sizeof(T); }
template __global__ void fill(int*);
template __global__ void fill(double*);
}
"""


class Line(ctypes.Structure):
    _fields_ = [("tag", ctypes.c_int8), ("slope", ctypes.c_double)]


@pytest.fixture(scope="module")
def program():
    return lockstep.compile(SOURCE)


@pytest.mark.parametrize("target", ["sm_80", "gfx1100"])
def test_arrays_come_back(target):
    x, y = np.arange(1000, dtype=np.float32), np.ones(1000, np.float32)
    compiled = lockstep.compile(SOURCE, target=target)
    compiled.saxpy[4, 256](2, x, y, len(x))
    assert compiled.target == target
    assert np.array_equal(y, 2 * x + 1)


@pytest.mark.parametrize("as_record", [False, True])
def test_numbers_take_the_parameters_types(program, as_record):
    out, line = np.zeros(8), Line(3, 0.25)
    if as_record:
        line = np.array((3, 0.25), np.dtype([("tag", "i1"), ("slope", "f8")], align=True))[()]
    program.numbers(out, -5, 2**32 - 1, np.int64(-(2**40)), 1.5, np.float32(0.5), True, None, line)
    assert out.tolist() == [-5, 2**32 - 1, -(2**40), 1.5, 0.5, 1, 1, 3.25]


def test_overlapping_arrays_stay_so(program):
    values = np.array([7, 0, 0, 0], np.int32)
    program.shift(values[1:], values[:3])
    assert values.tolist() == [7, 7, 7, 7]


def test_shape_and_shared_memory(program):
    out = np.zeros(1, np.uint32)
    program.shape(out, grid=(1, 3), block=[1, 1, 5], shared=80004)
    assert out[0] == 305


def test_other_kinds_of_array(program):
    class OnlyDlpack:
        values = np.zeros(3, np.int32)

        def __dlpack__(self, **options):
            return self.values.__dlpack__(**options)

        def __dlpack_device__(self):
            return self.values.__dlpack_device__()

    program.shift(OnlyDlpack(), array.array("i", [4, 5, 6]))
    assert OnlyDlpack.values.tolist() == [4, 5, 6]


def test_device_memory_of_another_library(program):
    program.kernels
    cuda, address = ctypes.CDLL("libcuda.so.1"), ctypes.c_uint64()
    context = ctypes.c_void_p()
    assert cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0) == 0
    assert cuda.cuCtxSetCurrent(context) == 0
    assert cuda.cuMemAlloc_v2(ctypes.byref(address), 12) == 0

    class Foreign:
        __cuda_array_interface__ = {"shape": (3,), "typestr": "<i4", "data": (address.value, False)}

    back = np.zeros(3, np.int32)
    program.shift(Foreign(), np.array([1, 2, 3], np.int32))
    program.shift(back, address.value)
    assert back.tolist() == [1, 2, 3]


def test_kernels_by_name(program):
    out = np.zeros(1)
    program["fill<double>"](out)
    assert out[0] == 8
    assert "saxpy(float, float const*, float*, int)" in program.kernels
    assert not hasattr(program, "missing")
    with pytest.raises(lockstep.Error, match=r"(?s)fill<double>.*fill<int>"):
        program.fill


FLOATS = np.zeros(4, np.float32)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((1, FLOATS, FLOATS), "takes 4 arguments, not 3"),
        ((1, np.zeros(4), FLOATS, 4), "argument 1 .* a buffer of f32 here, not one of f64"),
        ((1, FLOATS[::2], FLOATS, 2), "not contiguous"),
        ((1, np.zeros((2, 2), np.float32).T, FLOATS, 4), "not contiguous"),
        ((1, FLOATS.astype(">f4"), FLOATS, 4), "byte order"),
        ((1, FLOATS, FLOATS, 2.5), "argument 3 .* an integer here, not the float 2.5"),
        ((1, FLOATS, FLOATS, 2**32), "not a whole number"),
        ((FLOATS, FLOATS, FLOATS, 4), "takes f32 here, not a buffer"),
        ((1, [0.0], FLOATS, 1), "cannot pass this list"),
        ((None, FLOATS, FLOATS, 4), "takes f32 here"),
    ],
)
def test_a_misfit_is_refused(program, arguments, message):
    with pytest.raises(lockstep.Error, match=message):
        program.saxpy(*arguments)


@pytest.mark.parametrize("grid", [0, -1, (), (1, 1, 1, 1), 2**32])
def test_a_bad_grid_is_refused(program, grid):
    with pytest.raises(lockstep.Error, match="grid"):
        program.stray(np.zeros(1, np.int32), 0, grid=grid)


def test_a_read_only_array_is_not_changed(program):
    frozen = np.zeros(3, np.int32)
    frozen.flags.writeable = False
    program.shift(np.ones(3, np.int32), frozen)
    with pytest.raises(lockstep.Error, match="argument 0, which is read-only"):
        program.shift(frozen, np.ones(3, np.int32))
    assert not frozen.any()


def test_a_fault_leaves_the_device_usable(program):
    out = np.zeros(4, np.int32)
    with pytest.raises(lockstep.KernelFault, match=r"past the end.*launched at .*test_launches.py"):
        program.stray(out, 5)
    program.stray(out, 3)
    assert out.tolist() == [0, 0, 0, 1]


def test_a_file_finds_its_neighbours(tmp_path):
    (tmp_path / "value.h").write_text("constexpr int kValue = 40;")
    (tmp_path / "é k.hip").write_text(
        '#include <hip/hip_runtime.h>\n#include "value.h"\n'
        "__global__ void put(int* out) { *out = kValue + MORE + warpSize; }"
    )
    out = np.zeros(1, np.int32)
    lockstep.compile(
        str(tmp_path / "é k.hip"), target="gfx1100", wave64=True, options=["-DMORE=2"]
    ).put(out)
    assert out[0] == 106


def test_rust():
    ramp = lockstep.compile(
        """#![no_std]
        use lockstep::{Output, kernel, thread};
        #[kernel]
        pub fn ramp(step: f32, mut out: Output<f32>) {
            if let Some(mine) = out.own() { *mine = step * thread::global_index() as f32; }
        }""",
        "rust",
    ).ramp
    out = np.zeros(4, np.float32)
    ramp[1, 4](2.5, out, len(out))
    assert out.tolist() == [0, 2.5, 5, 7.5]


def test_ptx_comes_and_goes(program):
    out = np.zeros(2, np.int32)
    lockstep.compile(program.code, "ptx").stray(out, 1)
    assert out.tolist() == [0, 1]


def test_the_compiler_speaks():
    with pytest.raises(lockstep.Error, match=r"(?s)file:2:\d+: error: .*undeclared identifier 'y'"):
        lockstep.compile("\n__global__ void k(int* x) { *x = y; }")
    with pytest.warns(UserWarning, match="division by zero"):
        lockstep.compile("__global__ void k(int* x) { *x = 1 / 0; }")
    with pytest.raises(FileNotFoundError):
        lockstep.compile("missing.cu")
