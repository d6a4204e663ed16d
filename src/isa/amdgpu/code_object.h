// A linked AMDHSA code object, version 4 to 6, as plain data. Addresses are offsets into its image.
#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "ir/module.h"
#include "isa/amdgpu/decode/fields.h"
#include "target/target.h"

namespace lockstep::amdgpu {

/// The module's segments.
constexpr uint32_t kImageSegment = 0;
constexpr uint32_t kGdsSegment = 1;
constexpr uint32_t kGdsBytes = 4096;

struct Argument {
  std::string kind;  ///< Its .value_kind, such as by_value or hidden_block_count_x.
  uint32_t offset = 0;
  uint32_t size = 0;

  bool isHidden() const { return kind.starts_with("hidden_"); }
};

/// The user SGPRs that a descriptor can ask for, in the order of its bits and of the registers.
enum class UserSgpr : uint8_t {
  PrivateSegmentBuffer,
  DispatchPointer,
  QueuePointer,
  ArgumentPointer,
  DispatchId,
  FlatScratchInit,
  PrivateSegmentSize,
};

struct Descriptor {
  uint64_t address = 0;
  uint64_t entry = 0;
  uint32_t ldsBytes = 0;
  uint32_t scratchBytes = 0;
  unsigned lanes = 32;
  unsigned vgprs = 0;  ///< Rounded up to the descriptor's granule.
  uint32_t mode = 0;   ///< The MODE register's first value.
  bool wgpMode = false;
  bool dynamicStack = false;
  std::vector<UserSgpr> userSgprs;
  unsigned userSgprCount = 0;
  std::vector<unsigned> groupIdAxes;
  bool groupInfo = false;
  unsigned threadIdAxes = 1;
  Generation generation = Generation::Gfx11;
};

struct KernelEntry {
  std::string name;
  Descriptor descriptor;
  std::vector<Argument> arguments;
  uint32_t argumentBytes = 0;
  uint32_t vgprs = 0;
  uint32_t sgprs = 0;
  uint32_t spilledVgprs = 0;
  uint32_t spilledSgprs = 0;
  uint32_t maxThreads = 1024;
  std::optional<Dim3> requiredBlock;
};

struct Function {
  std::string name;
  uint64_t size = 0;  ///< 0 if unknown.
};

struct AddressRange {
  uint64_t begin = 0;
  uint64_t end = 0;
};

struct CodeObject {
  std::string name;
  const Target* target = nullptr;
  std::vector<std::byte> file;
  ir::Segment image;
  std::vector<AddressRange> code;
  std::vector<ir::Symbol> variables;
  std::map<uint64_t, Function> functions;  ///< By address, with the kernels.
  std::map<uint64_t, uint64_t> got;        ///< What each slot of the global offset table points to.
  std::vector<KernelEntry> kernels;
  std::vector<std::string> printFormats;  ///< The metadata's amdhsa.printf.

  /// The code from `address` on; empty if no instruction can start there.
  std::span<const std::byte> codeAt(uint64_t address) const {
    for (const auto& [begin, end] : code) {
      if (address % 4 != 0 || address < begin || address >= end) continue;
      return std::span(image.contents).subspan(address, end - address);
    }
    return {};
  }

  /// Whether `address` is just past the last instruction of a function.
  bool endsFunction(uint64_t address) const {
    auto function = functions.lower_bound(address);
    if (function == functions.begin()) return false;
    --function;
    return function->first + function->second.size == address;
  }
};

/// Fails, with `name` and the cause, on anything but a sound code object for a known target.
CodeObject readCodeObject(std::span<const std::byte> file, std::string_view name);

}  // namespace lockstep::amdgpu
