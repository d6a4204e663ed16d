#include "virtual_gpu/interpreter/slow_path.h"

#include <chrono>

#include "ir/evaluate.h"
#include "support/bits.h"
#include "virtual_gpu/engine/cross_lane.h"
#include "virtual_gpu/engine/matrix/products.h"
#include "virtual_gpu/engine/units/units.h"

namespace lockstep::interpreter {
namespace {

using engine::LaneFault;
using ir::Opcode;

template <class Word>
using Lanes = std::array<Word, 64>;

class SlowOperation {
 public:
  SlowOperation(const Instruction& instruction, Frame& frame, uint64_t lanes)
      : frame_(frame),
        site_(frame.sites[instruction.site]),
        operation_(*site_.operation),
        lastRange_(frame.lastRanges[instruction.site]),
        lanes_(lanes) {}

  /// False if it faulted.
  bool run() {
    std::optional<LaneFault> fault;
    switch (operation_.opcode) {
      case Opcode::Load:
      case Opcode::Store:
      case Opcode::Atomic:
        fault = site_.access.elementBytes == 8 ? access<uint64_t>() : access<uint32_t>();
        break;
      case Opcode::Service:
        fault = serve();
        break;
      case Opcode::Unit:
        return request();
      case Opcode::Fence:
        std::atomic_thread_fence(std::memory_order_seq_cst);
        break;
      case Opcode::Clock:
        result().set(
            0,
            std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count());
        break;
      case Opcode::Permute:
      case Opcode::PermuteTo:
      case Opcode::Match:
      case Opcode::Reduce:
        crossLanes();
        break;
      case Opcode::MatrixProduct:
        site_.results[0].type == ir::Type::B64 ? multiply<uint64_t>() : multiply<uint32_t>();
        break;
      default:
        evaluate();
    }
    if (fault) reportFault(frame_, operation_, *fault);
    return !fault;
  }

 private:
  engine::Row operand(size_t index) const { return frame_.row(site_.operands[index]); }
  engine::Row result(size_t index = 0) const { return frame_.row(site_.results[index]); }

  template <class Word>
  Lanes<Word> gather(size_t index) const {
    Lanes<Word> words;
    operand(index).copyTo(words.data(), frame_.lanes);
    return words;
  }

  template <class Word>
  void scatter(const Word* words, uint64_t lanes, size_t index = 0) const {
    const engine::Row row = result(index);
    const Slot slot = site_.results[index];
    if (slot.shape == ir::Shape::PerLane && ir::bitWidth(slot.type) == 8 * sizeof(Word)) {
      auto* own = reinterpret_cast<Word*>(frame_.registers() + slot.offset);
      return forEachBit(lanes, [&](unsigned lane) { own[lane] = words[lane]; });
    }
    forEachBit(lanes, [&](unsigned lane) { row.set(lane, words[lane]); });
  }

  uint64_t resultLanes() const {
    return site_.results[0].shape == ir::Shape::PerWave ? 1 : lanes_ & lowBits(frame_.lanes);
  }

  void evaluate() const {
    const ir::PureOperation pure = ir::pureOperationOf(operation_);
    const size_t last = site_.operands.size() - 1;
    forEachBit(resultLanes(), [&](unsigned lane) {
      result().set(lane,
                   ir::evaluate(pure, frame_.nans, operand(0)[lane],
                                operand(std::min<size_t>(1, last))[lane], operand(last)[lane]));
    });
  }

  void crossLanes() const {
    Lanes<uint64_t> wide;
    Lanes<uint32_t> narrow;
    if (operation_.opcode == Opcode::Match) {
      engine::match(frame_.lanes, gather<uint64_t>(0).data(), wide.data());
      return scatter(wide.data(), resultLanes());
    }
    if (operation_.opcode == Opcode::Permute) {
      forEachBit(resultLanes(), [&](unsigned lane) {
        result().set(lane, operand(0)[operand(1)[lane] % frame_.lanes]);
      });
      return;
    }
    if (operation_.opcode == Opcode::PermuteTo) {
      engine::permuteTo(frame_.lanes, frame_.active, gather<uint32_t>(0).data(),
                        gather<uint32_t>(1).data(), narrow.data());
    } else {
      engine::reduce(*frame_.memory.program, static_cast<Opcode>(operation_.immediate),
                     gather<uint32_t>(0).data(), gather<uint64_t>(1).data(), narrow.data());
    }
    scatter(narrow.data(), resultLanes());
  }

  template <class Word>
  void multiply() const {
    const auto product = std::bit_cast<ir::MatrixProduct>(operation_.immediate);
    const unsigned width = frame_.lanes;
    alignas(64) std::array<Word, engine::kMostMatrixBytes / sizeof(Word)> rows;
    for (size_t index = 0; index < site_.operands.size(); ++index)
      operand(index).copyTo(&rows[index * width], width);
    engine::multiply(product, *frame_.memory.program, reinterpret_cast<std::byte*>(rows.data()));
    const Word* sums = &rows[registersOf(product, width).firstSum() * width];
    for (size_t index = 0; index < site_.results.size(); ++index)
      std::memcpy(frame_.registers() + site_.results[index].offset, sums + index * width,
                  width * sizeof(Word));
  }

  bool request() const {
    alignas(64) std::array<engine::UnitRow, ir::kMostUnitOperands> rows;
    for (size_t index = 0; index < site_.operands.size(); ++index)
      operand(index).copyTo(rows[index].data(), kHalf);
    if (!engine::serve({frame_.memory, site_.access, operation_.immediate, operation_.origin,
                        frame_.wave, static_cast<uint32_t>(lanes_), rows.data(),
                        site_.isWatched ? frame_.observer : nullptr}))
      return false;
    for (size_t index = 0; index < site_.results.size(); ++index)
      std::memcpy(frame_.registers() + site_.results[index].offset, &rows[index],
                  sizeof rows[index]);
    return true;
  }

