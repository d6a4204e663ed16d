// The size of the virtual GPU. It is the same on every host, so that a program that sizes its
// launches by the device computes the same bits everywhere.
#pragma once

#include <cstdint>

#include "support/dim3.h"
#include "target/target.h"

namespace lockstep::device {

constexpr uint32_t kProcessors = kVirtualProcessors;
constexpr uint32_t kRegistersPerProcessor = 64 * 1024;
constexpr uint32_t kMaxThreadsPerBlock = 1024;
constexpr Dim3 kMaxBlock{1024, 1024, 64};
constexpr Dim3 kMaxGrid{0x7fffffff, 65535, 65535};
constexpr uint32_t kMaxLocalBytes = 512 * 1024;

/// So many blocks of a launch can wait for one another. It covers the largest cooperative launch.
constexpr uint32_t kMaxResidentBlocks = kProcessors * 32;

constexpr uint32_t kMaxPortableClusterBlocks = 8;
constexpr uint32_t kMaxClusterBlocks = 16;

}  // namespace lockstep::device
