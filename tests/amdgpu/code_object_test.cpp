#include <gmock/gmock.h>

#include <cstring>
#include <random>

#include <elf.h>
#include "amdgpu/assembler.h"
#include "isa/amdgpu/decode/disassembler.h"
#include "isa/amdgpu/print_buffer.h"
#include "support/elf_image.h"

namespace lockstep::amdgpu {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

const std::string& goodFile() {
  return assemble(textOf({.body = "v_mov_b32 v1, 1 | s_endpgm",
                          .after = ".data | .globl counter | .type counter,@object | counter: | "
                                   ".long 42 | .size counter, 4 | .p2align 3 | .quad counter+2"}));
}

void expectRefusal(std::string_view file, const char* cause) {
  EXPECT_THAT([&] { moduleOf(file); },
              ThrowsMessage<Error>(AllOf(HasSubstr("k.hsaco"), HasSubstr(cause))));
}

std::string withByte(size_t offset, char value) {
  std::string file = goodFile();
  file[offset] = value;
  return file;
}

TEST(CodeObject, DescribesItsKernelsAndVariables) {
  const auto module = moduleOf(goodFile());
  const ir::KernelInfo& kernel = module->kernels().front();
  EXPECT_EQ(kernel.name, "k");
  EXPECT_EQ(kernel.parameters.size(), 3);
  EXPECT_EQ(kernel.staticSharedBytes, 4096);
  EXPECT_EQ(kernel.localBytes, 64);
  const ir::Symbol& counter = module->symbols().front();
  const ir::Segment& image = module->segments()[counter.segment];
  EXPECT_EQ(counter.name, "counter");
  EXPECT_EQ(image.contents.at(counter.offset), std::byte{42});
  EXPECT_EQ(image.relocations.at(0).addend, counter.offset + 2);
}

TEST(CodeObject, HasALengthThatItsHeadersGive) {
  EXPECT_EQ(elfImageSize(goodFile().data()), goodFile().size());
}

TEST(CodeObject, GivesEachInstructionItsLine) {
  const ir::Program program = moduleOf(goodFile())->lift(0);
  const auto origin = std::ranges::find(program.origins, "s_endpgm", &ir::Origin::text);
  ASSERT_NE(origin, program.origins.end());
  EXPECT_EQ(origin->source.at(0).line, 8);
}

TEST(CodeObject, SaysWhatIsWrongWithAFile) {
  expectRefusal("", "not an ELF file");
  expectRefusal(goodFile().substr(0, 40), "truncated");
  expectRefusal(goodFile().substr(0, goodFile().size() - 1), "truncated");
  expectRefusal(withByte(offsetof(Elf64_Ehdr, e_machine), EM_X86_64), "another processor");
  expectRefusal(withByte(offsetof(Elf64_Ehdr, e_flags), 0x2a), "another AMD GPU");
  expectRefusal(withByte(EI_ABIVERSION, 1), "version is 3");
  expectRefusal(assemble(textOf({"s_endpgm"}), false), "not linked");
  expectRefusal(assemble(textOf({"s_endpgm", 32, ".data | .quad elsewhere"})), "'elsewhere'");
}

TEST(CodeObject, SurvivesDamage) {
  std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed): tests must repeat.
  unsigned refused = 0;
  testing::internal::CaptureStderr();
  for (int trial = 0; trial < 1000; ++trial) {
    try {
      const auto module =
          moduleOf(withByte(random() % goodFile().size(), static_cast<char>(random())));
      if (!module->kernels().empty()) module->lift(0);
    } catch (const Error&) {
      ++refused;
    }
  }
  testing::internal::GetCapturedStderr();
  EXPECT_GT(refused, 0);
}

TEST(CodeObject, RefusesAnInstructionByNameAndPlace) {
  const std::pair<const char*, const char*> cases[] = {
      {"image_load v[0:3], v0, s[0:7] dmask:0xf dim:SQ_RSRC_IMG_1D", "`image_load "},
      {"v_mov_b32 v200, 0", "raise .amdhsa_next_free_vgpr"},
  };
  for (const auto& [code, cause] : cases) {
    const auto module = moduleOf(KernelSource{code});
    EXPECT_THAT([&] { module->lift(0); },
                ThrowsMessage<Error>(
                    AllOf(HasSubstr(":7: error"), HasSubstr("kernel 'k'"), HasSubstr(cause))));
  }
}

TEST(Disassembler, ListsTheRegistersThatAreReadAndWritten) {
  const uint32_t words[] = {0x40020604, 0x65020702, 0xda9c0000, 0x01000002};
  const auto bytes = std::as_bytes(std::span(words));
  const Instruction carry = Disassembler(requireTarget("gfx1100"), 64).decode(bytes, 0);
  EXPECT_EQ(carry.text, "v_add_co_ci_u32_e32 v1, vcc, s4, v3, vcc");
  EXPECT_EQ(carry.name, "v_add_co_ci_u32");
  using R = RegisterOperand;
  EXPECT_THAT(carry.registers,
              ElementsAre(R{.first = kFirstVgpr + 1, .written = true}, R{4}, R{kFirstVgpr + 3},
                          R{kVcc, 2, Half::Both, true, true}, R{kVcc, 2, Half::Both, false, true},
                          R{kExec, 2, Half::Both, false, true}));
  EXPECT_EQ(
      Disassembler(requireTarget("gfx1100"), 32).decode(bytes.subspan(4), 4).registers.at(0).half,
      Half::High);
  EXPECT_EQ(
      Disassembler(requireTarget("gfx1100"), 32).decode(bytes.subspan(8), 8).registers.at(0).half,
      Half::High);
}

TEST(Disassembler, IgnoresFieldsThatTheOpcodeDoesNotUse) {
  const std::pair<uint64_t, const char*> cases[] = {
      {0x0203010ad8200000, "ds_max_u32 v10, v1"},
      {0x02000300ca200485, "v_dual_mov_b32 v2, 5 :: v_dual_add_nc_u32 v1, v0, v1"},
      {0x041e0702d5030001, "v_add_f32_e64 v1, v2, v3"},
  };
  for (const auto& [bits, text] : cases) {
    EXPECT_EQ(Disassembler(requireTarget("gfx1100"), 32)
                  .decode(std::as_bytes(std::span(&bits, 1)), 0)
                  .text,
              text);
  }
}

TEST(PrintBuffer, HoldsHashedAndInlineFormats) {
  using namespace std::string_literals;
  const auto number = [](auto value) {
    return std::string(reinterpret_cast<const char*>(&value), sizeof value);
  };
  const auto record = [&](const std::string& contents, uint32_t flags) {
    return number(static_cast<uint32_t>(contents.size() + 4) << 2 | flags) + contents;
  };
  const std::string records =
      record(number(0xabcL) + "eight ch\0\0\0\0\0\0\0\0"s + number(2.5), 2) +
      record("%d,%u\n\0\0"s + number(0xffffffffL) + number(7L), 0);
  // The count of used bytes runs on when the buffer overflows.
  const std::string buffer = number(5000) + number(200) + records + std::string(30, '\0');
  const std::string formats[] = {"0:0:abc,%s: %.1f, "};
  EXPECT_EQ(decodePrintBuffer(formats, std::as_bytes(std::span(buffer))).output,
            "eight ch: 2.5, -1,7\n");
}

}  // namespace
}  // namespace lockstep::amdgpu
