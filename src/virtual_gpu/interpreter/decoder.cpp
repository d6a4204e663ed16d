#include "virtual_gpu/interpreter/decoder.h"

#include <utility>

#include "ir/control_flow.h"
#include "virtual_gpu/interpreter/emitter.h"
#include "virtual_gpu/interpreter/frame_layout.h"
#include "virtual_gpu/interpreter/lifetimes.h"
#include "virtual_gpu/interpreter/slow_path.h"

namespace lockstep::interpreter {
namespace {

using ir::Opcode;
using ir::OpcodeClass;
using ir::Shape;
using ir::Type;
using ir::Value;

/// For Watch::yields.
constexpr uint32_t kWatchedTrips = 1 << 16;

class FunctionDecoder {
 public:
  FunctionDecoder(Code& code, FrameLayout& layout, const Handlers& handlers,
                  const ir::Function& function, engine::KernelObserver* observer)
      : code_(code),
        layout_(layout),
        handlers_(handlers),
        function_(function),
        emit_(code, handlers),
        simplified_(simplify(function, observer)),
        lifetimes_(function, simplified_),
        variables_(function.variables.size()),
        values_(function.valueCount),
        blocks_(function.blocks.size()) {}

  DecodedFunction run() {
    DecodedFunction decoded{.entry = emit_.position()};
    for (const ir::Variable variable : function_.variables) {
      if (!simplified_.isRead[variable.id]) continue;
      variables_[variable.id] = layout_.reserve(variable.type, variable.shape);
      decoded.slots.push_back(*variables_[variable.id]);
    }
    for (const ir::Loop loop : ir::findLoops(*code_.program, function_)) {
      if (!loop.polls && !simplified_.blocks[loop.latch].back().watch.yields) continue;
      blocks_[loop.header].trips = layout_.reserve(Type::B32, Shape::PerWave);
      blocks_[loop.header].tripsPerTurn = loop.polls ? loop.tripsPerTurn() : kWatchedTrips;
    }
    for (size_t index = 0; const ir::Variable parameter : function_.parameters) {
      setVariable(parameter.id, layout_.transfer(index++, parameter.type), kActiveLanes);
    }
    for (block_ = 0; block_ < blocks_.size(); ++block_) decodeBlock();
    linkJumps();
    for (const BlockPlace& place : blocks_) {
      decoded.blockStarts.push_back(place.start);
      decoded.blockRestarts.push_back(place.restart);
    }
    decoded.variables = std::move(variables_);
    return decoded;
  }

 private:
  struct ValuePlace {
    Slot slot;
    bool borrowed = false;
    const Step* source = nullptr;   ///< Makes its slot on demand, in either shape.
    std::optional<Slot> broadcast;  ///< A borrowed per-lane copy.
  };

  struct BlockPlace {
    uint32_t start = 0;
    uint32_t restart = 0;  ///< Where a loop's backward jump lands.
    uint32_t terminator = 0;
    std::optional<Slot> trips;
    uint32_t tripsPerTurn = 0;
  };

  void decodeBlock() {
    BlockPlace& place = blocks_[block_];
    place.start = emit_.position();
    if (place.trips) {
      emit_.copy(*place.trips, layout_.invariant(Opcode::Constant, 0, Type::B32, Shape::PerWave));
    }
    place.restart = emit_.position();
    for (const Step& step : simplified_.blocks[block_]) {
      for (const Value result : step.results) placeResult(step, result);
      const uint32_t watched = step.isWatched() ? newSite(step) : 0;
      // A watched per-wave load follows its event at once; observeBefore() relies on that.
      const Handler observe = step.watch.onlyTraced ? observeIfTraced : observeBefore;
      if (step.watch.before) emit_.append({.run = observe, .site = watched});
      if (!step.watch.drops) decodeStep(step);
      if (step.watch.after) emitAfter(step, watched);
      for (const Value operand : step.operands) releaseIfDone(operand);
      for (const Value result : step.results) releaseIfDone(result);
      ++position_;
    }
  }

