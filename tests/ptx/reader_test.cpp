#include <array>
#include <random>

#include "ir/verifier.h"
#include "lockstep/error.h"
#include "ptx/kernel_fixture.h"

namespace lockstep::ptx {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string withHeader(std::string_view text) { return std::string(kHeader).append(text); }

template <class Action>
std::string errorOf(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

std::string errorReading(std::string_view text) {
  return errorOf([&] { readModule(text, "a.ptx"); });
}

TEST(Reader, MalformedTextGivesItsPlace) {
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {".entry k() {\n  ret\n}", "a.ptx:6:1: error: expected an operand, but found '}'"},
           {".entry k() { mov.u32 %r1, 0; }", "a.ptx:4:22: error: '%r1' is not declared"},
           {".entry k() { .reg .b32 %r<2>; mov.u32 %r2, 0; }",
            "4:39: error: '%r2' is not declared"},
           {".entry k() { { inner: } bra inner; }", "4:29: error: there is no label 'inner'"},
           {".entry k() { a: a: }", "4:17: error: the label 'a' is defined twice"},
           {".entry k() { ret;", "but the file ends here"},
           {".func f() {}\n.func f() {}",
            "5:7: error: 'f' is defined twice; the first definition is at a.ptx:4"},
           {".global .u33 x;", "4:9: error: '.u33' is not a type"},
           {".global .align 3 .b8 x;", "4:16: error: an alignment must be a power of two"},
           {".global .u32 x[2] = {1, 2, 3};", "4:28: error: 'x' has no room"},
           {".global .u32 x = 1 / 0;", "divides by zero"},
           {".global .u64 x = 99999999999999999999;", "fits 64 bits"},
           {".global .b8 x[1 << 30][1 << 30];", "too large"},
           {".global .b8 x[4][1 << 30] = {{1}, {1}};", "too sparse"},
           {".global .u32 y; .global .u32 x = y;", "all 64 bits of an address"},
           {".shared .u32 x = 1;", "can have an initialiser"},
           {".global .u32 x<100000>;", "expected an integer from 0 to 65536"},
           {".func (.param .b8 x[]) f();", "only a function's last parameter"},
           {".entry k() { .local .u32 x[2]; st.u32 x[0.5], 0; }", "an index must be an integer"},
           {"/* open", "4:1: error: this comment is never closed"},
           {".file 1 \"open", "4:9: error: this string is never closed"},
           {"#include <x>", "C preprocessor"},
           {"\x80", "unexpected byte 0x80"},
           {".entry k() " + std::string(100000, '{'), "nested more than"},
           {".global .u32 x = " + std::string(100000, '('), "nested more than"},
       }) {
    EXPECT_THAT(errorReading(withHeader(text)), HasSubstr(message));
  }
  EXPECT_THAT(errorReading(""), HasSubstr("a.ptx:1:1: error: expected the .version directive"));
  EXPECT_THAT(errorReading(".version 8.0 .target sm_70 .address_size 32"),
              HasSubstr("only .address_size 64"));
}

TEST(Reader, WhatIsUnsupportedIsNamedWhenItIsLifted) {
  for (const auto& [body, message] : std::vector<std::pair<std::string, std::string>>{
           {"multimem.st.b32 [d0], r0;", "unsupported instruction 'multimem.st.b32'"},
           {"multimem.st.b32 [d0], r0; add.sat.u32 r0, r1, r2;", "the modifier .sat"},
           {"tex.2d.v4.f32.f32 {r0, r1, r2, r3}, [d0, {r4, r5}], r6;", "no depth textures"},
           {"add.fast.f32 r0, r1, r2;", "'add.fast.f32': the modifier .fast is not supported"},
           {"add.sat.u32 r0, r1, r2;", "the modifier .sat"},
           {"cvt.f32.s32 r0, r1;", "needs one of .rn, .rz"},
           {"add.u32 r0, r1;", "operand 3 is missing"},
           {"neg.s32 r0, r1, r2;", "operand 3 is one too many"},
           {"add.u32 r0, r1, d2;", "'d2' is a .b64 register, but a .u32 is needed"},
           {"ld.global.v2.u32 r0, [d0];", "has 1 elements, but needs 2"},
           {".param .b32 x; ld.param.u32 r0, [x+4];", "reaches outside 'x'"},
           {"call missing;", "'missing' is called but not defined"},
           {"call empty, (1);", "'empty' is a kernel"},
           {"call missing, (r0);", "takes 0 arguments"},
           {"ld.global.u32 r0, [elsewhere];", "'elsewhere' is declared but not defined"},
       }) {
    const auto module = readModule(moduleAround(body,
                                                ".extern .func missing(); .extern .global .u32 "
                                                "elsewhere; .extern .entry empty(.param .b8 x[]);"),
                                   "a.ptx");
    EXPECT_THAT(errorOf([&] { module->lift(0); }),
                testing::AllOf(HasSubstr("a.ptx:8:"), HasSubstr(message)));
  }
}

