#include "isa/ptx/segments.h"

#include <algorithm>
#include <cstring>

#include "support/error.h"

namespace lockstep::ptx {
namespace {

constexpr unsigned kAddressBytes = 8;

/// How many entries at the front of `addresses` spell one whole address; 0 if they do not.
size_t wholeAddressLength(std::span<const InitialAddress> addresses) {
  const InitialAddress& first = addresses.front();
  if (first.bytes == kAddressBytes) return 1;
  for (unsigned byte = 0; byte < kAddressBytes; ++byte) {
    if (byte == addresses.size()) return 0;
    const InitialAddress& part = addresses[byte];
    if (part.offset != first.offset + byte || part.firstByte != byte ||
        part.target.name != first.target.name ||
        part.target.constant.bits != first.target.constant.bits) {
      return 0;
    }
  }
  return kAddressBytes;
}

void addAddress(const Syntax& syntax, const Segments& segments, const InitialAddress& address,
                ir::Segment& segment) {
  const Operand& target = address.target;
  if (target.kind == Operand::Kind::Function) {
    const uint64_t bits = syntax.addressOf(target.index) + target.constant.bits;
    segment.contents.resize(std::max(segment.contents.size(), address.offset + kAddressBytes));
    std::memcpy(&segment.contents[address.offset], &bits, kAddressBytes);
    return;
  }
  const auto found = segments.byVariable.find(target.index);
  if (found == segments.byVariable.end()) {
    failAt(syntax.locate(address.place),
           "'{}' is not a .global or .const variable that this module defines", target.name);
  }
  segment.relocations.push_back(
      {address.offset, found->second, static_cast<int64_t>(target.constant.bits)});
}

void addAddresses(const Syntax& syntax, const Segments& segments,
                  std::span<const InitialAddress> addresses, ir::Segment& segment) {
  while (!addresses.empty()) {
    const size_t length = wholeAddressLength(addresses);
    if (length == 0) {
      failAt(syntax.locate(addresses.front().place),
             "an initialiser must hold all 64 bits of an address, in order");
    }
    addAddress(syntax, segments, addresses.front(), segment);
    addresses = addresses.subspan(length);
  }
}

}  // namespace

Segments buildSegments(Syntax& syntax) {
  Segments segments;
  std::vector<uint32_t> variables;
  for (uint32_t index = 0; index < syntax.variables.size(); ++index) {
    Variable& variable = syntax.variables[index];
    if (!variable.isSegment() || !variable.isDefined()) continue;
    const auto segment = static_cast<uint32_t>(segments.all.size());
    const std::string name(variable.name);
    segments.all.push_back({.name = name,
                            .size = variable.size,
                            .alignment = variable.alignment,
                            .writable = variable.space == StateSpace::Global,
                            .managed = variable.isManaged,
                            .contents = std::move(variable.contents)});
    segments.symbols.push_back({name, segment, 0, variable.size});
    segments.byVariable[index] = segment;
    variables.push_back(index);
  }
  for (size_t segment = 0; segment < variables.size(); ++segment) {
    addAddresses(syntax, segments, syntax.variables[variables[segment]].addresses,
                 segments.all[segment]);
  }
  return segments;
}

}  // namespace lockstep::ptx
