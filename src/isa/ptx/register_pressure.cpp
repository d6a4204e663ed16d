// A register is taken to be live from its first mention to its last, and through any loop that it
// enters from outside. That takes time in proportion to the text.
#include "isa/ptx/register_pressure.h"

#include <algorithm>
#include <numeric>

#include "support/bits.h"
#include "support/text.h"

namespace lockstep::ptx {
namespace {

struct Life {
  static constexpr uint32_t kNever = ~uint32_t{0};

  uint32_t first = kNever;
  uint32_t last = 0;
  uint32_t lastWrite = 0;
  bool isLoaded = false;
};

struct Loop {
  uint32_t head;
  uint32_t end;
};

bool writesFirstOperand(const Statement& statement) {
  return !statement.operands.empty() && statement.operands[0].kind != Operand::Kind::Address &&
         !isAmong(statement.name, "bar barrier nanosleep");
}

bool loadsChangingMemory(const Statement& statement) {
  return statement.name == "ld" && std::ranges::none_of(statement.modifiers, [](auto modifier) {
           return modifier.starts_with("param") || isAmong(modifier, "const nc local");
         });
}

void mention(std::vector<Life>& lives, const Statement& statement, uint32_t at,
             const Operand& operand, bool writes) {
  for (const Operand& element : operand.elements) mention(lives, statement, at, element, writes);
  if (operand.kind != Operand::Kind::Register) return;
  Life& life = lives[operand.index];
  life.first = std::min(life.first, at);
  life.last = at;
  if (!writes) return;
  life.lastWrite = at;
  life.isLoaded = loadsChangingMemory(statement);
}

/// The outermost of them, in order.
std::vector<Loop> merged(std::vector<Loop> loops) {
  std::ranges::sort(loops, {}, &Loop::head);
  std::vector<Loop> outermost;
  for (const Loop& loop : loops) {
    if (outermost.empty() || loop.head > outermost.back().end) outermost.push_back(loop);
    outermost.back().end = std::max(outermost.back().end, loop.end);
  }
  return outermost;
}

/// Sums of words over stretches of statements.
class Tally {
 public:
  explicit Tally(size_t statements) : counts_(statements + 2) {}

  void add(uint32_t from, uint32_t to, int words) {
    counts_[from] += words;
    counts_[to + 1] -= words;
  }
  std::vector<int> totals() && {
    std::partial_sum(counts_.begin(), counts_.end(), counts_.begin());
    return std::move(counts_);
  }

 private:
  std::vector<int> counts_;
};

}  // namespace

RegisterPressure registerPressureOf(const Function& function) {
  const size_t count = function.statements.size();
  std::vector<Life> lives(function.registers.size());
  std::vector<Loop> loops;
  std::vector<uint32_t> meetings;
  for (uint32_t at = 0; at < count; ++at) {
    const Statement& statement = function.statements[at];
    for (const Operand& operand : statement.operands) {
      mention(lives, statement, at, operand,
              &operand == statement.operands.data() && writesFirstOperand(statement));
      if (operand.kind == Operand::Kind::Label && function.labelTargets[operand.index] <= at)
        loops.push_back({function.labelTargets[operand.index], at});
    }
    if (isAmong(statement.name, "bar barrier")) meetings.push_back(at);
  }
  for (const Loop& loop : loops) meetings.push_back(loop.head);
  loops = merged(std::move(loops));
  const auto loopAt = [&](uint32_t at) -> const Loop* {
    const auto found = std::ranges::lower_bound(loops, at, {}, &Loop::end);
    return found != loops.end() && found->head <= at ? &*found : nullptr;
  };

  Tally all(count);
  Tally firm(count);
  for (size_t index = 0; index < lives.size(); ++index) {
    const Life& life = lives[index];
    const unsigned bits = function.registers[index].bits;
    if (life.first >= life.last || bits == 1) continue;
    const Loop* around = loopAt(life.last);
    const bool enters = around != nullptr && life.first < around->head;
    all.add(life.first + 1, enters ? around->end : life.last, divideRoundingUp(bits, 32));
    if (const Loop* carrier = loopAt(life.lastWrite); life.isLoaded) {
      firm.add(life.lastWrite + 1, std::max(life.last, life.lastWrite), bits / 32);
    } else if (carrier != nullptr && life.first < life.lastWrite) {
      firm.add(std::max(life.first + 1, carrier->head), life.lastWrite, bits / 32);
    }
  }
  const std::vector<int> firmAt = std::move(firm).totals();
  RegisterPressure pressure{.peak =
                                static_cast<uint32_t>(std::ranges::max(std::move(all).totals()))};
  for (const uint32_t at : meetings) pressure.firm = std::max<uint32_t>(pressure.firm, firmAt[at]);
  return pressure;
}

}  // namespace lockstep::ptx
