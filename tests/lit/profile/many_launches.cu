// The later launches of a long run are summed, with their lines.
//
// RUN: lockstep profile %s --json %t.json 2>&1 | grep '1,500 launches'
// RUN: %python -c "import json; *listed, rest = json.load(open('%t.json'))['launches']; \
// RUN:   stores = lambda it: sum(l['counters'].get('global_store_requests', 0) for l in it['lines']); \
// RUN:   print(len(listed), stores(listed[-1]), rest['count'], stores(rest), rest['grid'], rest['block'], \
// RUN:         rest['counters']['global_store_requests'])" | FileCheck %s
// CHECK: 1000 2 500 750 [0, 0, 0] [32, 1, 1] 750
__global__ void fill(int* cells) { cells[threadIdx.x] = 1; }

int main() {
  int* cells;
  cudaMalloc(&cells, 32 * sizeof *cells);
  for (int launch = 0; launch < 1500; ++launch) fill<<<1 + launch % 2, 32>>>(cells);
  return cudaDeviceSynchronize();
}
