#include "engine/random_kernel.h"

#include <random>

#include "ir/builder.h"

namespace lockstep::ir {
namespace {

constexpr uint32_t kRows = 16;     ///< Of output, with a word for each thread of the grid.
constexpr uint32_t kCounters = 8;  ///< Words after the rows, for atomics.
constexpr uint32_t kLocalWords = 8;
constexpr uint32_t kSharedWords = 256;

/// Operands are made one statement at a time: the order of a call's arguments is unspecified.
class Generator {
 public:
  Generator(std::mt19937& random, RandomKernel& kernel, Function& function, bool seesWaves)
      : random_(random),
        kernel_(kernel),
        function_(function),
        b_(function, kernel.program.lanes),
        masked_(kernel.program.divergence == Divergence::ByMask),
        seesWaves_(seesWaves) {}

  void makeKernel() {
    declareVariables();
    for (uint32_t word = 0; word < kLocalWords; ++word) {
      b_.store({.space = Space::Local}, b_.b32(4 * word), std::array{word32(0)});
    }
    for (int count = 0; count < 8; ++count) chance(4) ? exchangeInRounds() : statement(3);
    for (size_t row = 0; row < words_.size(); ++row) output(row, b_.get(words_[row]));
    output(words_.size(), b_.highHalf(b_.get(wide_)));
    b_.exit();
  }

  void makeFunction() {
    function_.parameters = {b_.newVariable(Type::B32), b_.newVariable(Type::B32)};
    function_.address = kFunctionAperture;
    function_.resultTypes = {Type::B32};
    declareVariables();
    b_.set(words_[0], b_.get(function_.parameters[0]));
    statements(2);
    if (chance(2)) recurse();
    b_.returnValues(std::array{word32(2)});
  }

 private:
  uint32_t below(size_t limit) { return random_() % limit; }
  bool chance(uint32_t oneIn) { return below(oneIn) == 0; }
  template <class T>
  T oneOf(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }
  Opcode between(Opcode first, Opcode last) {
    return static_cast<Opcode>(static_cast<int>(first) +
                               below(static_cast<int>(last) - static_cast<int>(first) + 1));
  }

  bool inKernel() const { return &function_ == kernel_.program.functions.data(); }
  uint32_t blockThreads() const { return kernel_.shape.block.volume(); }
  uint32_t gridThreads() const { return blockThreads() * kernel_.shape.grid.volume(); }

  void declareVariables() {
    const auto declare = [&](Value start, Shape shape = Shape::PerLane) {
      const Variable variable = b_.newVariable(start.type, shape);
      masked_ ? b_.setAllLanes(variable, start) : b_.set(variable, start);
      return variable;
    };
    for (int count = 0; count < 5; ++count) words_.push_back(declare(leaf()));
    wide_ = declare(b_.signExtend(leaf()));
    flag_ = declare(b_.ltU(leaf(), 17));
    scalar_ = declare(b_.b32(random_()), masked_ ? Shape::PerWave : Shape::PerLane);
  }

  Value thread() {
    if (!seesWaves_) {
      const Dim3 block = kernel_.shape.block;
      const Value plane = b_.mul(b_.special(Special::ThreadZ), block.y);
      const Value row = b_.mul(b_.add(plane, b_.special(Special::ThreadY)), block.x);
      return b_.add(row, b_.special(Special::ThreadX));
    }
    return b_.add(b_.mul(b_.special(Special::Wave), b_.lanes()), b_.special(Special::Lane));
  }

  Value special(Special which) {
    const bool namesWave = which == Special::Lane || which == Special::Wave;
    return b_.special(namesWave && !seesWaves_ ? Special::ThreadX : which);
  }

  Value argument(unsigned index) {
    return b_.load({.space = Space::Argument, .elementBytes = 8, .perWave = true},
                   b_.b32(8 * index))[0];
  }

  Value leaf() {
    if (chance(3))
      return b_.b32(oneOf<uint32_t>({0, 1, 3, 32, 0x7fc00001, 0x80000000, 0x3f800000, ~0U}));
    if (chance(2))
      return special(oneOf(
          {Special::Lane, Special::Wave, Special::BlockX, Special::BlockY, Special::BlockSizeY}));
    // A masked wave can see lanes beyond the block's last thread, which have no position.
    const Value position =
        b_.special(oneOf({Special::ThreadX, Special::ThreadY, Special::ThreadZ}));
    return masked_ ? b_.select(b_.ltU(thread(), blockThreads()), position, 5) : position;
  }

