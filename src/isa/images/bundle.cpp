#include "isa/images/bundle.h"

#include <zlib.h>
#include <zstd.h>

#include <memory>

#include "isa/images/image_bytes.h"
#include "target/amd_chips.h"

namespace lockstep::isa {
namespace {

struct BundleEntry {
  uint64_t offset;
  uint64_t size;
  uint64_t nameBytes;
};

/// Null unless the virtual GPU runs the entry, whose name ends as in "amdhsa--gfx942:xnack-".
const Target* targetOfEntry(std::string_view name) {
  const Target* target = findTarget(name.substr(std::min(name.find("gfx"), name.size())));
  return target != nullptr && chipOf(*target).runsOnVirtualGpu ? target : nullptr;
}

std::string_view findCodeObject(std::string_view bundle, const Target* device) {
  std::string_view first;
  uint64_t position = kBundleMagic.size() + sizeof(uint64_t);
  for (auto left = readAt<uint64_t>(bundle, kBundleMagic.size()); left != 0; --left) {
    const auto entry = readAt<BundleEntry>(bundle, position);
    const std::string_view name = partOf(bundle, position + sizeof entry, entry.nameBytes);
    if (const Target* target = targetOfEntry(name)) {
      const std::string_view object = partOf(bundle, entry.offset, entry.size);
      if (device == nullptr || device->runs(*target)) return object;
      if (first.empty()) first = object;
    }
    position += sizeof entry + name.size();
  }
  if (!first.empty()) return first;
  fail(
      "the offload bundle holds no code that the virtual GPU runs; rebuild with "
      "--offload-arch=gfx1100");
}

/// After the magic come a version, a method, the sizes and a hash. Version 1 lacks its own size.
std::string decompressed(std::string_view bundle) {
  constexpr uint16_t kZlib = 0;
  constexpr uint64_t kLargest = uint64_t{1} << 32;
  const auto version = readAt<uint16_t>(bundle, 4);
  if (version < 1 || version > 3)
    fail("the offload bundle has version {}, which is not known", version);
  const uint64_t claimed =
      version == 3 ? readAt<uint64_t>(bundle, 16) : readAt<uint32_t>(bundle, version == 2 ? 12 : 8);
  const uint64_t start = version == 3 ? 32 : 16 + 4 * version;
  if (claimed >= kLargest)
    fail("the offload bundle has {} bytes, and the limit is {}", claimed, kLargest);
  partOf(bundle, 0, start);
  const std::string_view packed = bundle.substr(start);

  // Pages are paid for only as they are filled, so a false claim costs nothing.
  const auto contents = std::make_unique_for_overwrite<char[]>(claimed);
  uLongf size = claimed;
  if (readAt<uint16_t>(bundle, 6) == kZlib) {
    if (uncompress(reinterpret_cast<Bytef*>(contents.get()), &size,
                   reinterpret_cast<const Bytef*>(packed.data()), packed.size()) != Z_OK)
      size = ~uLongf{0};
  } else {
    const size_t frame = ZSTD_findFrameCompressedSize(packed.data(), packed.size());
    size = ZSTD_isError(frame) != 0
               ? frame
               : ZSTD_decompress(contents.get(), claimed, packed.data(), frame);
  }
  if (size != claimed || !std::string_view(contents.get(), size).starts_with(kBundleMagic))
    fail("the compressed offload bundle is damaged");
  return {contents.get(), size};
}

}  // namespace

std::string codeObjectInBundle(std::string_view bundle, const Target* device) {
  if (bundle.starts_with(kBundleMagic)) return std::string(findCodeObject(bundle, device));
  return std::string(findCodeObject(decompressed(bundle), device));
}

}  // namespace lockstep::isa
