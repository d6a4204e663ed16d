#include "support/kernel_names.h"

#include <gtest/gtest.h>

namespace lockstep {
namespace {

TEST(KernelNames, ANameOfAnyLengthIsDemangled) {
  const std::string type(3000, 'T');
  EXPECT_EQ(demangle("_Z1kI3000" + type + "Evi"), "k<" + type + ">(int)");
}

TEST(KernelNames, TheInnermostArgumentsGoFirst) {
  constexpr std::string_view kName = "gemm<Tile<Int<128>, Int<64>>, half>(Params<half>)";
  EXPECT_EQ(abbreviate(kName, kName.size()), kName);
  EXPECT_EQ(abbreviate(kName, 40), "gemm<Tile<...>, half>(Params<...>)");
  EXPECT_EQ(abbreviate(kName, 5), "gemm<...>(...)");
}

}  // namespace
}  // namespace lockstep