  /// Zero in the inactive lanes, where a value is unspecified.
  Value shielded(Value value) {
    if (!seesWaves_) return value;
    return value.type == Type::B1 ? b_.bitAnd(value, b_.active())
                                  : b_.select(b_.active(), value, uint64_t{0});
  }

  Value maskBits(Value mask) {
    return mask.type == Type::B32 ? mask : b_.bitXor(b_.truncate(mask), b_.highHalf(mask));
  }

  /// Below `limit`, a power of two: uniform, affine, wrapping, clamped or random.
  Value index(uint32_t limit, int depth) {
    switch (below(6)) {
      case 5: {
        const Value column =
            b_.add(special(masked_ ? Special::Lane : Special::ThreadX), below(limit));
        return b_.binary(Opcode::MinU, column, limit - 1);
      }
      case 0:
        return b_.bitAnd(b_.get(scalar_), limit - 1);
      case 1:
        if (limit >= 256)
          return b_.add(special(oneOf({Special::Lane, Special::ThreadX})), below(100));
        [[fallthrough]];
      case 2:
        return b_.bitAnd(b_.add(b_.mul(thread(), oneOf({1U, 1U, 2U, 6U, ~0U})), random_()),
                         limit - 1);
      default:
        return b_.bitAnd(word32(depth - 1), limit - 1);
    }
  }

  Value loadFrom(Space space, uint64_t aperture, Value offset) {
    if (chance(3))
      return b_.load({.space = Space::Generic}, b_.add(b_.zeroExtend(offset), aperture))[0];
    return b_.load({.space = space, .alignment = 4}, offset)[0];
  }

  Value input(int depth) {
    const Access access{.elementBytes = oneOf<uint8_t>({1, 2, 4, 4, 8}),
                        .count = oneOf<uint8_t>({1, 1, 2, 4}),
                        .signExtend = chance(2)};
    const Value position = index(256, depth);
    const Value offset = b_.mul(position, chance(4) ? oneOf({1U, 3U}) : access.elementBytes);
    const Value base =
        b_.add(argument(0), chance(2) ? b_.signExtend(offset) : b_.zeroExtend(offset));
    const Value address = b_.add(base, 8 * below(4));
    const Value element = b_.load(access, address)[below(access.count)];
    return element.type == Type::B64 ? b_.highHalf(element) : element;
  }

  Value crossLane(int depth) {
    if (chance(3)) return maskBits(b_.ballot(shielded(condition(depth - 1))));
    const Value value = masked_ && seesWaves_ && chance(2) ? b_.get(words_[below(words_.size())])
                                                           : shielded(word32(depth - 1));
    switch (below(5)) {
      case 0:
        return b_.permuteTo(value, word32(depth - 1));
      case 1:
        return maskBits(b_.match(value));
      case 2:
        return b_.reduce(Opcode::MaxU, value, b_.ballot(b_.active()));
      default:
        return b_.permute(value, word32(depth - 1));
    }
  }

  Value arithmetic(Type type, int depth) {
    const Opcode opcode = chance(3)   ? between(Opcode::FAdd, Opcode::FAbs)
                          : chance(2) ? oneOf({Opcode::Add, Opcode::Sub, Opcode::Mul, Opcode::Xor})
                                      : between(Opcode::Add, Opcode::BitReverse);
    const auto operand = [&] { return type == Type::B32 ? word32(depth - 1) : word64(depth - 1); };
    const Value a = operand();
    if (infoOf(opcode).operandCount == 1) return b_.pure(opcode, {a});
    const Value b = opcode >= Opcode::Shl && opcode <= Opcode::ShrU ? word32(depth - 1) : operand();
    return opcode == Opcode::FFma ? b_.pure(opcode, {a, b, operand()}) : b_.pure(opcode, {a, b});
  }

  Value word32(int depth) {
    if (depth <= 0)
      return chance(3) ? leaf() : b_.get(chance(6) ? scalar_ : words_[below(words_.size())]);
    switch (below(12)) {
      case 0:
        return input(depth);
      case 1:
        return loadFrom(Space::Local, kLocalAperture, b_.mul(index(kLocalWords, depth), 4));
      case 2:
        return chance(2) ? b_.truncate(word64(depth - 1)) : b_.highHalf(word64(depth - 1));
      case 3:
        return b_.pure(Opcode::Select, {condition(depth - 1), word32(depth - 1), word32(0)});
      case 4:
        return seesWaves_ ? crossLane(depth) : input(depth);
      case 5: {
        const Number other = oneOf({Number::S32, Number::U32, Number::F16, Number::BF16});
        const Value value = word32(depth - 1);
        return chance(2) ? b_.convert(value, other, Number::F32)
                         : b_.convert(value, Number::F32, other);
      }
      case 6:
        return word32(0);
      default:
        return arithmetic(Type::B32, depth);
    }
  }

