"""A CUDA extension, built where there is no nvcc."""

import os
import subprocess
import sys

SCRIPT = '''
import lockstep, torch
from torch.utils.cpp_extension import CUDA_HOME, load_inline

KERNEL = """#include <ATen/ATen.h>
#include <ATen/cuda/CUDAContext.h>
#include <c10/cuda/CUDAGuard.h>
template <class T> __global__ void twice(T* x) {
  x[threadIdx.x] *= 2;
}
void launch(at::Tensor x, int64_t threads) {
  const c10::cuda::CUDAGuard guard(x.device());
  AT_DISPATCH_FLOATING_TYPES_AND2(at::kHalf, at::kBFloat16, x.scalar_type(), "twice", [&] {
    twice<<<1, threads, 0, at::cuda::getCurrentCUDAStream()>>>(x.data_ptr<scalar_t>());
  });
}
double length(at::Tensor x) {
  float result = 0;
  cublasSnrm2(at::cuda::getCurrentCUDABlasHandle(), x.numel(), x.data_ptr<float>(), 1, &result);
  return result;
}"""
BINDING = """#include <torch/library.h>
void launch(at::Tensor, int64_t);
double length(at::Tensor);
TORCH_LIBRARY(doubling, m) { m.def("launch", launch).def("length", length); }"""
load_inline("doubling", BINDING, KERNEL, is_python_module=False, no_implicit_headers=True)

x = torch.ones(128, dtype=torch.bfloat16, device="cuda")
torch.ops.doubling.launch(x, 128)
print(CUDA_HOME.endswith("lockstep-toolkit"), x.sum().item())
print(torch.ops.doubling.length(torch.tensor([3.0, 4.0], device="cuda")))
with lockstep.check() as findings:
    torch.ops.doubling.launch(x, 130)
print(*(f"{each.kind}:{each.locations[0].line}" for each in findings))
'''


def test_lockstep_nvcc_builds_it(tmp_path):
    variables = os.environ | {"CUDA_HOME": str(tmp_path), "TORCH_EXTENSIONS_DIR": str(tmp_path)}
    ended = subprocess.run(
        [sys.executable, "-c", SCRIPT], env=variables, capture_output=True, text=True
    )
    assert ended.stdout == "True 256.0\n5.0\nout-of-bounds:5\n", ended.stderr
