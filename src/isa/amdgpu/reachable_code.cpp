// Compilers build a callee's address, or that of a far label, from s_getpc_b64 and a constant,
// perhaps by way of the global offset table. A forward data-flow analysis follows the low words of
// such addresses through the SGPRs while the code is being decoded.
#include "isa/amdgpu/reachable_code.h"

#include <algorithm>
#include <optional>

#include "isa/amdgpu/decode/disassembler.h"

namespace lockstep::amdgpu {
namespace {

/// The SGPRs that hold the low word of an address in the image, with that address.
using Pointers = std::map<unsigned, uint32_t>;

std::optional<uint32_t> pointerIn(const Pointers& pointers, unsigned code) {
  const auto found = pointers.find(code);
  return found == pointers.end() ? std::nullopt : std::optional(found->second);
}

std::optional<uint32_t> constantIn(const Instruction& instruction, unsigned code) {
  if (code == kLiteral) return instruction.fields.literal;
  if (const auto value = inlineInteger(code)) return *value;
  return std::nullopt;
}

class Explorer {
 public:
  Explorer(const CodeObject& object, const KernelEntry& kernel)
      : object_(object), disassembler_(*object.target, kernel.descriptor.lanes) {
    code_.entry = kernel.descriptor.entry;
  }

  ReachableCode run() {
    enter(code_.entry);
    while (!pending_.empty()) {
      while (!pending_.empty()) visit(pending_.extract(pending_.begin()).value());
      if (hasUnknownTarget()) addIndirectTargets();
    }
    return std::move(code_);
  }

 private:
  void enter(uint64_t address) {
    code_.labels.insert(address);
    reach(address, {});
  }

  void reach(uint64_t address, const Pointers& pointers) {
    if (object_.codeAt(address).empty()) return;
    const auto [known, isNew] = before_.try_emplace(address, pointers);
    const auto differs = [&](const auto& entry) {
      return pointerIn(pointers, entry.first) != entry.second;
    };
    if (isNew || std::erase_if(known->second, differs) != 0) pending_.insert(address);
  }

  const Instruction& decode(uint64_t address) {
    const auto [slot, isNew] = code_.instructions.try_emplace(address);
    if (isNew) {
      slot->second = disassembler_.decode(object_.codeAt(address), address);
      if (!code_.indirectTargets.empty()) code_.uncertain.insert(address);
      const uint64_t next = slot->second.nextAddress();
      if (object_.endsFunction(next) || object_.codeAt(next).empty()) {
        code_.lastInstructions.insert(address);
      }
    }
    return slot->second;
  }

  void visit(uint64_t address) {
    const Instruction& instruction = decode(address);
    Pointers pointers = before_[address];
    code_.targets.erase(address);
    if (const std::optional<uint64_t> target = targetOf(instruction, pointers)) {
      code_.targets[address] = *target;
      if (isCall(instruction)) enter(*target);
    }
    update(instruction, pointers);
    for (const uint64_t next : code_.successors(instruction)) {
      if (instruction.flow != Flow::Next) code_.labels.insert(next);
      reach(next, pointers);
    }
  }

  static std::optional<uint64_t> targetOf(const Instruction& instruction,
                                          const Pointers& pointers) {
    switch (instruction.flow) {
      case Flow::Branch:
      case Flow::ConditionalBranch:
      case Flow::Call:
        return instruction.branchTarget();
      case Flow::IndirectCall:
      case Flow::IndirectJump:
        return pointerIn(pointers, instruction.fields.ssrc0);
      default:
        return std::nullopt;
    }
  }

  void update(const Instruction& instruction, Pointers& pointers) {
    const std::optional<uint32_t> result = pointerMadeBy(instruction, pointers);
    if (instruction.is(Role::IndexedMove) && instruction.isScalar()) pointers.clear();
    for (const RegisterOperand& operand : instruction.registers) {
      if (!operand.written) continue;
      pointers.erase(pointers.lower_bound(operand.first),
                     pointers.lower_bound(operand.first + operand.count));
    }
    if (!result) return;
    pointers[instruction.fields.sdst] = *result;
    takenAddresses_.insert(*result);
  }