  Value word64(int depth) {
    if (depth > 0 && chance(2)) return arithmetic(Type::B64, depth);
    if (chance(2)) return b_.get(wide_);
    const Value low = word32(depth - 1);
    return chance(2) ? b_.signExtend(low) : b_.join(low, word32(0));
  }

  Value condition(int depth) {
    if (chance(6)) return b_.get(flag_);
    if (depth > 0 && chance(4))
      return b_.pure(between(Opcode::And, Opcode::Xor), {condition(0), condition(0)});
    if (chance(2)) return b_.ltU(b_.bitAnd(word32(depth), 7), 1 + below(6));
    const Opcode opcode =
        chance(4) ? between(Opcode::FEq, Opcode::FUnordered) : between(Opcode::Eq, Opcode::LeU);
    return b_.pure(opcode, {word32(depth), word32(0)});
  }

  void output(uint32_t row, Value value) {
    const Value block = b_.add(b_.mul(b_.special(Special::BlockY), kernel_.shape.grid.x),
                               b_.special(Special::BlockX));
    const Value own = b_.add(b_.mul(block, blockThreads()), thread());
    const Value offset = b_.zeroExtend(b_.mul(b_.add(own, row * gridThreads()), 4));
    b_.store({.alignment = 4}, b_.add(argument(1), offset), {&value, 1});
  }

  void exchangeThroughShared() {
    const auto synchronise = [&] {
      return b_.barrier(b_.b32(0), b_.b32(0), shielded(condition(1)));
    };
    const Variable place = b_.newVariable(Type::B32);
    const Value slot =
        chance(2) && blockThreads() <= kSharedWords / 2
            ? b_.add(thread(), 64)
            : b_.bitAnd(b_.mul(thread(), oneOf({1U, 1U, 3U, ~0U})), kSharedWords - 1);
    b_.set(place, b_.mul(slot, 4));
    if (chance(2)) trapNever();
    const Value value = word32(2);
    b_.store({.space = Space::Shared}, b_.get(place), {&value, 1});
    const Value votes = synchronise().votes;
    if (seesWaves_) b_.set(words_[0], votes);
    const Value seen = loadFrom(Space::Shared, kSharedAperture, b_.mul(index(kSharedWords, 1), 4));
    b_.set(words_[below(words_.size())], seen);
    synchronise();
  }

  void exchangeInRounds() {
    if (chance(2)) return exchangeThroughShared();
    const Variable round = b_.newVariable(Type::B32, masked_ ? Shape::PerWave : Shape::PerLane);
    const BlockId top = b_.newBlock();
    const BlockId after = b_.newBlock();
    b_.set(round, b_.b32(0));
    b_.jump(top);
    b_.moveTo(top);
    statement(1);
    exchangeThroughShared();
    b_.set(round, b_.add(b_.get(round), 1));
    b_.branch(b_.ltU(b_.get(round), 2), top, after);
    b_.moveTo(after);
  }

  /// As a bounds check that holds: the block ends here, so what follows uses values from afar.
  void trapNever() {
    const BlockId failed = b_.newBlock();
    const BlockId passed = b_.newBlock();
    const Value beyond = masked_ ? b_.special(Special::BlockX) : thread();
    b_.branch(b_.eq(b_.add(beyond, b_.special(Special::GridSizeX)), uint64_t{0}), failed, passed);
    b_.moveTo(failed);
    b_.trap(TrapReason::Requested);
    b_.moveTo(passed);
  }

  void statements(int depth) {
    for (uint32_t count = 1 + below(3); count > 0; --count) statement(depth);
  }

