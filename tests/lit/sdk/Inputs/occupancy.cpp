// Prints what cuda_occupancy.h says of many kernels on several GPUs.
#include <cuda_occupancy.h>

#include <array>
#include <cstdio>

namespace {

struct Chip {
  int capability;
  int threads;
  size_t kibibytes;
};

cudaOccDeviceProp describe(const Chip& chip) {
  cudaOccDeviceProp device;
  device.computeMajor = chip.capability / 10;
  device.computeMinor = chip.capability % 10;
  device.maxThreadsPerBlock = 1024;
  device.maxThreadsPerMultiprocessor = chip.threads;
  device.regsPerBlock = device.regsPerMultiprocessor = 65536;
  device.warpSize = device.numSms = 32;
  device.sharedMemPerBlock = size_t{48} * 1024;
  device.sharedMemPerMultiprocessor = chip.kibibytes * 1024;
  device.reservedSharedMemPerBlock = chip.capability >= 80 ? 1024 : 0;
  device.sharedMemPerBlockOptin = chip.kibibytes * 1024 - device.reservedSharedMemPerBlock;
  return device;
}

void show(const cudaOccDeviceProp& device, int registers, size_t bytes, int carveout) {
  cudaOccFuncAttributes kernel;
  cudaOccDeviceState state;
  kernel.maxThreadsPerBlock = 1000;
  kernel.numRegs = registers;
  kernel.numBlockBarriers = registers % 5;
  state.carveoutConfig = carveout;
  int grid = 0;
  int block = 0;
  cudaOccMaxPotentialOccupancyBlockSize(&grid, &block, &device, &kernel, &state, bytes);
  std::printf("sm_%d%d %d %zu %d: best %d x %d", device.computeMajor, device.computeMinor,
              registers, bytes, carveout, grid, block);
  for (const int size : {32, 200, 1024}) {
    cudaOccResult result{};
    cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &kernel, &state, size, bytes);
    // Beside barriers, NVIDIA's also names what would have set the limit without them.
    const unsigned barriers = result.limitingFactors & OCC_LIMIT_BARRIERS;
    std::printf(", %d by %u", result.activeBlocksPerMultiprocessor,
                barriers != 0 ? barriers : result.limitingFactors);
  }
  std::puts("");
}

}  // namespace

int main() {
  constexpr auto kChips = std::to_array<Chip>({{61, 2048, 96},
                                               {70, 2048, 96},
                                               {75, 1024, 64},
                                               {80, 2048, 164},
                                               {86, 1536, 100},
                                               {89, 1536, 100},
                                               {90, 2048, 228},
                                               {100, 2048, 228},
                                               {120, 1536, 100}});
  for (const Chip& chip : kChips) {
    for (const int registers : {16, 43, 64, 255}) {
      for (const size_t bytes : {0, 1000, 20'000, 50'000}) {
        for (const int carveout : {-1, 0, 30}) show(describe(chip), registers, bytes, carveout);
      }
    }
  }
}