TEST(Reader, AnUnsupportedInstructionFailsOnlyTheKernelsThatReachIt) {
  const auto module = readModule(
      withHeader(".func f() { frobnicate; } .entry bad() { call f; } .entry good() { ret; }"),
      "a.ptx");
  EXPECT_THAT(errorOf([&] { module->lift(0); }),
              HasSubstr("a.ptx:4:13: error: unsupported instruction 'frobnicate'"));
  EXPECT_EQ(module->lift(1).functions.size(), 1);
}

TEST(Reader, AcceptsWindowsTextAndATerminator) {
  const std::string text =
      "\xef\xbb\xbf.version 7.0\r\n.target sm_75, debug\r\n.entry k // none\r\n{\r\n}\r\n";
  const auto module = readModule(text + std::string(3, '\0'), "a.ptx");
  EXPECT_EQ(module->target(), "sm_75");
  EXPECT_EQ(module->kernels()[0].name, "k");
}

TEST(Reader, ALineMayEndWithACarriageReturnAlone) {
  const auto module = readModule(
      "// old\r.version 7.0\r.target sm_75\r\n@@DWARF .byte 0x2b\r.entry k() {\rbar.sync // "
      "on\r0;\r}",
      "a.ptx");
  const ir::Origin origin = module->lift(0).origins.back();
  EXPECT_EQ(origin.text, "bar.sync 0");
  EXPECT_EQ(origin.position, 6);
}

TEST(Reader, DescribesKernelsAndVariables) {
  const auto module = readModule(withHeader(R"(
    .const .align 16 .u16 table[4] = {1, 0x302};
    .func leaf() { .local .b8 x[40]; .shared .b8 s[10]; st.local.u8 [x], 0; st.shared.u8 [s], 0; }
    .entry a() .maxntid 16, 8 .minnctapersm 2 { .local .b8 y[20]; .pragma "nounroll"; st.local.u8 [y], 0; call leaf; }
    .entry b() .reqntid 8, 4 { .reg .b32 %r<4000000000>; mov.u32 %r3999999999, 0; })"),
                                 "a.ptx");
  const ir::KernelInfo& a = module->kernels()[0];
  EXPECT_EQ(a.maxThreadsPerBlock, 128);
  EXPECT_EQ(a.staticSharedBytes, 10);
  EXPECT_EQ(a.localBytes, 64);
  EXPECT_FALSE(a.dynamicStack);
  EXPECT_EQ(module->kernels()[1].requiredBlock, (Dim3{8, 4, 1}));
  EXPECT_EQ(module->kernels()[1].staticSharedBytes, 0);
  const ir::Segment& table = module->segments()[module->symbols()[0].segment];
  EXPECT_EQ(table.size, 8);
  EXPECT_EQ(table.alignment, 16);
  EXPECT_FALSE(table.writable);
  EXPECT_THAT(table.contents, ElementsAre(std::byte{1}, std::byte{0}, std::byte{2}, std::byte{3}));
}

TEST(Reader, OriginsFollowInlinedCalls) {
  const auto module = readModule(withHeader(R"(.entry k() {
    .loc 1 30 5
    .loc 2 20 3, function_name $L__info_string0, inlined_at 1 30 5
    .loc 2 10 1, function_name $L__info_string0+4, inlined_at 2 20 3
    bar.sync 	 0;
  }
  .file 1 "/src/caf\303\251.cu", 1700000000, 120
  .file 2 "/include" "inner.h"
  .section .debug_str { $L__info_string0: .b8 95,90,0 .b32 .debug_abbrev .b64 $L__func_begin0+1 })"),
                                 "a.ptx");
  const ir::Origin origin = module->lift(0).origins.back();
  EXPECT_EQ(origin.text, "bar.sync 0");
  EXPECT_EQ(origin.position, 8);
  EXPECT_THAT(origin.source, ElementsAre(SourceLocation{"/include/inner.h", 10, 1},
                                         SourceLocation{"/include/inner.h", 20, 3},
                                         SourceLocation{"/src/caf\xc3\xa9.cu", 30, 5}));
}

