#pragma once

#include <map>
#include <set>
#include <unordered_set>

#include "ir/builder.h"
#include "isa/ptx/kernel_layout.h"
#include "isa/ptx/segments.h"
#include "support/error.h"

namespace lockstep::ptx {

constexpr unsigned kWarpSize = 32;

/// What the functions of one kernel share while they are lifted.
struct KernelContext {
  const Syntax& syntax;
  const Usage& usage;
  const Segments& segments;
  const KernelLayout& layout;
  unsigned capability;  ///< Of the GPU that is to run it, as in 90.
  ir::Program program = {};
  /// A number for each spelling of a .sync instruction; lanes meet only at the same one.
  std::map<std::string, uint64_t> meetingKinds = {};
  /// One for each spelling of an instruction that cannot be lifted.
  std::vector<Error> refusals = {};
  std::set<std::string> refusedSpellings = {};
};

struct Pointer {
  ir::Space space;
  ir::Value address;
};

/// Lifts one function: its blocks, registers, frame and parameters. instructions/ does the rest.
class FunctionLifter {
 public:
  FunctionLifter(KernelContext& context, uint32_t index);

  void lift();

  KernelContext& context() const { return context_; }
  const Function& function() const { return function_; }
  ir::Builder& builder() { return builder_; }

  ir::Variable registerVariable(uint32_t index) const { return registers_[index]; }
  /// The registers that a .ftz instruction has written since the last label. They hold no denormal,
  /// so the next one need not flush them.
  std::unordered_set<uint32_t>& flushedRegisters() { return flushedRegisters_; }
  ir::Variable carryFlag();
  /// For a statement that spans blocks. The next statement gets the same variables again.
  ir::Variable scratchVariable(ir::Type type);
  /// The first free byte of local memory, where the layout passes a stack pointer.
  ir::Variable stackTop() const { return *stackTop_; }
  ir::BlockId blockOf(const Operand& label);
  /// The address of a variable in its own space, plus the operand's offset.
  Pointer addressOf(const Operand& variable);

  /// The pieces of a call parameter that lives in variables; none if it lives in the frame.
  std::optional<std::span<const ir::Variable>> parameterPieces(uint32_t variable);
  /// Appends what `actual` holds, as the pieces that `formal` travels in.
  void readPieces(const Operand& actual, const Formal& formal, std::vector<ir::Value>& pieces);
  /// The reverse; it takes the pieces from the front of `pieces`.
  void writePieces(const Operand& actual, const Formal& formal, std::span<const ir::Value>& pieces);
  void emitReturn();

  /// Runs `body` in a block of its own, which only lanes with `condition` enter.
  template <class Body>
  void when(ir::Value condition, Body body) {
    const ir::BlockId inside = builder_.newBlock();
    const ir::BlockId after = builder_.newBlock();
    builder_.branch(condition, inside, after);
    builder_.moveTo(inside);
    body();
    if (!builder_.isTerminated()) builder_.jump(after);
    builder_.moveTo(after);
  }

  /// Runs `attempt` again and again, until it gives true.
  template <class Attempt>
  void until(Attempt attempt) {
    const ir::BlockId loop = builder_.newBlock();
    const ir::BlockId after = builder_.newBlock();
    builder_.jump(loop);
    builder_.moveTo(loop);
    builder_.branch(attempt(), after, loop);
    builder_.moveTo(after);
  }

  /// Fails at the statement being lifted.
  template <class... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) const {
    failAt(context_.syntax.locate(place_), format, std::forward<Args>(args)...);
  }

 private:
  void emitPrologue();
  void openFrame();
  void enterBlockAt(uint32_t statement);
  void liftOrRefuse(const Statement& statement);
  void liftStatement(const Statement& statement);
  uint32_t addOrigin(std::string_view text, std::optional<uint32_t> lineMark);
  ir::Value frameAddress(uint64_t offset);
  /// Where the caller has put the unsized last parameter.
  ir::Variable unsizedAddress();
  void checkFits(const Operand& actual, const Formal& formal) const;
  unsigned registerBits(const Operand& actual) const;

  KernelContext& context_;
  const Function& function_;
  const Frame& frame_;
  const KernelLayout::Placement& placement_;
  ir::Function& lifted_;
  ir::Builder builder_;
  Place place_;
  std::vector<ir::Variable> registers_;
  std::unordered_set<uint32_t> flushedRegisters_;
  std::map<uint32_t, ir::BlockId> blocks_;  ///< By the statement that starts each.
  std::unordered_map<uint32_t, std::vector<ir::Variable>> parameters_;
  std::map<ir::Type, std::vector<ir::Variable>> scratch_;
  std::map<ir::Type, size_t> scratchInUse_;
  std::optional<ir::Variable> carry_;
  std::optional<ir::Variable> unsizedAddress_;
  std::optional<ir::Variable> frameStart_;
  std::optional<ir::Variable> stackTop_;
};

}  // namespace lockstep::ptx
