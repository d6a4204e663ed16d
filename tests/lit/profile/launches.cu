// RUN: lockstep build %s -g -o %t

// Launches keep their order and their own counts, whether or not they repeat, and each starts with
// empty caches. The report goes to standard error, and the status is the program's.
// RUN: %status 7 lockstep profile --json %t.json -- %t 2> %t.txt | count 0
// RUN: %adds_up %t.json
// RUN: %query %t.json "[each['counters']['global_store_sectors'] for each in launches]" \
// RUN:   "[each['estimates']['dram_read_bytes'] for each in launches[:4]]" \
// RUN:   "[each['launches'] for each in kernels]" | FileCheck %s --match-full-lines
// CHECK: [4, 4, 12, 4, 64]
// CHECK: [128, 128, 384, 128]
// CHECK: [4, 1]

// Child processes add to the same kernels.
// RUN: lockstep profile --json %t.twice.json -- sh -c '"$0" & "$0"; wait' %t 2> %t.txt
// RUN: %adds_up %t.twice.json
// RUN: %query %t.twice.json "[each['launches'] for each in kernels]" | FileCheck %s --check-prefix=TWICE
// TWICE: [8, 2]

// Neither host addresses nor the timing of blocks that yield change the estimates.
// RUN: %status 7 env LOCKSTEP_THREADS=3 lockstep profile --json %t.again.json -- %t 2> %t.txt
// RUN: cmp %t.json %t.again.json

// A launch that faults is reported as far as it came.
// RUN: %status 1 lockstep profile -- %t fault 2>&1 | FileCheck %s --check-prefix=FAULT
// FAULT: illegal address
// FAULT: increment(int*): 1 launch (1 cut short), grid 100000, block 32

// So is one whose process is killed. A terminal has shown its progress by then.
// RUN: %python -c "import pty, sys; pty.spawn(sys.argv[1:])" lockstep profile -- %t kill \
// RUN:   < /dev/null | FileCheck %s --check-prefix=KILL
// KILL: lockstep: launch 1, spin: {{[0-9]+}} s in its first block
// KILL: spin(int volatile*): 1 launch (1 cut short)
// KILL: global loads

// RUN: lockstep profile --json - -- true 2>&1 | FileCheck %s --check-prefix=NONE
// NONE: no kernel ran
// NONE: "launches":[]

#include <signal.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

__global__ void increment(int* data) { ++data[blockIdx.x * 32 + threadIdx.x]; }

// A loop that uses an atomic's result may be waiting for others, so its blocks yield.
__global__ void takeTickets(int* next, const int* table, int* out) {
  int sum = 0;
#pragma unroll 1
  for (int k = 0; k < 1000; ++k) sum += table[atomicAdd(next, 1) * 37 % (1 << 16)];
  out[blockIdx.x * 32 + threadIdx.x] = sum;
}

__global__ void spin(volatile int* flag) {
  while (*flag == 0) {
  }
}

// The module's record, the kernel's and the running launch's.
void awaitThreeRecords() {
  for (int lines = 0; lines < 3; usleep(50000)) {
    lines = 0;
    for (const auto& file : std::filesystem::directory_iterator(getenv("LOCKSTEP_RECORDS"))) {
      std::ifstream records(file.path());
      for (std::string line; std::getline(records, line) && !records.eof();) ++lines;
    }
  }
}

int main(int count, char** words) {
  int* data;
  cudaMalloc(&data, 1 << 20);
  if (count > 1 && words[1] == std::string("fault")) {
    increment<<<100000, 32>>>(data);
    return cudaDeviceSynchronize() != cudaSuccess;
  }
  if (count > 1) {
    spin<<<1, 32>>>(data);
    awaitThreeRecords();
    raise(SIGKILL);
  }
  for (int blocks : {1, 1, 3, 1}) increment<<<blocks, 32>>>(data);
  takeTickets<<<16, 32>>>(data + 1000, data + 1024, data);
  cudaDeviceSynchronize();
  return 7;
}
