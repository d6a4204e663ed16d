// RUN: %thrice %s --target sm_90

// Boxes of random tensors, against the manual's definitions of a tile and of the swizzles.
#include <random>

#include "../Inputs/units.h"

constexpr int kMostBytes = 16384;

struct Corner {
  int at[5];
};

#define TENSOR(before, after)                                       \
  if (rank == 1) WITH(before("1d") "[%1, {%3}]" after);             \
  if (rank == 2) WITH(before("2d") "[%1, {%3, %4}]" after);         \
  if (rank == 3) WITH(before("3d") "[%1, {%3, %4, %5}]" after);     \
  if (rank == 4) WITH(before("4d") "[%1, {%3, %4, %5, %6}]" after); \
  if (rank == 5) WITH(before("5d") "[%1, {%3, %4, %5, %6, %7}]" after)
#define WITH(text)                                                                             \
  PTX(text, "r"(offsetOf(box)), "l"(map), "r"(offsetOf(&barrier)), "r"(c.at[0]), "r"(c.at[1]), \
      "r"(c.at[2]), "r"(c.at[3]), "r"(c.at[4]))
#define LOAD(rank) \
  "cp.async.bulk.tensor." rank ".shared::cluster.global.mbarrier::complete_tx::bytes [%0], "
#define STORE(rank) "cp.async.bulk.tensor." rank ".global.shared::cta.bulk_group "
#define ADD(rank) "cp.reduce.async.bulk.tensor." rank ".global.shared::cta.add.bulk_group "

// Loads a box, shows it, stores it to the second tensor and then adds it there.
__global__ void roundTrip(const __grid_constant__ CUtensorMap from,
                          const __grid_constant__ CUtensorMap to, int rank, Corner c, int bytes,
                          bool stores, unsigned* seen) {
  __shared__ __align__(1024) unsigned box[kMostBytes / 4];
  __shared__ uint64_t barrier;
  initialise(&barrier, 1);
  const CUtensorMap* map = &from;
  EXPECT_BYTES(&barrier, bytes);
  TENSOR(LOAD, ", [%2];");
  AWAIT(&barrier, 0);
  for (int i = 0; i < bytes / 4; ++i) seen[i] = box[i];
  if (!stores) return;
  map = &to;
  TENSOR(STORE, ", [%0]; cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;");
  TENSOR(ADD, ", [%0]; cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;");
}

int main() {
  std::mt19937 random(1);
  constexpr int kWords = 1 << 16;
  unsigned *from = managed<unsigned>(kWords), *to = managed<unsigned>(kWords),
           *seen = managed<unsigned>(kMostBytes / 4);
  for (int i = 0; i < kWords; ++i) from[i] = i + 1;
  for (int trial = 0; trial < 80; ++trial) {
    const unsigned rank = 1 + trial % 5, swizzle = rank == 1 ? 0 : trial / 5 % 4;
    const bool stores = trial % 3 != 0;
    cuuint64_t extents[5], strides[5];
    cuuint32_t box[5], steps[5];
    Corner corner{};
    int words = 1;
    for (unsigned axis = 0, stride = 4; axis < rank; ++axis) {
      extents[axis] = axis == 0 ? 36 : 2 + random() % 5;
      strides[axis] = stride *= extents[axis] + (axis == 0 ? 4 : 0);
      box[axis] = axis == 0 ? 4 << swizzle : 1 + random() % 3;
      steps[axis] = axis != 0 && !stores && random() % 3 == 0 ? 2 : 1;
      corner.at[axis] = (int(random() % 3) - !stores) * (axis == 0 ? 12 : 1);
      words *= (box[axis] + steps[axis] - 1) / steps[axis];
    }
    CUtensorMap maps[2];
    for (int i = 0; i < 2; ++i) {
      REQUIRE(cuTensorMapEncodeTiled(&maps[i], CU_TENSOR_MAP_DATA_TYPE_UINT32, rank,
                                     i == 0 ? from : to, extents, strides, box, steps,
                                     CU_TENSOR_MAP_INTERLEAVE_NONE, CUtensorMapSwizzle(swizzle),
                                     CU_TENSOR_MAP_L2_PROMOTION_NONE,
                                     CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE) == CUDA_SUCCESS);
    }
    cudaMemset(to, 0, kWords * 4);
    roundTrip<<<1, 1>>>(maps[0], maps[1], rank, corner, 4 * words, stores, seen);
    REQUIRE(cudaDeviceSynchronize() == cudaSuccess);

    for (int word = 0; word < words; ++word) {
      int index = 0;
      bool inside = true;
      for (unsigned axis = 0, rest = word; axis < rank; ++axis) {
        const unsigned count = (box[axis] + steps[axis] - 1) / steps[axis];
        const int at = corner.at[axis] + rest % count * steps[axis];
        rest /= count;
        inside &= at >= 0 && at < int(extents[axis]);
        index += at * (axis == 0 ? 1 : strides[axis - 1] / 4);
      }
      const int swizzled = word ^ (word / 32 % (1 << swizzle)) * 4;
      REQUIRE(seen[swizzled] == (inside ? from[index] : 0));
      if (!inside || !stores) continue;
      REQUIRE(to[index] == 2 * from[index]);
      to[index] = 0;
    }
    for (int i = 0; i < kWords; ++i) REQUIRE(to[i] == 0);
  }
  puts("ok");
}
