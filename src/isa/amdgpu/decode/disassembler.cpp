#include "isa/amdgpu/decode/disassembler.h"

#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/MCTargetOptions.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>

#include <algorithm>
#include <optional>

#include "isa/amdgpu/decode/common_names.h"
#include "isa/amdgpu/decode/encodings.h"
#include "isa/amdgpu/decode/older_instructions.h"
#include "support/bits.h"
#include "support/error.h"
#include "support/text.h"

namespace lockstep::amdgpu {
namespace {

const llvm::Target& amdgpuTarget(const llvm::Triple& triple) {
  static const llvm::Target* const target = [&] {
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUDisassembler();
    std::string error;
    const llvm::Target* found = llvm::TargetRegistry::lookupTarget(triple, error);
    if (found == nullptr) fail("this LLVM cannot decode AMD's code: {}", error);
    return found;
  }();
  return *target;
}

std::string mnemonicOf(llvm::StringRef text) {
  llvm::StringRef name = text.split(' ').first;
  for (const char* suffix : {"_dpp", "_sdwa", "_e64", "_e32"}) name.consume_back(suffix);
  return name.str();
}

/// From LLVM's name for it, such as SGPR2_SGPR3, VGPR1_HI16 or VCC_LO.
std::optional<RegisterOperand> registerNamed(llvm::StringRef name) {
  static constexpr std::pair<const char*, uint16_t> kFiles[] = {
      {"VGPR", kFirstVgpr}, {"AGPR", kFirstAgpr}, {"SGPR", 0}, {"TTMP", kFirstTrapTemporary}};
  for (const auto& [file, base] : kFiles) {
    llvm::StringRef rest = name;
    uint16_t index = 0;
    if (!rest.consume_front(file) || rest.consumeInteger(10, index)) continue;
    const Half half = rest == "_LO16" ? Half::Low : rest == "_HI16" ? Half::High : Half::Both;
    return RegisterOperand{static_cast<uint16_t>(base + index),
                           static_cast<uint8_t>(name.count(file)), half};
  }
  static constexpr std::pair<const char*, RegisterOperand> kSpecial[] = {
      {"VCC_LO", {kVcc}},   {"VCC_HI", {kVcc + 1}},   {"VCC", {kVcc, 2}},
      {"EXEC_LO", {kExec}}, {"EXEC_HI", {kExec + 1}}, {"EXEC", {kExec, 2}},
      {"M0", {kM0}},        {"SCC", {kScc}},          {"SRC_SCC", {kScc}},
  };
  for (const auto& [prefix, operand] : kSpecial) {
    if (name.starts_with(prefix)) return operand;
  }
  return std::nullopt;
}

/// LLVM names the whole register for a load that fills half of it.
void markLoadedHalf(Instruction& instruction) {
  if (instruction.traits.half == Half::Both) return;
  for (RegisterOperand& operand : instruction.registers) {
    if (operand.written) operand.half = instruction.traits.half;
  }
}

Flow flowOf(const Instruction& instruction) {
  // With no debugger attached, ROCm's handler returns from a debug trap.
  constexpr unsigned kDebugTrap = 3;
  const bool returns = instruction.is(Role::Trap) && instruction.fields.id == kDebugTrap;
  return returns ? Flow::Next : instruction.traits.flow;
}

}  // namespace

struct Disassembler::Parts {
  // For RDNA4, LLVM knows the high halves of registers only if it is asked to.
  Parts(std::string_view processor, unsigned lanes)
      : target(amdgpuTarget(triple)),
        registers(target.createMCRegInfo(triple)),
        assembly(target.createMCAsmInfo(*registers, triple, options)),
        subtarget(target.createMCSubtargetInfo(
            triple, processor,
            fmt::format("+wavefrontsize{}{}", lanes,
                        processor.starts_with("gfx12") ? ",+real-true16" : ""))),
        instructions(target.createMCInstrInfo()),
        context(triple, assembly.get(), registers.get(), subtarget.get()),
        disassembler(target.createMCDisassembler(*subtarget, context)),
        printer(target.createMCInstPrinter(triple, 0, *assembly, *instructions, *registers)) {}

  /// The instruction's size, or 0 if LLVM does not know it once the bits of `ignored` are cleared.
  uint64_t parse(const Instruction& raw, size_t available, uint64_t ignored,
                 llvm::MCInst& decoded) const {
    auto words = raw.words;
    words[0] &= ~ignored;
    words[1] &= ~(ignored >> 32);
    uint64_t size = 0;
    const auto status = disassembler->getInstruction(
        decoded, size, {reinterpret_cast<const uint8_t*>(words.data()), available}, raw.address,
        llvm::nulls());
    const auto isValid = [](const llvm::MCOperand& operand) { return operand.isValid(); };
    return status == llvm::MCDisassembler::Success && llvm::all_of(decoded, isValid) ? size : 0;
  }

  std::string print(const llvm::MCInst& decoded, uint64_t address) const {
    std::string text;
    llvm::raw_string_ostream stream(text);
    printer->printInst(&decoded, address, "", *subtarget, stream);
    return llvm::StringRef(text).trim().str();
  }

