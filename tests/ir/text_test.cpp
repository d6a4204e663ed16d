#include "ir/text.h"

#include <gmock/gmock.h>

#include "ir/verifier.h"

namespace lockstep::ir {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Text, PrintsWhatItRead) {
  const std::string text = R"(program lanes=64 nan_f32=0x7fc00000
function kernel
  variables b32
block 0
  %0:b32 = special thread_x
  %1:b32 = convert %0 rounding=up from=s32 @2
  %2:b32 = call 1 %1
  store %2 %2 space=shared bytes=2 order=volatile
  jump -> 1
block 1
  exit
function callee 0x3000000000010
  variables b32
  parameters 0
  results b32
block 0
  %0:b32 = get 0
  return %0
)";
  const Program program = parseProgram(text);
  verify(program);
  EXPECT_EQ(program.functions[0].blocks[0].operations[1].rounding, Rounding::Up);
  EXPECT_EQ(program.origins.size(), 3);
  EXPECT_EQ(toText(program), text);
}

TEST(Text, ErrorsNameTheLineAndTheWord) {
  const auto parsing = [](std::string line) {
    return [line = std::move(line)] { parseProgram("function f\r\nblock 0\r\n" + line); };
  };
  EXPECT_THAT(parsing("frobnicate"),
              ThrowsMessage<Error>(HasSubstr(":3: error: expected an operation at 'frobnicate'")));
  EXPECT_THAT(parsing("branch %7"), ThrowsMessage<Error>(HasSubstr("a value that is defined")));
  EXPECT_THAT(parsing("%0:b16 = active"), ThrowsMessage<Error>(HasSubstr("b1, b32, b64")));
  EXPECT_THAT(parsing("fence colour=red"), ThrowsMessage<Error>(HasSubstr("an attribute")));
}

}  // namespace
}  // namespace lockstep::ir