  void emitAfter(const Step& step, uint32_t site) {
    const uint64_t exponent = step.watch.onlyUnusual;
    if (exponent == 0 || step.results[0].shape == Shape::PerWave) {
      return emit_.append({.run = observeAfter, .site = site});
    }
    for (const Value value : step.results) emitUnusualTest(slotOf(value), exponent, site);
  }

  void emitUnusualTest(Slot result, uint64_t exponent, uint32_t site) {
    const bool wide = result.type == Type::B64;
    for (unsigned half = 0; half < emit_.halves(); ++half) {
      emit_.append({.run = wide ? handlers_.observeUnusual64 : handlers_.observeUnusual32,
                    .a = offsetOfHalf(result, half),
                    .b = static_cast<uint32_t>(wide ? exponent >> 32 : exponent),
                    .mask = offsetOfHalf(kActiveLanes, half),
                    .site = site});
    }
  }

  void linkJumps() {
    for (ir::BlockId id = 0; id < blocks_.size(); ++id) {
      const auto& successors = function_.blocks[id].successors;
      if (successors.empty()) continue;
      Instruction& jump = code_.instructions[blocks_[id].terminator];
      const BlockPlace& target = blocks_[successors.front()];
      jump.b = successors.front() <= id ? target.restart : target.start;
      jump.c = blocks_[successors.back()].start;
    }
  }

  void placeResult(const Step& step, Value value) {
    ValuePlace& place = values_[value.id];
    if (step.category() == OpcodeClass::Source) {
      place.source = &step;
    } else if (const auto home = lifetimes_.home(value); home && variables_[*home]) {
      place.slot = *variables_[*home];
    } else {
      place.slot = layout_.borrow(value.type, value.shape);
      place.borrowed = true;
    }
  }

  void releaseIfDone(Value value) {
    ValuePlace& place = values_[value.id];
    if (lifetimes_.lastUse(value) != position_) return;
    if (std::exchange(place.borrowed, false)) layout_.giveBack(place.slot);
    if (const auto copy = std::exchange(place.broadcast, std::nullopt)) layout_.giveBack(*copy);
  }

  Slot slotOf(Value value) {
    const Step* source = values_[value.id].source;
    if (source == nullptr) return values_[value.id].slot;
    return layout_.invariant(source->opcode, source->immediate, value.type, value.shape);
  }

  /// The value with an element for each lane.
  Slot rowOf(Value value) {
    ValuePlace& place = values_[value.id];
    if (value.shape == Shape::PerLane || value.type == Type::B1) return slotOf(value);
    if (place.source != nullptr) {
      const Slot pooled = layout_.invariant(place.source->opcode, place.source->immediate,
                                            value.type, Shape::PerLane);
      if (pooled.shape == Shape::PerLane) return pooled;
    }
    if (!place.broadcast) {
      place.broadcast = layout_.borrow(value.type, Shape::PerLane);
      emit_.copy(*place.broadcast, slotOf(value));
    }
    return *place.broadcast;
  }

  Slot inShape(Value value, Shape shape) {
    return shape == Shape::PerLane ? rowOf(value) : slotOf(value);
  }

  /// A result that lives in a variable must leave the inactive lanes alone.
  Slot lanesToWrite(Value result) const {
    return values_[result.id].borrowed ? kEveryLane : kActiveLanes;
  }

  uint32_t newSite(const Step& step, Shape operandShape = Shape::PerWave) {
    OperationDetail site{
        .operation = step.operation,
        .access = step.operation->access,
        .displacement = step.category() == OpcodeClass::Memory ? step.immediate : 0,
        .function = static_cast<uint32_t>(&function_ - code_.program->functions.data()),
        .tag = step.watch.tag,
        .isWatched = step.watch.before,
        .callees = ir::calleesOf(*code_.program, *step.operation)};
    for (const Value operand : step.operands)
      site.operands.push_back(inShape(operand, operandShape));
    for (const Value result : step.results) site.results.push_back(slotOf(result));
    code_.sites.push_back(std::move(site));
    return code_.sites.size() - 1;
  }

