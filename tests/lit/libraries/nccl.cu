// RUN: lockstep run %s -lnccl --devices 3 --no-peers
// RUN: lockstep check %s --devices 3
#include <nccl.h>

#include <functional>
#include <thread>

#include "Inputs/arrays.h"

constexpr int kRanks = 3;
using Values = std::vector<int>;
using Call = std::function<ncclResult_t(int rank, const int* from, int* to, ncclComm_t)>;
ncclComm_t communicators[kRanks];

// Rank r gives 10r + 1, 10r + 2 and 10r + 3.
void expect(const std::vector<Values>& expected, const Call& call) {
  std::vector<std::thread> threads;
  for (int rank = 0; rank < kRanks; ++rank) {
    threads.emplace_back([&, rank] {
      assert(!cudaSetDevice(rank));
      Array<int> from{10 * rank + 1, 10 * rank + 2, 10 * rank + 3}, to{0, 0, 0};
      assert(!call(rank, from, to, communicators[rank]) && to.holds(expected[rank]));
    });
  }
  for (std::thread& thread : threads) thread.join();
}

void groupedInOneThread() {
  float* values[kRanks];
  for (int rank = 0; rank < kRanks; ++rank) {
    const float own = rank * rank;
    assert(!cudaSetDevice(rank) && !cudaMalloc(&values[rank], 4));
    assert(!cudaMemcpy(values[rank], &own, 4, cudaMemcpyHostToDevice));
  }
  assert(!ncclGroupStart());
  for (int rank = 0; rank < kRanks; ++rank)
    assert(
        !ncclAllReduce(values[rank], values[rank], 1, ncclFloat, ncclSum, communicators[rank], 0));
  assert(!ncclGroupEnd());
  float sum = 0;
  assert(!cudaMemcpy(&sum, values[2], 4, cudaMemcpyDeviceToHost) && sum == 5);
}

int main() {
  assert(!ncclCommInitAll(communicators, kRanks, nullptr));
  groupedInOneThread();
  expect({{11, 12, 13}, {11, 12, 13}, {11, 12, 13}}, [](int, auto from, auto to, auto team) {
    return ncclAllReduce(from, to, 3, ncclInt, ncclAvg, team, 0);
  });
  expect({{0, 0, 0}, {21, 22, 0}, {0, 0, 0}}, [](int, auto from, auto to, auto team) {
    return ncclReduce(from, to, 2, ncclInt, ncclMax, 1, team, 0);
  });
  expect({{33, 0, 0}, {36, 0, 0}, {39, 0, 0}}, [](int, auto from, auto to, auto team) {
    return ncclReduceScatter(from, to, 1, ncclInt, ncclSum, team, 0);
  });
  expect({{1, 11, 21}, {1, 11, 21}, {1, 11, 21}}, [](int, auto from, auto to, auto team) {
    return ncclAllGather(from, to, 1, ncclInt, team, 0);
  });
  expect({{21, 0, 0}, {21, 0, 0}, {21, 0, 0}}, [](int, auto from, auto to, auto team) {
    return ncclBroadcast(from, to, 1, ncclInt, 2, team, 0);
  });
  expect({{21, 0, 0}, {1, 0, 0}, {11, 0, 0}}, [](int rank, auto from, auto to, auto team) {
    ncclGroupStart();
    ncclSend(from, 1, ncclInt, (rank + 1) % kRanks, team, 0);
    ncclRecv(to, 1, ncclInt, (rank + 2) % kRanks, team, 0);
    return ncclGroupEnd();
  });
  for (ncclComm_t communicator : communicators) assert(!ncclCommDestroy(communicator));
}