  void statement(int depth) {
    if (chance(12)) trapNever();
    const Variable target = words_[below(words_.size())];
    switch (below(depth > 0 ? 14 : 9)) {
      case 0:
        return chance(2) ? b_.set(wide_, word64(2)) : b_.set(flag_, condition(2));
      case 1:
        return output(8 + below(kRows - 8), word32(2));
      case 2: {
        const Value value = word32(1);
        return b_.store({.space = Space::Local}, b_.mul(index(kLocalWords, 1), 4), {&value, 1});
      }
      case 3: {
        const Value offset = b_.mul(b_.add(index(kCounters, 1), kRows * gridThreads()), 4);
        const Value address = b_.add(argument(1), b_.zeroExtend(offset));
        b_.atomic({.order = Order::Relaxed}, address, word32(1));
        return;
      }
      case 4: {
        const Value old = b_.get(target);
        b_.set(target, word32(1));
        return b_.set(words_[below(words_.size())], old);
      }
      case 5:
        if (!masked_) return callOrMeet(target);
        return b_.set(scalar_, seesWaves_ ? b_.permute(b_.get(target), b_.get(scalar_))
                                          : b_.mul(b_.get(scalar_), 3));
      case 9:
      case 10:
        return masked_ ? maskedIf(depth) : branchingIf(depth);
      case 11:
      case 12:
        return masked_ ? maskedLoop(depth) : branchingLoop(depth);
      case 13:
        return masked_ ? maskedIf(depth) : leaveEarly();
      default:
        return b_.set(target, word32(3));
    }
  }

  Value call(Value value, Value depth) {
    const std::array arguments{value, depth};
    const std::array results{Type::B32};
    return chance(2) ? b_.call(1, arguments, results)[0]
                     : b_.callIndirect(b_.b64(kFunctionAperture), arguments, results)[0];
  }

  void recurse() {
    const Variable depth = function_.parameters[1];
    const BlockId deeper = b_.newBlock();
    const BlockId after = b_.newBlock();
    b_.branch(b_.ne(b_.get(depth), uint64_t{0}), deeper, after);
    b_.moveTo(deeper);
    const Value value = word32(1);
    b_.set(words_[0], call(value, b_.sub(b_.get(depth), 1)));
    statements(1);
    b_.jump(after);
    b_.moveTo(after);
  }

  void callOrMeet(Variable target) {
    const Value value = word32(1);
    if (inKernel() && chance(2)) return b_.set(target, call(value, b_.bitAnd(word32(0), 3)));
    if (!seesWaves_) return walkOwnRow(target);
    const auto met = b_.meet(1, b_.ballot(b_.active()), {&value, 1});
    const Value values = b_.select(b_.laneBit(met.lanes), met.values[0], 7);
    b_.set(target, b_.permute(values, word32(0)));
  }

  /// As in a sparse product: each thread has its own start and number of trips.
  void walkOwnRow(Variable target) {
    const Variable at = b_.newVariable(Type::B32);
    const Variable end = b_.newVariable(Type::B32);
    const BlockId top = b_.newBlock();
    const BlockId update = b_.newBlock();
    const BlockId test = b_.newBlock();
    const BlockId after = b_.newBlock();
    b_.set(at, b_.bitAnd(b_.mul(thread(), thread()), 255));
    b_.set(end, chance(2) ? b_.add(b_.get(at), 3) : b_.add(b_.get(at), b_.bitAnd(thread(), 7)));
    b_.jump(top);
    b_.moveTo(top);
    const Value seen = b_.load({}, b_.add(argument(0), b_.mul(b_.zeroExtend(b_.get(at)), 4)))[0];
    b_.set(target, b_.add(b_.get(target), seen));
    b_.branch(b_.eq(b_.bitAnd(seen, 1), uint64_t{0}), update, test);
    b_.moveTo(update);
    b_.set(target, b_.mul(b_.get(target), 3));
    if (chance(2)) output(8 + below(kRows - 8), b_.get(at));
    b_.jump(test);
    b_.moveTo(test);
    b_.set(at, b_.add(b_.get(at), 1));
    b_.branch(b_.ltU(b_.get(at), b_.get(end)), top, after);
    b_.moveTo(after);
  }

  void leaveEarly() {
    const BlockId leave = b_.newBlock();
    const BlockId stay = b_.newBlock();
    b_.branch(b_.bitAnd(condition(1), b_.eq(b_.bitAnd(thread(), 3), 1)), leave, stay);
    b_.moveTo(leave);
    if (!loopExits_.empty()) {
      b_.jump(loopExits_[below(loopExits_.size())]);
    } else if (inKernel()) {
      b_.exit();
    } else {
      b_.returnValues(std::array{word32(1)});
    }
    b_.moveTo(stay);
  }

  void fill(BlockId block, int depth, BlockId next) {
    b_.moveTo(block);
    statements(depth);
    b_.jump(next);
  }

