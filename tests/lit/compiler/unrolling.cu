// A loop is unrolled by a run-time count only if all lanes share that count.
// RUN: lockstep build %s --target sm_80 --emit asm -o - | FileCheck %s

// CHECK-LABEL: .entry shared_count
// CHECK-COUNT-4: add{{(.rn)?}}.f32
extern "C" __global__ void shared_count(const float* in, int count, float* out) {
  float sum = 0;
  for (int at = 0; at < count; ++at) sum += in[at];
  out[threadIdx.x] = sum;
}

// CHECK-LABEL: .entry own_count
// CHECK: add{{(.rn)?}}.f32
// CHECK-NOT: add{{(.rn)?}}.f32
extern "C" __global__ void own_count(const float* in, const int* counts, float* out) {
  float sum = 0;
  for (int at = 0, count = counts[threadIdx.x]; at < count; ++at) sum += in[at];
  out[threadIdx.x] = sum;
}
