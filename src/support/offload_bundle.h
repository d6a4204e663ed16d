// How clang packs AMD's code objects for several GPUs.
#pragma once

#include <cstring>
#include <string_view>

namespace lockstep {

constexpr std::string_view kBundleMagic = "__CLANG_OFFLOAD_BUNDLE__";
constexpr std::string_view kCompressedBundleMagic = "CCOB";

inline bool isOffloadBundle(std::string_view image) {
  return image.starts_with(kBundleMagic) || image.starts_with(kCompressedBundleMagic);
}

/// `image` may be as short as an empty string.
inline bool isOffloadBundleAt(const void* image) {
  const auto* text = static_cast<const char*>(image);
  return isOffloadBundle({text, ::strnlen(text, kBundleMagic.size())});
}

}  // namespace lockstep