TEST(Reader, TheGridWorkspaceFollowsTheParameters) {
  const auto module = readModule(
      withHeader(".entry k(.param .u8 x) { .reg .b32 r; mov.u32 r, %envreg2; }"), "a.ptx");
  std::array<uint64_t, 5> arguments{};
  ASSERT_EQ(module->kernels()[0].argumentBytes, sizeof arguments);
  module->completeArguments(0, {.launchId = 7, .gridWorkspace = 0x123456789},
                            std::as_writable_bytes(std::span(arguments)));
  EXPECT_THAT(arguments, ElementsAre(0, 0x123456789, 7, 0x100000001, 1));
}

TEST(Reader, DamagedTextIsRefusedOrLiftsToValidIr) {
  const std::string original = moduleAround(
      R"(
    .shared .align 8 .b8 s[64]; .param .b64 x; t: .branchtargets a, b;
    a: @!p1 st.param.b64 [x], d1; call (r0, h1), f, (x, p1); mov.b64 {r1, r2}, d2; cvt.rni.s16.f64 h1, d1;
    b: shfl.sync.up.b32 r1|p2, r2, 1, 0, -1; atom.shared.cas.b32 r1, [s+4], r2, 3; ld.v2.u16 {h1, h2}, [g+2];
    st.u8 s[r1+2], h1; ld.param.u8 h1, x[d1]; call v, (1, x); call v, (r1);
    vadd4.u32.s32.u32 r1.b10, r2.b0123, r3, r4; fma.rn.f16x2 r1, r2, r3, r4; setp.lt.and.f32 p1|p2, r1, 1.5, !p3; @p1 brx.idx r1, t;)",
      ".func v(.reg .b32 n, .param .b8 a[]) { ld.param.u32 n, a[1]; } .global .u8 y<2>; "
      ".global .u64 g[2] = {1 + 2, g + 8}; .func (.reg .b32 r, .reg .b16 h) f(.param "
      ".b64 a, .reg .pred p) { ld.param.u32 r, [a+4]; }");
  constexpr std::string_view kAlphabet = "0123468_.,;:[]{}()|!-+ abdfghpqrstx";
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same input each time
  unsigned lifted = 0;
  for (unsigned trial = 0; trial < 4000; ++trial) {
    std::string text = original;
    text.replace(random() % text.size(), random() % 3, random() % 2,
                 kAlphabet[random() % kAlphabet.size()]);
    std::optional<ir::Program> program;
    const std::string error = errorOf([&] {
      const auto module = readModule(text, "a.ptx");
      if (!module->kernels().empty()) program = module->lift(0);
    });
    if (program) {
      ++lifted;
      ASSERT_EQ(errorOf([&] { ir::verify(*program); }), "no error") << text;
    } else {
      ASSERT_THAT(error, testing::StartsWith("a.ptx:")) << text;
    }
  }
  EXPECT_GT(lifted, 100);
}

class Linking : public KernelTest {};
LOCKSTEP_TEST_ON_EACH_ENGINE(Linking);

TEST_P(Linking, ExternsFindTheStrongestDefinitionAndPrivateNamesStayApart) {
  const std::string user = moduleAround(
      "call (r0), f; ld.global.u32 r1, [shared]; ld.global.u32 r2, [own]; st.global.v4.u32 [data], "
      "{r0, r1, r2, 0};",
      ".weak .func (.reg .b32 r) f() { mov.u32 r, 1; } .extern .global .u32 shared; .global .u32 "
      "own = 3;");
  const std::string library = withHeader(
      ".global .u32 own = 4; .visible .global .u32 shared = 2; .visible .func (.reg .b32 r) f() { "
      "ld.global.u32 r, [own]; }");
  const auto module =
      linkModules(std::to_array<Source>({{user, "user.ptx"}, {library, "library.ptx"}}));
  const std::span<uint32_t> out = gpu.allocate<uint32_t>(4);
  gpu.run(*module, "k", {}, {out});
  EXPECT_THAT(out, ElementsAre(4, 2, 3, 0));
  EXPECT_THAT(
      errorOf(
          [&] { linkModules(std::to_array<Source>({{library, "a.ptx"}, {library, "b.ptx"}})); }),
      HasSubstr(
          "b.ptx:4:45: error: 'shared' is defined twice; the first definition is at a.ptx:4"));
}

}  // namespace
}  // namespace lockstep::ptx
