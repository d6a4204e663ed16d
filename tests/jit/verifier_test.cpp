#include "virtual_gpu/jit/graph/verifier.h"

#include <gmock/gmock.h>

#include "ir/text.h"
#include "virtual_gpu/jit/graph/passes.h"

namespace lockstep::jit {
namespace {

constexpr std::string_view kLoop = R"(program lanes=32
function kernel
  variables b32
block 0
  %0:b32 = special thread_x
  set 0 %0
  jump -> 1
block 1
  %1:b32 = get 0
  %2:b32 = load %1 space=shared
  %3:b32 = add %1 %2
  set 0 %3
  %4:b1 = lt_u %3 %2
  branch %4 -> 1 2
block 2
  %5:b32 = get 0
  store %5 %5 space=shared
  exit
)";

class GraphVerifier : public testing::Test {
 protected:
  GraphVerifier() {
    ir::orderBlocks(program_);
    graph = buildGraph(program_, flatten(program_, {true}, 0).function, {.block = {32, 1, 1}});
  }

  NodeId find(Op op) const {
    return std::ranges::find(graph.nodes, op, &Node::op) - graph.nodes.begin();
  }

  void expectRefusal(const char* reason) const {
    EXPECT_THAT([&] { verify(graph); }, testing::ThrowsMessage<Error>(testing::HasSubstr(reason)));
  }

  Graph graph;

 private:
  ir::Program program_ = ir::parseProgram(kLoop);
};

TEST_F(GraphVerifier, AcceptsWhatIsBuilt) { EXPECT_NO_THROW(verify(graph)); }

TEST_F(GraphVerifier, FindsAUseBeforeItsDefinition) {
  graph[find(Op::Load)].operands[0] = find(Op::Add);
  expectRefusal("not defined before");
}

TEST_F(GraphVerifier, FindsAValueThatLeavesItsLoop) {
  graph[find(Op::Store)].operands[0] = find(Op::Add);
  expectRefusal("leaves its loop");
}

TEST_F(GraphVerifier, FindsAWrongType) {
  graph[find(Op::LtU)].type = Type::B32;
  expectRefusal("wrong types");
}

TEST_F(GraphVerifier, FindsAMissingInput) {
  graph[find(Op::Phi)].operands.pop_back();
  expectRefusal("an input for each edge");
}

TEST_F(GraphVerifier, FindsALostResult) {
  graph[find(Op::Load)].results[0] = kNone;
  expectRefusal("does not list it");
}

TEST_F(GraphVerifier, FindsAnEdgeKnownAtOneEnd) {
  graph.blocks[1].predecessors.clear();
  expectRefusal("does not know it");
}

}  // namespace
}  // namespace lockstep::jit
