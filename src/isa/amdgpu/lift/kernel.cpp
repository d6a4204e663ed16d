// Lays out the blocks. Code is lifted once for each inlined call that leads to it and for each
// setting of the MODE register with which it is reached, so both are known inside a block.
#include "isa/amdgpu/lift/kernel.h"

#include <utility>
#include "isa/amdgpu/arguments.h"
#include "isa/amdgpu/decode/counting.h"
#include "isa/amdgpu/decode/facts.h"
#include "isa/amdgpu/hazards.h"
#include "isa/amdgpu/lift/call_plan.h"
#include "isa/amdgpu/lift/division_finder.h"
#include "isa/amdgpu/lift/instructions.h"
#include "isa/amdgpu/lift/polling.h"
#include "isa/amdgpu/lift/prologue.h"
#include "isa/amdgpu/source_lines.h"
#include "isa/amdgpu/waterfalls.h"
#include "support/error.h"

namespace lockstep::amdgpu {
namespace {

/// The NaNs of the manual's invalid operations.
constexpr ir::CanonicalNans kNans{0xfe00, 0xffc0, 0xffc00000, 0xfff8000000000000};

class KernelLifter {
 public:
  KernelLifter(const CodeObject& object, const KernelEntry& kernel, ir::Program& program)
      : object_(object),
        kernel_(kernel),
        program_(program),
        code_(findReachableCode(object, kernel)),
        calls_(planCalls(code_)),
        waterfalls_(findWaterfalls(code_)),
        lines_(object),
        wave_(program.functions.front(), kernel.descriptor),
        searchedAddress_(wave_.newVariable(Type::B64, ir::Shape::PerWave)) {}

  void run() {
    wave_.setOrigin(newOrigin("(start of the wave)", code_.entry));
    liftPrologue(wave_, kernel_);
    wave_.jump(blockAt(code_.entry));
    while (!pending_.empty()) {
      const Place place = pending_.extract(pending_.begin()).value();
      wave_.moveTo(blocks_.at(place));
      wave_.assumeMode(place.mode);
      frame_ = place.frame;
      liftBlock(place.address);
    }
  }

 private:
  struct Place {
    size_t frame = 0;
    uint64_t address = 0;
    KnownMode mode;

    auto operator<=>(const Place&) const = default;
  };

  /// An inlined call. Frame 0 holds all the code that is not inlined.
  struct Frame {
    size_t caller = 0;
    const Instruction* call = nullptr;
  };

  uint32_t newOrigin(std::string text, uint64_t address) {
    program_.origins.push_back({std::move(text), address, lines_.find(address)});
    return program_.origins.size() - 1;
  }

  uint32_t originOf(const Instruction& instruction) {
    const auto [slot, isNew] = origins_.try_emplace(instruction.address);
    if (isNew) {
      slot->second = newOrigin(instruction.text, instruction.address);
      const auto next = code_.instructions.find(instruction.nextAddress());
      ir::Origin& origin = program_.origins.back();
      origin.counting = countingOf(instruction);
      origin.facts =
          factsOf(instruction, next != code_.instructions.end() ? &next->second : nullptr);
      origin.counting.hazard = hazardOf(code_, instruction);
      if (instruction.format == Format::Flat &&
          std::in_range<int16_t>(instruction.fields.signedOffset()))
        origin.facts.flatOffset = static_cast<int16_t>(instruction.fields.signedOffset());
      const auto loop = std::ranges::find(waterfalls_, instruction.address, &Waterfall::repeat);
      if (loop != waterfalls_.end()) origin.facts.waterfallHead = loop->head;
    }
    return slot->second;
  }

  /// A new block, filled by `fill` on the side.
  ir::BlockId sideBlock(const std::function<void()>& fill) {
    const ir::BlockId current = wave_.currentBlock();
    const ir::BlockId block = wave_.newBlock();
    wave_.moveTo(block);
    fill();
    wave_.moveTo(current);
    return block;
  }

  ir::BlockId invalidJump() {
    return sideBlock([&] { wave_.trap(ir::TrapReason::InvalidJump); });
  }

  ir::BlockId blockAt(uint64_t address) { return blockAt(address, frame_); }

  ir::BlockId blockAt(uint64_t address, size_t frame) {
    if (!code_.instructions.contains(address)) return invalidJump();
    const auto [slot, isNew] = blocks_.try_emplace({frame, address, wave_.knownMode()});
    if (isNew) {
      slot->second = wave_.newBlock();
      pending_.insert(slot->first);
    }
    return slot->second;
  }

  ir::BlockId blockAfter(const Instruction& instruction, size_t frame) {
    if (code_.lastInstructions.contains(instruction.address)) return invalidJump();
    return blockAt(instruction.nextAddress(), frame);
  }

  void liftBlock(uint64_t address) {
    divisions_ = DivisionFinder(wave_.lanes());
    while (!wave_.isTerminated()) {
      const Instruction& instruction = code_.instructions.at(address);
      const uint32_t origin = originOf(instruction);
      wave_.beginInstruction(origin);
      try {
        lift(instruction);
      } catch (const Error& error) {
        refuse(program_.origins[origin], error.what());
      }
      address = instruction.nextAddress();
    }
  }

  /// A function that this kernel may never call must not keep it from running.
  void refuse(const ir::Origin& origin, std::string_view reason) {
    if (code_.uncertain.contains(origin.position)) {
      wave_.setOrigin(newOrigin(fmt::format("{} ; {}", origin.text, reason), origin.position));
      return wave_.trap(ir::TrapReason::IllegalInstruction);
    }
    failAt(origin.source.empty() ? SourceLocation{object_.name} : origin.source.front(),
           "cannot run `{}` (at {:#x}, in kernel '{}'): {}", origin.text, origin.position,
           kernel_.name, reason);
  }

