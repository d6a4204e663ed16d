#include "isa/amdgpu/metadata.h"

#include <llvm/BinaryFormat/MsgPackReader.h>
#include <llvm/Support/AMDHSAKernelDescriptor.h>

#include <cstring>

#include "isa/amdgpu/mode.h"
#include "support/error.h"
#include "target/amd_chips.h"

namespace lockstep::amdgpu {
namespace {

using namespace llvm::amdhsa;
namespace msgpack = llvm::msgpack;

constexpr uint32_t kMaxArgumentBytes = 1 << 20;

/// A MessagePack value. LLVM's own document class aborts on some malformed input.
struct Node {
  uint64_t number = 0;
  std::string text;
  std::vector<Node> items;  ///< A map's keys and values take turns.

  /// An empty node if there is no such key.
  const Node& operator[](std::string_view key) const {
    static const Node absent;
    for (size_t at = 0; at + 1 < items.size(); at += 2) {
      if (items[at].text == key) return items[at + 1];
    }
    return absent;
  }

  uint32_t word() const { return std::min<uint64_t>(number, UINT32_MAX); }
};

Node readNode(msgpack::Reader& reader, unsigned depth = 0) {
  constexpr unsigned kMaxDepth = 32;
  msgpack::Object object;
  const std::optional<bool> found = llvm::expectedToOptional(reader.read(object));
  if (!found.value_or(false) || depth > kMaxDepth) fail("its metadata is malformed");
  Node node;
  if (object.Kind == msgpack::Type::UInt) node.number = object.UInt;
  if (object.Kind == msgpack::Type::Int) node.number = object.Int;
  if (object.Kind == msgpack::Type::String) node.text = object.Raw.str();
  if (object.Kind == msgpack::Type::Array || object.Kind == msgpack::Type::Map) {
    const uint64_t count = object.Length * (object.Kind == msgpack::Type::Map ? 2 : 1);
    while (node.items.size() < count) node.items.push_back(readNode(reader, depth + 1));
  }
  return node;
}

uint32_t fieldOf(uint32_t word, int32_t mask) {
  return (word & mask) >> std::countr_zero(static_cast<uint32_t>(mask));
}

uint32_t firstMode(uint32_t resources, Generation generation) {
  const auto flag = [&](int32_t mask, ModeBit bit) { return fieldOf(resources, mask) << bit; };
  const uint32_t roundingAndDenormals =
      resources >> COMPUTE_PGM_RSRC1_FLOAT_ROUND_MODE_32_SHIFT & 0xff;
  const uint32_t common =
      roundingAndDenormals | flag(COMPUTE_PGM_RSRC1_GFX9_PLUS_FP16_OVFL, kClampHalfOverflow);
  // RDNA4 has dropped the choice of the other two.
  if (generation == Generation::Gfx12) return common | 1U << kClampNanToZero;
  return common | flag(COMPUTE_PGM_RSRC1_GFX6_GFX11_ENABLE_DX10_CLAMP, kClampNanToZero) |
         flag(COMPUTE_PGM_RSRC1_GFX6_GFX11_ENABLE_IEEE_MODE, kIeee);
}

void readInitialRegisters(const kernel_descriptor_t& raw, Descriptor& descriptor) {
  for (unsigned bit = 0; bit <= static_cast<unsigned>(UserSgpr::PrivateSegmentSize); ++bit) {
    if ((raw.kernel_code_properties >> bit & 1) != 0) {
      descriptor.userSgprs.push_back(static_cast<UserSgpr>(bit));
    }
  }
  const uint32_t resources = raw.compute_pgm_rsrc2;
  descriptor.userSgprCount = fieldOf(resources, COMPUTE_PGM_RSRC2_GFX6_GFX120_USER_SGPR_COUNT);
  for (unsigned axis = 0; axis < 3; ++axis) {
    if ((resources & COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_X << axis) != 0) {
      descriptor.groupIdAxes.push_back(axis);
    }
  }
  descriptor.groupInfo = (resources & COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_INFO) != 0;
  descriptor.threadIdAxes =
      std::min(fieldOf(resources, COMPUTE_PGM_RSRC2_ENABLE_VGPR_WORKITEM_ID) + 1, 3U);
}

Descriptor readDescriptor(const CodeObject& object, uint64_t address) {
  kernel_descriptor_t raw;
  const std::vector<std::byte>& image = object.image.contents;
  if (address > image.size() || image.size() - address < sizeof raw) {
    fail("a kernel descriptor lies outside it");
  }
  std::memcpy(&raw, &image[address], sizeof raw);
  const auto has = [&](int32_t property) { return (raw.kernel_code_properties & property) != 0; };
  const bool hasChoice = object.target->features.pairsProcessors;
  const unsigned lanes = !hasChoice ? usualWaveSize(*object.target)
                         : has(KERNEL_CODE_PROPERTY_ENABLE_WAVEFRONT_SIZE32) ? 32
                                                                             : 64;
  const unsigned granules =
      fieldOf(raw.compute_pgm_rsrc1, COMPUTE_PGM_RSRC1_GRANULATED_WORKITEM_VGPR_COUNT) + 1;
  const Target& target = *object.target;
  const auto generation = static_cast<Generation>(target.major);
  const AmdChip& chip = chipOf(target);
  Descriptor descriptor{
      .address = address,
      .entry = address + raw.kernel_code_entry_byte_offset,
      .ldsBytes = raw.group_segment_fixed_size,
      .scratchBytes = raw.private_segment_fixed_size,
      .lanes = lanes,
      .vgprs = std::min(granules * chip.descriptorGranule * usualWaveSize(target) / lanes,
                        target.features.pairsProcessors ? 256 : chip.vgprs),
      .mode = firstMode(raw.compute_pgm_rsrc1, generation),
      .wgpMode = (raw.compute_pgm_rsrc1 & COMPUTE_PGM_RSRC1_GFX10_PLUS_WGP_MODE) != 0,
      .dynamicStack = has(KERNEL_CODE_PROPERTY_USES_DYNAMIC_STACK),
      .generation = generation,
  };
  readInitialRegisters(raw, descriptor);
  return descriptor;
}

KernelEntry readKernel(const Node& node, const Descriptor& descriptor) {
  KernelEntry kernel{
      .name = node[".name"].text,
      .descriptor = descriptor,
      .argumentBytes = node[".kernarg_segment_size"].word(),
      .vgprs = node[".vgpr_count"].word(),
      .sgprs = node[".sgpr_count"].word(),
      .spilledVgprs = node[".vgpr_spill_count"].word(),
      .spilledSgprs = node[".sgpr_spill_count"].word(),
  };
  if (const uint32_t limit = node[".max_flat_workgroup_size"].word(); limit != 0) {
    kernel.maxThreads = std::min(limit, kernel.maxThreads);
  }
  if (const auto& size = node[".reqd_workgroup_size"].items; size.size() == 3) {
    kernel.requiredBlock = Dim3{size[0].word(), size[1].word(), size[2].word()};
  }
  if (kernel.argumentBytes > kMaxArgumentBytes) {
    fail("kernel '{}' claims {} bytes of arguments", kernel.name, kernel.argumentBytes);
  }
  for (const Node& item : node[".args"].items) {
    const Argument& argument = kernel.arguments.emplace_back(
        item[".value_kind"].text, item[".offset"].word(), item[".size"].word());
    if (uint64_t{argument.offset} + argument.size > kernel.argumentBytes) {
      fail("an argument of kernel '{}' lies past its .kernarg_segment_size", kernel.name);
    }
  }
  return kernel;
}

}  // namespace

void readMetadata(std::string_view note, const std::map<std::string, uint64_t>& symbolAddresses,
                  CodeObject& object) {
  msgpack::Reader reader{llvm::StringRef(note)};
  const Node root = readNode(reader);
  for (const Node& format : root["amdhsa.printf"].items) object.printFormats.push_back(format.text);
  for (const Node& node : root["amdhsa.kernels"].items) {
    const auto symbol = symbolAddresses.find(node[".symbol"].text);
    if (symbol == symbolAddresses.end()) {
      fail("kernel '{}' has no descriptor named '{}'", node[".name"].text, node[".symbol"].text);
    }
    const KernelEntry& kernel =
        object.kernels.emplace_back(readKernel(node, readDescriptor(object, symbol->second)));
    if (object.codeAt(kernel.descriptor.entry).empty()) {
      fail("kernel '{}' starts outside the code", kernel.name);
    }
  }
}

}  // namespace lockstep::amdgpu
