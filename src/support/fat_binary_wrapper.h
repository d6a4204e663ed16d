#pragma once

#include <cstdint>
#include <cstring>
#include <initializer_list>

namespace lockstep {

/// What a CUDA or HIP compiler puts in the host program to point at its device code.
struct FatBinaryWrapper {
  /// The version of a separately compiled program's wrapper.
  static constexpr uint32_t kLinkedVersion = 2;

  uint32_t magic;
  uint32_t version;
  const void* image;
  /// In kLinkedVersion, the images that were linked into `image`, and then null.
  const void* const* parts;

  /// Null if `data` is some other image, which may be as short as an empty string.
  static const FatBinaryWrapper* at(const void* data) {
    for (const char* known : {"\xb1\x43\x62\x46", "FPIH"}) {
      if (std::strncmp(static_cast<const char*>(data), known, sizeof magic) == 0) {
        return static_cast<const FatBinaryWrapper*>(data);
      }
    }
    return nullptr;
  }
};

}  // namespace lockstep
