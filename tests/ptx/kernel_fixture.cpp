#include "ptx/kernel_fixture.h"

#include <fmt/core.h>

namespace lockstep::ptx {
namespace {

/// The result, then the inputs.
constexpr size_t kWordsPerCase = 6;

std::string codeFor(const Case& row, size_t index) {
  std::string code =
      "mov.b64 d0, 0; mov.b32 r0, 0; mov.b16 h0, 0; mov.pred p0, 0; mov.pred p7, 0;\n";
  const size_t start = 8 * kWordsPerCase * index;
  for (size_t input = 1; input <= row.inputs.size(); ++input) {
    code += fmt::format(
        "ld.global.b64 d{0}, [mine+{1}]; cvt.u32.u64 r{0}, d{0}; cvt.u16.u64 h{0}, d{0}; "
        "setp.ne.b32 p{0}, r{0}, 0;\n",
        input, start + 8 * input);
  }
  return code + fmt::format(R"({{ {}; }}
    cvt.u32.u16 r62, h0; or.b32 r0, r0, r62; @p0 or.b32 r0, r0, 1; @p7 or.b32 r0, r0, 2;
    cvt.u64.u32 d15, r0; or.b64 d0, d0, d15; st.global.b64 [mine+{}], d0;
  )",
                            row.code, start);
}

}  // namespace

std::string moduleAround(std::string_view body, std::string_view declarations) {
  return fmt::format(R"({}{}
.visible .entry k(.param .u64 argument) {{
  .reg .pred p<8>; .reg .b8 c<8>; .reg .b16 h<8>; .reg .b32 r<64>, tid; .reg .b64 d<16>, data, mine; .reg .b128 q<2>;
  ld.param.u64 data, [argument]; mov.u32 tid, %tid.x; mad.wide.u32 mine, tid, 4, data;
{}
}}
)",
                     kHeader, declarations, body);
}

const ir::ModuleContents& KernelTest::load(std::string_view text) {
  return *modules_.emplace_back(readModule(text, "test.ptx"));
}

std::vector<uint32_t> KernelTest::run(std::string_view body, const std::vector<uint32_t>& data,
                                      uint32_t threads, std::string_view declarations) {
  const std::span<uint32_t> buffer = gpu.upload(data);
  gpu.run(load(moduleAround(body, declarations)), "k",
          {.block = {threads}, .sharedBytes = 256, .localBytes = 1024}, {buffer});
  return {buffer.begin(), buffer.end()};
}

void KernelTest::expectPerThread(std::string_view body, uint32_t threads,
                                 const std::function<uint32_t(uint32_t)>& expected,
                                 std::string_view declarations) {
  std::vector<uint32_t> wanted(threads);
  for (uint32_t thread = 0; thread < threads; ++thread) wanted[thread] = expected(thread);
  const std::string whole = fmt::format("{}\nst.global.b32 [mine], r0;", body);
  EXPECT_EQ(run(whole, std::vector<uint32_t>(threads), threads, declarations), wanted) << body;
}

void KernelTest::expectCases(const std::vector<Case>& cases) {
  const std::span<uint64_t> words = gpu.allocate<uint64_t>(kWordsPerCase * cases.size());
  std::string body;
  for (size_t index = 0; index < cases.size(); ++index) {
    std::ranges::copy(cases[index].inputs, &words[kWordsPerCase * index + 1]);
    body += codeFor(cases[index], index);
  }
  gpu.run(load(moduleAround(body)), "k", {}, {words});
  for (size_t index = 0; index < cases.size(); ++index) {
    const Case& row = cases[index];
    EXPECT_EQ(fmt::format("{:#x}", words[kWordsPerCase * index]),
              fmt::format("{:#x}", row.expected))
        << row.code << " on " << testing::PrintToString(row.inputs);
  }
}

engine::Fault KernelTest::faultOf(std::string_view body, std::string_view declarations) {
  const std::span<uint32_t> buffer = gpu.allocate<uint32_t>(16);
  return gpu.tryRun(load(moduleAround(body, declarations)), "k", {}, {buffer}).fault.value();
}

}  // namespace lockstep::ptx
