#include "ir/verifier.h"

#include <gmock/gmock.h>

#include "ir/text.h"

namespace lockstep::ir {
namespace {

void expectRejected(const std::string& operations, const std::string& reason) {
  const Program program = parseProgram(R"(
      function kernel
        variables b32
      block 0
        %0:b32 = special lane
        %1:wave.b32 = const 0
        %2:wave.b1 = const 1
      )" + operations);
  EXPECT_THAT([&] { verify(program); }, testing::ThrowsMessage<Error>(testing::HasSubstr(reason)))
      << operations;
}

TEST(Verifier, ChecksTheShapeOfBlocks) {
  expectRejected("", "must end in its only terminator");
  expectRejected("exit \n exit", "must end in its only terminator");
  expectRejected("jump -> 1", "no such successor");
  expectRejected("branch %2 -> 0", "number of successors");
  expectRejected("return", "a kernel ends with exit");
}

TEST(Verifier, KeepsValuesWithinTheirStretch) {
  expectRejected("jump -> 1 \n block 1 \n set 0 %0 \n exit", "not defined earlier in the block");
  expectRejected("barrier_arrive %1 %1 %2 \n set 0 %0 \n exit", "lives across a wait");
  expectRejected("%0:b32 = special lane \n exit", "number is taken");
}

TEST(Verifier, ChecksTypesAndShapes) {
  expectRejected("%3:b32 = add %0 %2 \n exit", "types of operands");
  expectRejected("%3:wave.b32 = add %0 %1 \n exit", "wrong shape");
  expectRejected("%3:wave.b1 = add %2 %2 \n exit", "does not take a b1");
  expectRejected("%3:b32 = load %0 \n exit", "types of operands");
  expectRejected("%3:wave.b32 = load %0 space=shared per_wave=1 \n exit", "address is per lane");
  expectRejected("%3:b32 = convert %0 from=s32 to=u32 \n exit", "neither side is a float");
}

TEST(Verifier, ChecksWhatIsNamed) {
  expectRejected("set 1 %0 \n exit", "no such variable");
  expectRejected("call 1 \n exit", "no such function");
  expectRejected("set_active %2 \n exit", "cannot be switched");
}

}  // namespace
}  // namespace lockstep::ir
