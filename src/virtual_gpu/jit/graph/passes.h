// The steps from a program to a graph that is ready for code generation, in their order.
#pragma once

#include "virtual_gpu/jit/graph/graph.h"

namespace lockstep::jit {

/// A copy in which large code that can only fail is replaced by hand-overs, if there is any such.
/// A hand-over is a Trap with operands: the function and block as one b64, then the values of
/// ir::variablesReadFrom() that block.
std::optional<ir::Program> cutOffFailures(const ir::Program& program);

/// The kernel with every call inlined, a preheader before each loop, and no Mark. A block that
/// cannot be reached has no edges. Declines recursion and indirect calls.
ir::Function flatten(const ir::Program& program);

/// `order` lists the blocks by their old numbers.
void reorderBlocks(ir::Function& flat, const std::vector<BlockId>& order);

/// Moves the blocks that can only fail to right after the branches that lead there.
void hoistFailures(ir::Function& flat);

/// Consecutive blocks that are entered only at the first, and hold whole loops.
struct Region {
  BlockId first = 0;
  BlockId last = 0;

  bool contains(BlockId block) const { return first <= block && block <= last; }
};

/// Makes each region run one lane at a time. Its accesses get that lane's mask as a last operand.
void serialise(ir::Function& flat, unsigned lanes, const std::vector<Region>& regions);

Graph buildGraph(const ir::Program& program, const ir::Function& flat,
                 const Specialisation& specialisation);

/// Under Divergence::ByMask: recovers the lane masks and 64-bit values that machine code spreads
/// over registers and instructions.
void recoverIdioms(Graph& graph);

/// Under Divergence::ByMask: lets each operation read past the merges that cannot matter in its
/// active lanes, and turns the others into selects.
void resolveMerges(Graph& graph);

/// Folds constants and brings integer arithmetic into the forms that the analysis knows.
void simplify(Graph& graph);

/// Generated float operations leave any NaN. This adds a fix-up wherever the bits could be seen.
void canonicaliseNans(Graph& graph);

}  // namespace lockstep::jit
