#include <gmock/gmock.h>

#include <future>

#include "lockstep/compile.h"
#include "lockstep/device.h"
#include "support/kernel_names.h"

namespace lockstep {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;
using testing::ThrowsMessage;

std::string compileScale(const std::string& target) {
  const Source source{"scale.cu",
                      "__global__ void scale(int* data, int by) { data[threadIdx.x] *= by; }"};
  return compile({source}, Emit::Module, {.target = target}).bytes;
}

TEST(Api, CompilesAndRunsFromSeveralThreads) {
  const auto run = [](const std::string& target) {
    const Device device({DeviceChoice::Virtual});
    std::array values{1, 2, 3};
    const Buffer buffer = device.allocate(sizeof values);
    buffer.write(std::as_bytes(std::span(values)));
    device.load(compileScale(target)).launch("scale", {.block = {3, 1, 1}}, {buffer, 7});
    buffer.read(std::as_writable_bytes(std::span(values)));
    return values;
  };
  auto amd = std::async(std::launch::async, run, "gfx1100");
  EXPECT_THAT(run("sm_80"), ElementsAre(7, 14, 21));
  EXPECT_THAT(amd.get(), ElementsAre(7, 14, 21));
}

TEST(Api, ThrowsACompileErrorWithItsPlace) {
  const auto build = [] {
    compile({{"given.cu", "\nnonsense x;"}}, Emit::Module, {.target = "sm_80"});
  };
  EXPECT_THAT(build, ThrowsMessage<Error>(StartsWith("given.cu:2:1: error:")));
}

TEST(KernelNames, NeedOnlyBeUnambiguous) {
  // a::k<int>(), a::k<a::t>(), t(int), t(float), and the C name f.
  const std::vector<std::string> symbols{"_ZN1a1kIiEEvv", "_ZN1a1kINS_1tEEEvv", "_Z1ti", "_Z1tf",
                                         "f"};
  EXPECT_EQ(selectKernel(symbols, "k<int>"), 0);
  EXPECT_EQ(selectKernel(symbols, "a::k< a::t >"), 1);
  EXPECT_EQ(selectKernel(symbols, "_Z1ti"), 2);
  EXPECT_EQ(selectKernel(symbols, "t(float)"), 3);
  EXPECT_EQ(selectKernel(symbols, "f"), 4);
  EXPECT_THAT([&] { selectKernel(symbols, "t"); }, ThrowsMessage<Error>(HasSubstr("several")));
  EXPECT_THAT([&] { selectKernel(symbols, "a"); },
              ThrowsMessage<Error>(HasSubstr("no kernel 'a'")));
}

}  // namespace
}  // namespace lockstep