  void emitSlow(const Step& step, Slot lanes) {
    emit_.append({.run = runSlowly, .mask = lanes.offset, .site = newSite(step)});
  }

  void emitScheduled(const Step& step) {
    emit_.append({.run = leaveToScheduler, .site = newSite(step)});
  }

  void setVariable(uint32_t variable, Slot value, Slot lanes) {
    if (variables_[variable]) emit_.copy(*variables_[variable], value, lanes);
  }

  void decodeStep(const Step& step) {
    switch (step.category()) {
      case OpcodeClass::Source:
        return;
      case OpcodeClass::State:
        return decodeState(step);
      case OpcodeClass::Pure:
        return decodePure(step);
      case OpcodeClass::CrossLane:
        return decodeCrossLane(step);
      case OpcodeClass::Matrix:
        return emitSlow(step, kEveryLane);
      case OpcodeClass::Memory:
        return decodeMemory(step);
      case OpcodeClass::Wait:
        return decodeWait(step);
      case OpcodeClass::Effect:
        return decodeEffect(step);
      case OpcodeClass::Terminator:
        return decodeTerminator(step);
    }
  }

  void decodeState(const Step& step) {
    switch (step.opcode) {
      case Opcode::Get:
        return emit_.copy(slotOf(step.results[0]), *variables_[step.immediate]);
      case Opcode::Active:
        return emit_.copy(slotOf(step.results[0]), kActiveLanes);
      case Opcode::SetActive:
        return emit_.copy(kActiveLanes, slotOf(step.operands[0]));
      default:
        return setVariable(step.immediate, slotOf(step.operands[0]),
                           step.opcode == Opcode::Set ? kActiveLanes : kEveryLane);
    }
  }

  void decodePure(const Step& step) {
    const Value result = step.results[0];
    const Handler handler = handlers_.pure(ir::pureOperationOf(*step.operation), result.shape);
    if (handler == nullptr) {
      return emitSlow(step, simplified_.exposed[result.id] ? kEveryLane : kActiveLanes);
    }
    std::array<Slot, 3> operands{{{}, {}, {static_cast<uint32_t>(step.operation->rounding)}}};
    for (size_t index = 0; index < step.operands.size(); ++index) {
      operands[index] = inShape(step.operands[index], result.shape);
    }
    emit_.elementwise(handler, slotOf(result), operands, lanesToWrite(result));
  }

  void decodeCrossLane(const Step& step) {
    const Slot result = slotOf(step.results[0]);
    if (step.opcode == Opcode::Ballot || step.opcode == Opcode::LaneBit) {
      // Both only move the words of a lane mask.
      const auto words = [](Slot slot) {
        const bool repeats = slot.type == Type::B1 && slot.shape == Shape::PerWave;
        return Slot{slot.offset, Type::B1, repeats ? Shape::PerWave : Shape::PerLane};
      };
      return emit_.copy(words(result), words(slotOf(step.operands[0])));
    }
    const Handler permute =
        step.opcode == Opcode::Permute ? handlers_.permute(result.type, result.shape) : nullptr;
    if (permute == nullptr) return emitSlow(step, kEveryLane);
    const std::array operands{Slot{rowOf(step.operands[0]).offset}, slotOf(step.operands[1])};
    emit_.elementwise(permute, result, operands, kEveryLane);
  }

  void decodeMemory(const Step& step) {
    const ir::Access& access = step.operation->access;
    const Slot lanes = step.watch.before ? kPermittedLanes : kActiveLanes;
    const Handler handler = step.opcode == Opcode::Load    ? handlers_.load(access)
                            : step.opcode == Opcode::Store ? handlers_.store(access)
                                                           : handlers_.atomic(access);
    if (handler == nullptr || step.watch.reordersLanes) return emitSlow(step, lanes);
    const uint32_t index = newSite(step, access.perWave ? Shape::PerWave : Shape::PerLane);
    const OperationDetail& site = code_.sites[index];
    for (unsigned half = 0; half < (access.perWave ? 1 : emit_.halves()); ++half) {
      const uint32_t result = site.results.empty() ? 0 : offsetOfHalf(site.results[0], half);
      const uint32_t value = site.operands.size() == 1 ? 0 : offsetOfHalf(site.operands[1], half);
      emit_.append({handler, result, offsetOfHalf(site.operands[0], half), half, value,
                    offsetOfHalf(lanes, half), index});
    }
  }

