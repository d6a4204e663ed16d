// Division and the maths library make NaNs on the way to ordinary results. Only results count, at
// the line of the call.
// RUN: lockstep profile %s --lines 2> %t.txt
// RUN: grep first %t.txt | sort | FileCheck %s --implicit-check-not=first
// RUN: lockstep profile %s --lines --target gfx1100 2> %t.txt
// RUN: grep first %t.txt | sort | FileCheck %s --implicit-check-not=first

template <class Real>
__global__ void ordinary(Real* out) {
  const Real x = threadIdx.x / Real(32);
  out += threadIdx.x;
  out[0] = x / (x + 1);
  out[32] = sqrt(x);
  out[64] = acos(x);
  out[96] = pow(x, x + 2);
  out[128] = x > 0 ? 1 / x : 0;
}

__global__ void unusual(float* out) {
  const float x = threadIdx.x;
  out += threadIdx.x;
  // CHECK: floats.cu:[[@LINE+1]]: first infinity of 7 threads, {{.*}}, thread (25,0,0)
  out[0] = expf(x * 3.6f);
  // CHECK: floats.cu:[[@LINE+1]]: first NaN of 27 threads, {{.*}}, thread (5,0,0)
  out[32] = sqrtf(4 - x);
  // CHECK: floats.cu:[[@LINE+1]]: first denormal of 22 threads, {{.*}}, thread (10,0,0)
  out[64] = 1.25e-37f / (x + 1);
}

int main() {
  double* data;
  cudaMalloc(&data, 4096);
  ordinary<<<1, 32>>>(data);
  ordinary<<<1, 32>>>(reinterpret_cast<float*>(data));
  unusual<<<1, 32>>>(reinterpret_cast<float*>(data));
  return cudaDeviceSynchronize();
}