  void lift(const Instruction& instruction) {
    switch (instruction.flow) {
      case Flow::Next:
        if (!divisions_.completesDivision(instruction) || !liftAsDivision(wave_, instruction)) {
          liftInstruction(wave_, instruction);
        }
        if (code_.labels.contains(instruction.nextAddress()) ||
            code_.lastInstructions.contains(instruction.address)) {
          wave_.jump(blockAfter(instruction, frame_));
        }
        return;
      case Flow::Branch:
      case Flow::ConditionalBranch:
        return liftBranch(instruction);
      case Flow::Call:
      case Flow::IndirectCall:
        return liftCall(instruction);
      case Flow::IndirectJump:
        return liftJump(instruction);
      case Flow::End:
        return wave_.exit();
      case Flow::Trap:
        return wave_.trap(instruction.is(Role::Trap) ? ir::TrapReason::Requested
                                                     : ir::TrapReason::IllegalInstruction);
    }
  }

  void liftBranch(const Instruction& branch) {
    if (closesLdsPollingLoop(code_, branch)) wave_.sleep();
    const ir::BlockId target = blockAt(branch.branchTarget());
    if (branch.flow == Flow::Branch) return wave_.jump(target);
    const Value condition = branchCondition(wave_, branch);
    wave_.branch(condition, target, blockAfter(branch, frame_));
  }

  void liftCall(const Instruction& call) {
    const Value target = call.flow == Flow::Call ? wave_.imageAddress(call.branchTarget())
                                                 : wave_.read(call.fields.ssrc0, Type::B64);
    wave_.write(call.fields.sdst, wave_.imageAddress(call.nextAddress()));
    if (!calls_.inlinedCalls.contains(call.address)) return jumpBySearch(target);
    wave_.set(searchedAddress_, target);
    for (const uint64_t callee : calleesOf(code_, call)) {
      frames_.push_back({frame_, &call});
      const ir::BlockId other = wave_.newBlock();
      const Value matches = wave_.eq(wave_.get(searchedAddress_), wave_.imageAddress(callee));
      wave_.branch(matches, blockAt(callee, frames_.size() - 1), other);
      wave_.moveTo(other);
    }
    wave_.trap(ir::TrapReason::InvalidJump);
  }

  void liftJump(const Instruction& jump) {
    const Value target = wave_.read(jump.fields.ssrc0, Type::B64);
    if (const auto known = code_.targets.find(jump.address); known != code_.targets.end()) {
      jumpExpecting(target, known->second, blockAt(known->second));
    } else if (frame_ != 0) {
      const auto [caller, call] = frames_[frame_];
      jumpExpecting(target, call->nextAddress(), blockAfter(*call, caller));
    } else {
      jumpBySearch(target);
    }
  }

  void jumpExpecting(Value target, uint64_t address, ir::BlockId block) {
    const Value matches = wave_.eq(target, wave_.imageAddress(address));
    wave_.branch(matches, block, invalidJump());
  }

  /// Sharing one search makes all such calls and returns a single loop, however they nest.
  void jumpBySearch(Value target) {
    wave_.set(searchedAddress_, wave_.sub(target, wave_.segmentAddress(kImageSegment)));
    const std::vector<uint64_t> targets(calls_.searchedTargets.begin(),
                                        calls_.searchedTargets.end());
    if (targets.empty()) return wave_.trap(ir::TrapReason::InvalidJump);
    const auto [slot, isNew] = searches_.try_emplace(wave_.knownMode());
    if (isNew) {
      wave_.setOrigin(newOrigin("(s_setpc_b64 or s_swappc_b64)", 0));
      slot->second = search(targets);
    }
    wave_.jump(slot->second);
  }

  ir::BlockId search(std::span<const uint64_t> targets) {
    const size_t middle = targets.size() / 2;
    const ir::BlockId first = middle == 0 ? blockAt(targets[0]) : search(targets.first(middle));
    const ir::BlockId second = middle == 0 ? invalidJump() : search(targets.subspan(middle));
    return sideBlock([&] {
      const Opcode test = middle == 0 ? Opcode::Eq : Opcode::LtU;
      wave_.branch(wave_.binary(test, wave_.get(searchedAddress_), targets[middle]), first, second);
    });
  }

  const CodeObject& object_;
  const KernelEntry& kernel_;
  ir::Program& program_;
  const ReachableCode code_;
  const CallPlan calls_;
  const std::vector<Waterfall> waterfalls_;
  SourceLines lines_;
  Wave wave_;
  ir::Variable searchedAddress_;
  DivisionFinder divisions_{wave_.lanes()};
  std::vector<Frame> frames_{1};
  size_t frame_ = 0;
  std::map<Place, ir::BlockId> blocks_;
  std::set<Place> pending_;
  std::map<KnownMode, ir::BlockId> searches_;
  std::map<uint64_t, uint32_t> origins_;
};

}  // namespace

ir::Program liftKernel(const CodeObject& object, const KernelEntry& kernel) {
  ir::Program program{
      .lanes = kernel.descriptor.lanes,
      .divergence = ir::Divergence::ByMask,
      .nans = kNans,
      .forgivingSharedMemory = true,
      .blockSizeOffsets = blockSizeOffsets(kernel),
      .functions = {{.name = kernel.name}},
  };
  KernelLifter(object, kernel, program).run();
  return program;
}

}  // namespace lockstep::amdgpu