  template <class Word>
  std::optional<LaneFault> access() const {
    const ir::Access& how = site_.access;
    if (lanes_ == 0 && !how.perWave) return std::nullopt;
    const unsigned width = frame_.lanes;
    Lanes<uint64_t> addresses = gather<uint64_t>(0);
    const uint64_t addressBits = lowBits(ir::bitWidth(ir::addressType(how.space)));
    for (unsigned lane = 0; lane < width; ++lane) {
      addresses[lane] = (addresses[lane] + site_.displacement) & addressBits;
    }
    const engine::WaveAccess wave{how, how.perWave ? 1 : lanes_, addresses.data(), &lastRange_};

    std::array<Word, 16 * 64> values;
    std::array<Word, 16 * 64> results;
    for (size_t index = 1; index < site_.operands.size(); ++index) {
      operand(index).copyTo(&values[(index - 1) * width], width);
    }
    const auto fault =
        operation_.opcode == Opcode::Load ? engine::load(frame_.memory, wave, results.data())
        : operation_.opcode == Opcode::Store
            ? engine::store(frame_.memory, wave, values.data())
            : engine::atomic(frame_.memory, wave, values.data(), &values[how.count * width],
                             site_.results.empty() ? nullptr : results.data());
    for (size_t index = 0; index < site_.results.size() && !fault; ++index) {
      scatter(&results[index * width], wave.lanes, index);
    }
    return fault;
  }

  std::optional<LaneFault> serve() const {
    std::vector<uint64_t> arguments(site_.operands.size() * frame_.lanes);
    for (size_t index = 0; index < site_.operands.size(); ++index) {
      operand(index).copyTo(&arguments[index * frame_.lanes], frame_.lanes);
    }
    Lanes<uint64_t> results{};
    const auto fault = engine::serve(frame_.memory, static_cast<ir::Service>(operation_.immediate),
                                     frame_.block, frame_.wave, lanes_, arguments, results.data());
    scatter(results.data(), lanes_);
    return fault;
  }

  Frame& frame_;
  const OperationDetail& site_;
  const ir::Operation& operation_;
  engine::Range& lastRange_;
  uint64_t lanes_;
};

uint64_t maskAt(Frame& frame, uint32_t offset) { return frame.row({offset, ir::Type::B64})[0]; }

engine::Event eventAt(const Instruction& instruction, Frame& frame) {
  const OperationDetail& site = frame.sites[instruction.site];
  return {*site.operation, site.tag,          frame.wave,    frame.active,
          frame.memory,    frame.registers(), site.operands, site.results};
}

}  // namespace

const Instruction* runSlowly(const Instruction* instruction, Frame* frame) {
  const uint64_t lanes = maskAt(*frame, instruction->mask);
  const bool isAtomic = frame->sites[instruction->site].operation->opcode == Opcode::Atomic;
  const uint64_t late = isAtomic ? lanes & frame->memory.launch->lateLanesIn(frame->block) : 0;
  if (!SlowOperation(*instruction, *frame, lanes & ~late).run() ||
      (late != 0 && !SlowOperation(*instruction, *frame, late).run()))
    return nullptr;
  [[clang::musttail]] return instruction[1].run(instruction + 1, frame);
}

const Instruction* accessHalfSlowly(const Instruction* instruction, Frame* frame) {
  const uint64_t lanes = frame->row({instruction->mask})[0] << instruction->b * kHalf;
  if (!SlowOperation(*instruction, *frame, lanes).run()) return nullptr;
  [[clang::musttail]] return instruction[1].run(instruction + 1, frame);
}

const Instruction* observeBefore(const Instruction* instruction, Frame* frame) {
  const uint64_t skipped = frame->observer->before(eventAt(*instruction, *frame));
  frame->permitted = frame->active & ~skipped;
  // A per-wave load has no lanes to switch off.
  const bool skipsNext = skipped != 0 && frame->sites[instruction->site].access.perWave;
  const Instruction* next = instruction + (skipsNext ? 2 : 1);
  [[clang::musttail]] return next->run(next, frame);
}

const Instruction* observeIfTraced(const Instruction* instruction, Frame* frame) {
  if ((frame->observer->tracedWaves >> frame->wave & 1) != 0) [[unlikely]] {
    [[clang::musttail]] return observeBefore(instruction, frame);
  }
  [[clang::musttail]] return instruction[1].run(instruction + 1, frame);
}

const Instruction* observeAfter(const Instruction* instruction, Frame* frame) {
  frame->observer->after(eventAt(*instruction, *frame));
  [[clang::musttail]] return instruction[1].run(instruction + 1, frame);
}

const Instruction* leaveToScheduler(const Instruction* instruction, Frame* /*frame*/) {
  return instruction;
}

void reportFault(const Frame& frame, const ir::Operation& operation, const LaneFault& fault) {
  const bool traps = operation.opcode == Opcode::Trap;
  frame.memory.launch->control->report(
      {.kind = fault.kind,
       .block = frame.block,
       .thread = frame.wave * frame.lanes + fault.lane,
       .origin = operation.origin,
       .address = fault.address,
       .access = operation.access,
       .isWrite = operation.opcode == Opcode::Store || operation.opcode == Opcode::Atomic,
       .trap = static_cast<ir::TrapReason>(traps ? operation.immediate : 0)});
}

}  // namespace lockstep::interpreter