  std::vector<RegisterOperand> registersOf(const llvm::MCInst& decoded, unsigned lanes) const {
    std::vector<RegisterOperand> found;
    const auto add = [&](llvm::MCRegister number, bool written, bool implicit) {
      std::optional<RegisterOperand> operand = registerNamed(registers->getName(number));
      if (!operand) return;
      operand->written = written;
      operand->implicit = implicit;
      if (implicit && lanes == 32) operand->count = 1;
      found.push_back(*operand);
    };
    const llvm::MCInstrDesc& description = instructions->get(decoded.getOpcode());
    for (unsigned index = 0; index < decoded.getNumOperands(); ++index) {
      // LLVM fills in the wrong register for the second accumulator of a VOPD instruction.
      const int tiedTo = description.getOperandConstraint(index, llvm::MCOI::TIED_TO);
      const llvm::MCOperand& operand = decoded.getOperand(tiedTo < 0 ? index : tiedTo);
      if (operand.isReg()) add(operand.getReg(), index < description.getNumDefs(), false);
    }
    for (const llvm::MCPhysReg number : description.implicit_defs()) add(number, true, true);
    for (const llvm::MCPhysReg number : description.implicit_uses()) add(number, false, true);
    return found;
  }

  llvm::Triple triple{"amdgcn-amd-amdhsa"};
  llvm::MCTargetOptions options;
  const llvm::Target& target;
  std::unique_ptr<llvm::MCRegisterInfo> registers;
  std::unique_ptr<llvm::MCAsmInfo> assembly;
  std::unique_ptr<llvm::MCSubtargetInfo> subtarget;
  std::unique_ptr<llvm::MCInstrInfo> instructions;
  llvm::MCContext context;
  std::unique_ptr<llvm::MCDisassembler> disassembler;
  std::unique_ptr<llvm::MCInstPrinter> printer;
};

Disassembler::Disassembler(const Target& target, unsigned lanes)
    : generation_(static_cast<Generation>(target.major)),
      lanes_(lanes),
      parts_(std::make_unique<Parts>(target.name, lanes)) {}

Disassembler::~Disassembler() = default;

Instruction Disassembler::decode(std::span<const std::byte> bytes, uint64_t address) {
  Instruction instruction{.address = address, .generation = generation_};
  bytes = bytes.first(std::min(bytes.size(), sizeof instruction.words));
  std::ranges::copy(bytes, reinterpret_cast<std::byte*>(instruction.words.data()));
  const Format format = formatOf(generation_, instruction.words[0]);
  const std::vector<uint64_t> fields = optionalFields(generation_, format);
  llvm::MCInst decoded;
  uint64_t size = 0;
  for (uint64_t subset = 0; size == 0 && subset <= lowBits(fields.size()); ++subset) {
    uint64_t ignored = 0;
    forEachBit(subset, [&](unsigned index) { ignored |= fields[index]; });
    decoded.clear();
    size = parts_->parse(instruction, bytes.size(), ignored, decoded);
  }
  if (size == 0) {
    instruction.text = fmt::format(".long {:#010x}", instruction.words[0]);
    return instruction;
  }
  instruction.size = size;
  instruction.format = format;
  instruction.text = parts_->print(decoded, address);
  const std::string ownName = mnemonicOf(instruction.text);
  std::tie(instruction.name, instruction.traits) = named(ownName);
  instruction.fields = fieldsOf(instruction);
  if (generation_ < Generation::Gfx11) adaptOlderInstruction(ownName, instruction);
  if (format == Format::Vopd) {
    const auto [first, second] = llvm::StringRef(instruction.text).split(":: ");
    for (const llvm::StringRef text : {first, second}) {
      const auto& [name, traits] = named(replaceAll(mnemonicOf(text), "_dual", ""));
      instruction.pair.push_back({name, traits});
    }
  }
  instruction.flow = flowOf(instruction);
  instruction.registers = parts_->registersOf(decoded, lanes_);
  markLoadedHalf(instruction);
  return instruction;
}

const std::pair<std::string, Traits>& Disassembler::named(const std::string& ownName) {
  const auto [known, isNew] = names_.try_emplace(ownName);
  auto& [name, traits] = known->second;
  if (isNew) name = commonName(generation_, ownName);
  if (isNew) traits = traitsOf(name);
  return known->second;
}

Timing Disassembler::timingOf(const Instruction& instruction) {
  llvm::MCInst decoded;
  if (parts_->parse(instruction, instruction.size, 0, decoded) == 0) return {};
  const llvm::MCSubtargetInfo& subtarget = *parts_->subtarget;
  const llvm::MCSchedModel& model = subtarget.getSchedModel();
  // LLVM's own look-up of an MCInst's latency fails for every class that is not a variant.
  unsigned kind = parts_->instructions->get(decoded.getOpcode()).getSchedClass();
  while (kind != 0 && model.getSchedClassDesc(kind)->isVariant()) {
    kind = subtarget.resolveVariantSchedClass(kind, &decoded, parts_->instructions.get(),
                                              model.getProcessorID());
  }
  const llvm::MCSchedClassDesc& description = *model.getSchedClassDesc(kind);
  if (!description.isValid()) return {};
  const double cycles = llvm::MCSchedModel::getReciprocalThroughput(subtarget, description);
  const int latency = llvm::MCSchedModel::computeInstrLatency(subtarget, description);
  return {static_cast<unsigned>(std::max(cycles, 1.0)),
          static_cast<unsigned>(std::max(latency, 1))};
}

}  // namespace lockstep::amdgpu
