// The steps from a program to a graph that is ready for code generation, in their order.
#pragma once

#include <span>

#include "virtual_gpu/jit/graph/graph.h"

namespace lockstep::jit {

/// A copy in which large code that can only fail is replaced by hand-overs, if there is any such.
/// A hand-over is a Trap with operands: the function and block as one b64, then the values of
/// ir::variablesReadFrom() that block.
std::optional<ir::Program> cutOffFailures(const ir::Program& program);

/// By function: whether it is a *routine*, which is compiled once and really called. Those are the
/// functions that lead to recursion, or whose copies would make the kernel too large.
std::vector<bool> chooseRoutines(const ir::Program& program);

struct Flattened {
  ir::Function function;
  std::vector<BlockId> standpoints;  ///< Where each that was asked for lies, or kNone.
  /// For each variable, the function and the variable that it copies, or kNone for the function.
  std::vector<std::pair<uint32_t, uint32_t>> sources;
};

/// The kernel or a routine, with every other call inlined, a preheader before each loop, and no
/// Mark. A block that cannot be reached has no edges. An indirect call becomes a choice among
/// direct ones. A routine returns only from its last block.
Flattened flatten(const ir::Program& program, const std::vector<bool>& routines, uint32_t function,
                  std::span<const engine::Standpoint> standpoints = {});

/// Makes the kernel start at the standpoints. Its first parameters become the index of each lane's
/// standpoint, where any other number means that it has exited, and the mask of the active lanes.
void enterAtStandpoints(Flattened& flat, const ir::Program& program,
                        std::span<const engine::Standpoint> standpoints);

/// `order` lists the blocks by their old numbers.
void reorderBlocks(ir::Function& flat, const std::vector<BlockId>& order);

/// Moves the blocks that can only fail to right after the branches that lead there.
void hoistFailures(ir::Function& flat);

/// Moves the blocks that only exit out of their loops, unless lanes wait for each other.
void sinkExits(const ir::Program& program, ir::Function& flat);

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

/// Joins matrix products that share their A.
void fuseProducts(Graph& graph);

/// Generated float operations leave any NaN. This adds a fix-up wherever the bits could be seen.
void canonicaliseNans(Graph& graph);

}  // namespace lockstep::jit
