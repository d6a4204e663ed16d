#include <gmock/gmock.h>

#include "compiler/backend/older_llc.h"
#include "compiler/clang/leading_includes.h"
#include "compiler/dependencies.h"

namespace lockstep::compiler {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST(DependencyFile, UndoesMakesEscapesAndStopsAfterTheFirstRule) {
  EXPECT_THAT(parseDependencyFile("out: a\\ b.h \\\n  c\\#.h d$$.h\n\nother.h:\n"),
              ElementsAre("a b.h", "c#.h", "d$.h"));
}

TEST(LeadingIncludes, TakesLibraryHeadersPastComments) {
  EXPECT_THAT(
      leadingLibraryHeaders("// a\r\n#include <vector> /* b */\n# include<thrust/sort.h>\nint x;"),
      ElementsAre("vector", "thrust/sort.h"));
}

TEST(LeadingIncludes, StopsAtAnythingThatCouldChangeAHeader) {
  for (const char* opening : {"#define NDEBUG\n", "#include \"mine.h\"\n", "#include <mine.h>\n",
                              "#if 0\n", "// continued \\\n", "/* open\n"}) {
    EXPECT_THAT(leadingLibraryHeaders(std::string(opening) + "#include <cassert>\n"), IsEmpty())
        << opening;
  }
}

TEST(OlderLlc, LeavesOutWhatLlvm21CannotRead) {
  EXPECT_EQ(textForLlc("  call void @llvm.lifetime.end.p0(ptr %a)\n"
                       "attributes #0 = { nocreateundeforpoison nofree memory(read, target_mem0: "
                       "none, target_mem1: none) }",
                       21),
            "attributes #0 = { nofree memory(read) }");
}

TEST(OlderLlc, LeavesUsersStringsAlone) {
  const std::string text =
      "@s = constant [9 x i8] c\" nocreateundeforpoison call void @llvm.lifetime.\"\n"
      "attributes #0 = { \"note\"=\"a, target_mem0\" }";
  EXPECT_EQ(textForLlc(text, 21), text);
}

}  // namespace
}  // namespace lockstep::compiler