  std::optional<uint32_t> pointerMadeBy(const Instruction& instruction,
                                        const Pointers& pointers) const {
    if (instruction.is(Role::GetPc)) return instruction.nextAddress();
    if (pointers.empty()) return std::nullopt;
    if (instruction.format == Format::Smem) return pointerLoadedBy(instruction, pointers);
    if (instruction.format > Format::Sop2) return std::nullopt;
    const std::optional<uint32_t> base = pointerIn(pointers, instruction.fields.ssrc0);
    if (!base || instruction.is(Role::Move)) return base;
    const std::optional<uint32_t> offset = constantIn(instruction, instruction.fields.ssrc1);
    if (offset && instruction.is(Role::AddWord)) return *base + *offset;
    if (offset && instruction.is(Role::SubtractWord)) return *base - *offset;
    return std::nullopt;
  }

  std::optional<uint32_t> pointerLoadedBy(const Instruction& load, const Pointers& pointers) const {
    const std::optional<uint32_t> base = pointerIn(pointers, load.fields.sbase);
    if (!base || load.traits.bits != 64 || load.fields.soffset != kNull) return std::nullopt;
    const auto slot = object_.got.find(*base + load.fields.signedOffset());
    return slot == object_.got.end() ? std::nullopt : std::optional<uint32_t>(slot->second);
  }

  /// A jump through registers in which calls leave their return address is taken for a return.
  bool hasUnknownTarget() const {
    std::set<unsigned> links;
    std::set<unsigned> jumps;
    for (const auto& [address, instruction] : code_.instructions) {
      if (isCall(instruction)) links.insert(instruction.fields.sdst);
      if (code_.targets.contains(address)) continue;
      if (instruction.flow == Flow::IndirectCall) return true;
      if (instruction.flow == Flow::IndirectJump) jumps.insert(instruction.fields.ssrc0);
    }
    return !std::ranges::includes(links, jumps);
  }

  void addIndirectTargets() {
    std::set<uint64_t> candidates = takenAddresses_;
    for (const auto& [address, function] : object_.functions) candidates.insert(address);
    for (const ir::Relocation& each : object_.image.relocations) candidates.insert(each.addend);
    for (const KernelEntry& kernel : object_.kernels) candidates.erase(kernel.descriptor.entry);
    for (const auto& [address, instruction] : code_.instructions) {
      // The raw program counter is only a step on the way to an address.
      if (instruction.is(Role::GetPc)) candidates.erase(instruction.nextAddress());
    }
    for (const uint64_t address : candidates) {
      if (object_.codeAt(address).empty()) continue;
      code_.indirectTargets.insert(address);
      enter(address);
    }
  }

  const CodeObject& object_;
  Disassembler disassembler_;
  ReachableCode code_;
  std::map<uint64_t, Pointers> before_;
  std::set<uint64_t> pending_;
  std::set<uint64_t> takenAddresses_;
};

}  // namespace

std::vector<uint64_t> ReachableCode::successors(const Instruction& instruction) const {
  std::vector<uint64_t> found;
  const bool goesOn = instruction.flow == Flow::Next ||
                      instruction.flow == Flow::ConditionalBranch || isCall(instruction);
  if (goesOn && !lastInstructions.contains(instruction.address)) {
    found.push_back(instruction.nextAddress());
  }
  const auto target = targets.find(instruction.address);
  if (target != targets.end() && !isCall(instruction)) found.push_back(target->second);
  return found;
}

ReachableCode findReachableCode(const CodeObject& object, const KernelEntry& kernel) {
  return Explorer(object, kernel).run();
}

}  // namespace lockstep::amdgpu
