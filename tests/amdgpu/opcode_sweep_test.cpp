// Puts every opcode of every encoding through LLVM's disassembler, and lifts what it accepts.
#include <fnmatch.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "ir/verifier.h"
#include "isa/amdgpu/decode/disassembler.h"
#include "isa/amdgpu/lift/instructions.h"
#include "support/files.h"
#include "target/amd_chips.h"

namespace lockstep::amdgpu {
namespace {

/// The values to try in a field, best first. LLVM wants those that an opcode does not use zero.
using Choices = std::vector<uint64_t>;

struct Encoding {
  uint64_t fixedBits;
  unsigned opcodeShift;
  unsigned opcodes;
  std::vector<Choices> fields = {};
};

constexpr uint64_t at(uint64_t value, unsigned bit) { return value << bit; }
Choices optional(uint64_t value, unsigned bit) { return {at(value, bit), 0}; }

const std::vector<Choices> kLongFields{optional(40, 0),
                                       {at(kFirstVgpr + 8, 32), at(8, 32), 0},
                                       {at(kFirstVgpr + 16, 41), at(16, 41), 0},
                                       {at(24, 50), at(kFirstVgpr + 24, 50), 0}};
constexpr uint64_t kDeallocateVgprs = 3;

const std::vector<Encoding> kRdna3{
    {0x80201008, 23, 96},                                                   // SOP2
    {0xb0200001, 23, 29},                                                   // SOPK
    {0xbe800000, 8, 256, {optional(8, 0), optional(32, 16)}},               // SOP1
    {0xbf001008, 16, 128},                                                  // SOPC
    {0xbf800000, 16, 128, {optional(kDeallocateVgprs, 0)}},                 // SOPP
    {0xf4000000, 18, 256, {{at(40, 57) | at(16, 6) | 4, 0}}},               // SMEM
    {0x7e000000, 9, 256, {optional(kFirstVgpr + 8, 0), optional(40, 17)}},  // VOP1
    {0x00502108, 25, 62},                                                   // VOP2
    {0x7c002108, 17, 256},                                                  // VOPC
    {0xd4000000, 16, 1024, kLongFields},                                    // VOP3
    {0xcc004000 | at(3, 59), 16, 128, kLongFields},                         // VOP3P
    {0xc8002108 | at(0x28144309, 32), 17, 512},                             // VOPD
    {0xd8000000,
     18,
     256,
     {optional(1, 17), optional(8, 32), optional(16, 40), optional(24, 48),
      optional(40, 56)}},                         // DS
    {0xdc000000 | at(0x287c1008, 32), 14, 2048},  // FLAT, SCRATCH and GLOBAL
    {0xdc000000 | at(0x28201008, 32), 14, 2048},  // The same with a scalar address
    {0xe0000000, 18, 256, {optional(1, 14), optional(0x28421008, 32)}},  // MUBUF
    {0xe8000000, 15, 16},                                                // MTBUF
    {0xf0000000, 18, 256, {{0xf00, 0xf80, 0x100, 0x300}}},               // MIMG
    {0xcd000000 | at(0x04020100, 32), 16, 128},                          // VINTERP
    {0xce000000, 20, 4},                                                 // LDSDIR
    {0xf8000000, 4, 1},                                                  // EXP
};

/// Those rows of RDNA3's, and others.
std::vector<Encoding> joined(std::initializer_list<size_t> kept, std::vector<Encoding> others) {
  for (const size_t row : kept) others.push_back(kRdna3.at(row));
  return others;
}

const std::vector<Encoding> kRdna4 =
    joined({0, 1, 2, 3, 4, 6, 7, 8, 9, 10, 11, 12},
           {{0xf4000000, 13, 256, {{at(40, 57) | at(16, 6) | 4, 0}}},      // SMEM
            {0xec00007c, 14, 4096, {optional(40, 32), optional(16, 55)}},  // FLAT, SCRATCH, GLOBAL
            {0xc4000028 | at(1, 55), 14, 256, {{at(16, 32) | at(8, 41) | at(1, 62)}}}});  // BUFFER

const std::vector<Encoding> kCdna3 =
    joined({0, 1, 2, 3, 4, 6, 7, 8},
           {{0xc0020000, 18, 256, {{at(16, 6) | 4, 0}}},  // SMEM
            {0xd0000000, 16, 896, kLongFields},           // VOP3
            {0xd3800000,
             16,
             128,
             {optional(40, 0),
              {at(kFirstVgpr + 8, 32)},
              optional(kFirstVgpr + 16, 41),
              optional(kFirstVgpr + 24, 50)}},  // VOP3P
            {0xd8000000,
             17,
             256,
             {optional(8, 32), optional(16, 40), optional(24, 48), optional(40, 56)}},  // DS
            {0xdc000000 | at(0x28001008, 32), 18, 128},                                 // FLAT
            {0xdc004000 | at(0x28201008, 32), 18, 128},                                 // SCRATCH
            {0xdc008000 | at(0x287f1008, 32), 18, 128},                                 // GLOBAL
            {0xe0000000, 18, 128, {optional(0x28021008, 32)}}});                        // MUBUF

std::optional<Instruction> firstValid(Disassembler& disassembler, uint64_t bits,
                                      std::span<const Choices> fields) {
  if (fields.empty()) {
    const uint64_t words[2] = {bits, 8};
    Instruction instruction = disassembler.decode(std::as_bytes(std::span(words)), 0);
    const bool hasInvalidOperand = instruction.text.find("/*") != std::string::npos;
    if (instruction.format == Format::Illegal || hasInvalidOperand) return std::nullopt;
    return instruction;
  }
  for (const uint64_t choice : fields.front()) {
    if (auto found = firstValid(disassembler, bits | choice, fields.subspan(1))) return found;
  }
  return std::nullopt;
}

std::vector<Instruction> sweep(const char* target, std::span<const Encoding> encodings,
                               unsigned lanes) {
  Disassembler disassembler(requireTarget(target), lanes);
  std::vector<Instruction> found;
  for (const auto& [fixedBits, opcodeShift, opcodes, fields] : encodings) {
    for (uint64_t opcode = 0; opcode < opcodes; ++opcode) {
      const auto instruction = firstValid(disassembler, fixedBits | opcode << opcodeShift, fields);
      if (instruction) found.push_back(*instruction);
    }
  }
  return found;
}

/// The names and patterns in the first column of the page's table of refusals.
std::vector<std::string> documentedRefusals(const char* name) {
  const std::string page = readFile(std::filesystem::path(DOCS) / name);
  std::istringstream section(page.substr(page.find("## Refused instructions")));
  std::vector<std::string> patterns;
  std::string line;
  std::getline(section, line);
  while (std::getline(section, line) && !line.starts_with("## ")) {
    if (!line.starts_with("| `")) continue;
    std::istringstream cell(line.substr(0, line.find('|', 1)));
    for (std::string skipped, name;
         std::getline(cell, skipped, '`') && std::getline(cell, name, '`');) {
      patterns.push_back(name);
    }
  }
  return patterns;
}

Descriptor descriptorOf(Generation generation, unsigned lanes) {
  Descriptor descriptor{.lanes = lanes, .vgprs = 96, .mode = 0x3f0};
  descriptor.generation = generation;
  return descriptor;
}

struct Lifting {
  Lifting(Generation generation, unsigned lanes)
      : program{.lanes = lanes,
                .divergence = ir::Divergence::ByMask,
                .functions = {{}},
                .origins = {{}}},
        wave(program.functions[0], descriptorOf(generation, lanes)) {
    for (const unsigned code : {kExec, kExec + 1, kScc, kM0}) wave.read(code);
  }