  void branchingIf(int depth) {
    const BlockId first = b_.newBlock();
    const BlockId after = b_.newBlock();
    const BlockId second = chance(2) ? b_.newBlock() : after;
    b_.branch(condition(1), first, second);
    fill(first, depth - 1, after);
    if (second != after) fill(second, depth - 1, after);
    b_.moveTo(after);
  }

  /// Sometimes entered in the middle too, which makes it irreducible.
  void branchingLoop(int depth) {
    const Variable trips = b_.newVariable(Type::B32);
    const BlockId top = b_.newBlock();
    const BlockId middle = b_.newBlock();
    const BlockId test = b_.newBlock();
    const BlockId after = b_.newBlock();
    b_.set(trips, b_.bitAnd(word32(0), 3));
    chance(3) ? b_.branch(condition(1), top, middle) : b_.jump(top);
    loopExits_.push_back(after);
    fill(top, depth - 1, middle);
    fill(middle, 0, test);
    loopExits_.pop_back();
    b_.moveTo(test);
    b_.set(trips, b_.add(b_.get(trips), 1));
    b_.branch(b_.ltU(b_.get(trips), 4), top, after);
    b_.moveTo(after);
  }

  Variable saveActive() {
    const Variable saved = b_.newVariable(b_.maskType(), Shape::PerWave);
    b_.set(saved, b_.ballot(b_.active()));
    return saved;
  }

  void branchIfAnyActive(BlockId some, BlockId none) {
    b_.branch(b_.ne(b_.ballot(b_.active()), uint64_t{0}), some, none);
  }

  void keepActiveIf(Value condition) {
    b_.setActive(b_.laneBit(b_.bitAnd(b_.ballot(condition), b_.ballot(b_.active()))));
  }

  void maskedIf(int depth) {
    const Variable saved = saveActive();
    keepActiveIf(condition(1));
    if (chance(2)) {
      statements(depth - 1);
    } else {
      const BlockId body = b_.newBlock();
      const BlockId after = b_.newBlock();
      branchIfAnyActive(body, after);
      fill(body, depth - 1, after);
      b_.moveTo(after);
    }
    b_.setActive(b_.laneBit(b_.get(saved)));
  }

  void maskedLoop(int depth) {
    const Variable saved = saveActive();
    const Variable trips = b_.newVariable(Type::B32, Shape::PerWave);
    const BlockId top = b_.newBlock();
    const BlockId after = b_.newBlock();
    b_.set(trips, b_.b32(0));
    b_.jump(top);
    b_.moveTo(top);
    statements(depth - 1);
    b_.set(trips, b_.add(b_.get(trips), 1));
    const Value limit = b_.bitAnd(word32(0), 3);
    keepActiveIf(b_.leU(b_.get(trips), limit));
    branchIfAnyActive(top, after);
    b_.moveTo(after);
    b_.setActive(b_.laneBit(b_.get(saved)));
  }

  std::mt19937& random_;
  RandomKernel& kernel_;
  Function& function_;
  Builder b_;
  bool masked_;
  bool seesWaves_;  ///< Else the JIT is free to regroup the threads.
  std::vector<Variable> words_;
  Variable wide_;
  Variable flag_;
  Variable scalar_;
  std::vector<BlockId> loopExits_;
};

}  // namespace

RandomKernel randomKernel(uint32_t seed) {
  constexpr std::array<Dim3, 8> kBlocks{
      {{128}, {16, 16}, {32, 4}, {1}, {37}, {5, 3, 7}, {8, 2, 4}, {100}}};
  std::mt19937 random(seed);
  RandomKernel kernel;
  kernel.shape = {.grid = {2, 1 + seed / 4 % 2},
                  .block = kBlocks[random() % kBlocks.size()],
                  .sharedBytes = 4 * kSharedWords,
                  .localBytes = 4 * kLocalWords};
  kernel.outputWords = kRows * kernel.shape.block.volume() * kernel.shape.grid.volume() + kCounters;

  Program& program = kernel.program;
  program.lanes = seed % 2 == 0 ? 32 : 64;
  program.divergence = seed / 2 % 2 == 0 ? Divergence::ByBranch : Divergence::ByMask;
  program.functions.resize(program.divergence == Divergence::ByBranch ? 2 : 1);
  const bool seesWaves = seed / 8 % 2 == 0;
  Generator(random, kernel, program.functions[0], seesWaves).makeKernel();
  if (program.functions.size() > 1)
    Generator(random, kernel, program.functions[1], seesWaves).makeFunction();
  return kernel;
}

}  // namespace lockstep::ir
