// Paths start at the top of the repository, wherever the command runs.
// RUN: rm -rf %t && mkdir -p %t/.git "%t/my src" %t/build && cp %s "%t/my src/k.cu" && cd %t/build
// RUN: %status 1 lockstep check "../my src/k.cu" --sarif out.sarif
// RUN: %python -m json.tool out.sarif | FileCheck %s
// CHECK: "version": "2.1.0"
// CHECK: "ruleId": "out-of-bounds"
// CHECK: "uri": "my%20src/k.cu"
// CHECK: "startLine": [[@LINE+3]]
// CHECK: "relatedLocations"
// CHECK: "text": "allocated here"
__global__ void k(int* out) { out[1] = 0; }

int main() {
  int* out;
  cudaMalloc(&out, 4);
  k<<<1, 1>>>(out);
}