  void readWhatLlvmLists(const Instruction& instruction) {
    for (const RegisterOperand& operand : instruction.registers) {
      for (unsigned index = 0; index < operand.count; ++index) wave.read(operand.first + index);
    }
  }

  size_t variables() const { return program.functions[0].variables.size(); }

  ir::Program program;
  Wave wave;
};

/// Indexed moves reach further than their operands, and some instructions ignore theirs.
bool hasPlainOperands(const Instruction& instruction, const ir::Function& lifted) {
  for (const char* pattern : {"*rel*", "s_waitcnt_*", "s_atc_probe*", "v_permlane64_b32",
                              "*_prefetch_*", "s_sleep_var", "s_dcache_discard*"}) {
    if (::fnmatch(pattern, instruction.name.c_str(), 0) == 0) return false;
  }
  // With OPSEL_HI clear, a packed binary32 operation reads half of each pair.
  return lifted.blocks.size() == 1 && ::fnmatch("v_pk_*_[fb]32", instruction.name.c_str(), 0) != 0;
}

void checkAgainstLlvm(const Instruction& instruction, unsigned lanes) {
  Lifting lifted(instruction.generation, lanes);
  liftInstruction(lifted.wave, instruction);
  const size_t used = lifted.variables();
  lifted.readWhatLlvmLists(instruction);
  lifted.wave.exit();
  EXPECT_NO_THROW(ir::verify(lifted.program)) << instruction.text;
  if (!hasPlainOperands(instruction, lifted.program.functions[0])) return;
  Lifting listed(instruction.generation, lanes);
  listed.readWhatLlvmLists(instruction);
  EXPECT_EQ(lifted.variables(), used) << instruction.text << " misses a register";
  EXPECT_EQ(listed.variables(), used) << instruction.text << " uses another register";
}

/// Gives the patterns that refused something.
std::set<std::string> expectLiftedOrRefused(const char* target, std::span<const Encoding> encodings,
                                            const std::vector<std::string>& refusals) {
  std::set<std::string> names;
  std::set<std::string> usedPatterns;
  for (unsigned lanes = usualWaveSize(requireTarget(target)); lanes <= 64; lanes *= 2) {
    for (const Instruction& instruction : sweep(target, encodings, lanes)) {
      names.insert(instruction.name);
      // Control flow and the choice of message or barrier have tests of their own.
      if (instruction.flow != Flow::Next || instruction.name.starts_with("s_sendmsg_rtn") ||
          instruction.name == "s_barrier_signal" || instruction.name == "s_barrier_wait")
        continue;
      const auto refusal = std::ranges::find_if(refusals, [&](const std::string& pattern) {
        return ::fnmatch(pattern.c_str(), instruction.name.c_str(), 0) == 0;
      });
      try {
        checkAgainstLlvm(instruction, lanes);
        EXPECT_EQ(refusal, refusals.end()) << instruction.text << " is not refused";
      } catch (const Error& error) {
        EXPECT_NE(refusal, refusals.end()) << instruction.text << ": " << error.what();
        if (refusal != refusals.end()) usedPatterns.insert(*refusal);
      }
    }
  }
  EXPECT_GT(names.size(), 1000) << target;
  return usedPatterns;
}

TEST(OpcodeSweep, EveryOpcodeIsLiftedOrDocumentedAsRefused) {
  const std::vector<std::string> refusals = documentedRefusals("rdna3.md");
  EXPECT_EQ(expectLiftedOrRefused("gfx1100", kRdna3, refusals),
            std::set(refusals.begin(), refusals.end()));
}

TEST(OpcodeSweep, SoIsEveryOpcodeOfTheOtherChips) {
  const std::vector<std::string> own = documentedRefusals("amd.md");
  std::vector<std::string> all = documentedRefusals("rdna3.md");
  all.insert(all.end(), own.begin(), own.end());
  std::set<std::string> used = expectLiftedOrRefused("gfx1151", kRdna3, all);
  used.merge(expectLiftedOrRefused("gfx1201", kRdna4, all));
  used.merge(expectLiftedOrRefused("gfx942", kCdna3, all));
  for (const std::string& pattern : own) EXPECT_TRUE(used.contains(pattern)) << pattern;
}

}  // namespace
}  // namespace lockstep::amdgpu