  void send(std::span<const Value> values) {
    for (size_t index = 0; const Value value : values) {
      emit_.copy(layout_.transfer(index++, value.type), slotOf(value), kActiveLanes);
    }
  }

  void decodeWait(const Step& step) {
    if (step.opcode == Opcode::Meet) {
      for (size_t index = 1; index < step.operands.size(); ++index) {
        emit_.copy(slotOf(step.results[index]), slotOf(step.operands[index]));
      }
      return emit_.append(
          {.run = handlers_.meet, .result = slotOf(step.results[0]).offset, .site = newSite(step)});
    }
    code_.arrivesWithoutWaiting |= step.opcode == Opcode::BarrierArrive;
    if (step.opcode != Opcode::Call && step.opcode != Opcode::CallIndirect) {
      return emitScheduled(step);
    }
    send(std::span(step.operands).subspan(step.opcode == Opcode::Call ? 0 : 1));
    emitScheduled(step);
    for (size_t index = 0; const Value result : step.results) {
      emit_.copy(slotOf(result), layout_.transfer(index++, result.type));
    }
  }

  void decodeEffect(const Step& step) {
    // One host thread runs a whole block, so a fence within the block has nothing to do.
    const bool idle =
        step.opcode == Opcode::Mark || step.opcode == Opcode::Sleep ||
        step.opcode == Opcode::CommitCopies || step.opcode == Opcode::AwaitCopies ||
        (step.opcode == Opcode::Fence && step.operation->access.scope <= ir::Scope::Block);
    if (!idle) emitSlow(step, kActiveLanes);
  }

  void decodeTerminator(const Step& step) {
    if (step.opcode == Opcode::Return) send(step.operands);
    const auto& successors = function_.blocks[block_].successors;
    if (successors.empty()) return emitScheduled(step);

    Instruction jump{.run = handlers_.jump, .site = newSite(step)};
    if (step.opcode == Opcode::Branch) {
      const Slot condition = slotOf(step.operands[0]);
      const bool perLane = condition.shape == Shape::PerLane;
      jump.run = perLane && emit_.halves() == 2 ? handlers_.branch64 : handlers_.branch32;
      jump.a = condition.offset;
      jump.mask = (perLane ? kActiveLanes : kEveryLane).offset;
    } else if (successors[0] <= block_) {
      const std::optional<Slot>& trips = blocks_[successors[0]].trips;
      jump.run = trips ? handlers_.pollingLoop : handlers_.loop;
      jump.a = trips ? trips->offset : 0;
      jump.result = blocks_[successors[0]].tripsPerTurn;
    }
    blocks_[block_].terminator = emit_.position();
    emit_.append(jump);
  }

  Code& code_;
  FrameLayout& layout_;
  const Handlers& handlers_;
  const ir::Function& function_;
  Emitter emit_;
  SimplifiedFunction simplified_;
  Lifetimes lifetimes_;
  std::vector<std::optional<Slot>> variables_;  ///< Empty for one that nothing reads.
  std::vector<ValuePlace> values_;
  std::vector<BlockPlace> blocks_;
  ir::BlockId block_ = 0;
  uint32_t position_ = 0;
};

}  // namespace

Code decode(const ir::Program& program, const Handlers& handlers,
            engine::KernelObserver* observer) {
  Code code{.program = &program};
  FrameLayout layout(code);
  for (const ir::Function& function : program.functions) {
    code.functions.push_back(FunctionDecoder(code, layout, handlers, function, observer).run());
    if (observer != nullptr)
      observer->placed(code.functions.size() - 1, code.functions.back().variables);
  }
  return code;
}

}  // namespace lockstep::interpreter
