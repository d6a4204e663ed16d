// Division, square roots and library functions make NaNs and infinities from ordinary operands, and
// then select them away. So a result is passed over, and its readers are tested instead, if it only
// feeds a choice on its own source line, or the rest of a call that makes a choice. Registers are
// followed in the order of the blocks; a write that nothing has read by the next one is taken for
// the other side of a branch.
#include "tools/profile/float_results.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

namespace lockstep::profile {
namespace {

using ir::Opcode;
using ir::Operation;
using Role = ir::ResultFacts::Role;

constexpr uint32_t kNone = Listing::kNone;

bool isNarrow(uint64_t exponent) { return exponent != 0 && exponent < ir::kSingleExponent; }

bool isData(ir::Value value) {
  return value.shape == ir::Shape::PerLane && value.type != ir::Type::B1;
}

/// A write of a register, or another use of registers, such as a store.
struct Node {
  const Operation* operation = nullptr;
  ir::ResultFacts facts;
  uint32_t placedAt = kNone;
  std::vector<uint32_t> inputs;
  uint32_t alternative = kNone;  ///< Another write that its readers may see instead.
  bool paired = false;           ///< It is half of a VOPD pair, whose line may be the other half's.
  bool inDivision = false;       ///< It lies between v_div_scale and v_div_fixup.
  bool read = false;
  bool escapes = false;  ///< Something needs it besides a choice on its line.

  bool isSet() const {
    return operation->opcode == Opcode::Set || operation->opcode == Opcode::SetAllLanes;
  }
  bool isTemporary() const { return inDivision || (read && !escapes && !isNarrow(facts.exponent)); }
};

/// The latest write of a register.
struct Writer {
  uint32_t node = kNone;
  bool read = false;
};

class Finder {
 public:
  Finder(const ir::Function& function, const Listing& listing, FloatResults& results)
      : listing_(listing),
        results_(results),
        makers_(function.valueCount),
        seenBy_(function.valueCount, kNone),
        readFrom_(function.valueCount, kNone),
        writers_(function.variables.size()) {
    for (const ir::BasicBlock& block : function.blocks) {
      for (const Operation& operation : block.operations) add(operation);
    }
  }

  void run() {
    for (const Node& node : nodes_) {
      if (node.facts.role == Role::Chooses) choosingCalls_.insert(keyOf(placeOf(node)));
    }
    for (const Node& node : std::views::reverse(nodes_)) passBack(node);
    for (Node& node : nodes_) {
      if (!node.isSet() || !isData(node.operation->operands[0])) continue;
      settleFormat(node);
      const bool isNew = node.facts.role != Role::Carries;
      if (isNew && node.facts.exponent != 0 && !node.isTemporary()) test(node);
    }
  }

 private:
  void add(const Operation& operation) {
    for (const ir::Value result : operation.results) makers_[result.id] = &operation;
    if (operation.opcode == Opcode::Mark) setsSoFar_ = 0;
    if (operation.opcode == Opcode::Get) {
      Writer& writer = writers_[operation.immediate];
      readFrom_[operation.results[0].id] = writer.node;
      writer.read = true;
    }
    if (operation.operands.empty() || computes(operation)) return;

    Node node{.operation = &operation, .placedAt = listing_.indexOf(operation)};
    walkBack(operation, nodes_.size(), [&](ir::Value value) {
      for (uint32_t at = readFrom_[value.id]; at != kNone; at = nodes_[at].alternative) {
        node.inputs.push_back(at);
      }
      return true;
    });
    if (node.isSet()) noteWrite(node);
    nodes_.push_back(std::move(node));
  }

  void noteWrite(Node& node) {
    const Operation& set = *node.operation;
    if (const uint32_t index = listing_.indexOf(set); index != kNone) {
      node.facts = listing_[index].facts.results[setsSoFar_++ == 0 ? 0 : 1];
      node.paired = listing_[index].facts.paired;
    }
    if (node.paired && setsSoFar_ == 2) placePair(nodes_.back(), node);
    const bool continuesDivision =
        node.facts.role != Role::Chooses &&
        std::ranges::any_of(node.inputs, [&](uint32_t input) { return nodes_[input].inDivision; });
    node.inDivision =
        isData(set.operands[0]) && (node.facts.role == Role::Scales || continuesDivision);
    const Writer last =
        std::exchange(writers_[set.immediate], {static_cast<uint32_t>(nodes_.size())});
    if (!last.read && last.node != kNone && !nodes_[last.node].inDivision)
      node.alternative = last.node;
  }

  /// A VOPD pair has one line. A half goes by its operands' line instead if they do not have that
  /// one, and it is a choice or the other half's do.
  void placePair(Node& first, Node& second) const {
    const std::array fits{readsFromOwnLine(first), readsFromOwnLine(second)};
    for (size_t half = 0; half < 2; ++half) {
      Node& node = half == 0 ? first : second;
      if (fits[half] || (!fits[1 - half] && node.facts.role != Role::Chooses)) continue;
      if (node.inputs.empty()) continue;
      const Node& latest = nodes_[std::ranges::max(node.inputs)];
      if (placeOf(latest).line != 0) node.placedAt = latest.placedAt;
    }
  }

  bool readsFromOwnLine(const Node& node) const {
    return std::ranges::any_of(node.inputs, [&](uint32_t input) {
      return placeOf(nodes_[input]).line == placeOf(node).line;
    });
  }

  static bool computes(const Operation& operation) {
    const ir::OpcodeClass category = ir::infoOf(operation.opcode).category;
    return category == ir::OpcodeClass::Pure || category == ir::OpcodeClass::CrossLane ||
           category == ir::OpcodeClass::Matrix;
  }

  /// Visits once each value from which the operands are computed, as far as `visit` allows.
  template <class Visit>
  void walkBack(const Operation& operation, uint32_t walk, Visit visit) {
    std::vector<ir::Value> pending = operation.operands;
    while (!pending.empty()) {
      const ir::Value value = pending.back();
      pending.pop_back();
      if (std::exchange(seenBy_[value.id], walk) == walk || !visit(value)) continue;
      const Operation& maker = *makers_[value.id];
      if (!computes(maker)) continue;
      pending.insert(pending.end(), maker.operands.begin(), maker.operands.end());
    }
  }

  using PlaceKey = std::tuple<unsigned, unsigned, std::string_view>;

  static PlaceKey keyOf(const SourceLocation& place) {
    return {place.line, place.column, place.file};
  }

  const SourceLocation& placeOf(const Node& node) const {
    static const SourceLocation nowhere;
    return node.placedAt == kNone ? nowhere : listing_[node.placedAt].source;
  }

  void passBack(const Node& reader) {
    const SourceLocation& here = placeOf(reader);
    // Without lines, only the last step of a division is known to end one operation.
    const bool chooses =
        reader.facts.role == Role::Chooses && (here.line != 0 || reader.facts.exponent != 0);
    const bool hides = chooses || reader.isTemporary();
    const bool isTestedInCall = reader.facts.exponent != 0 && choosingCalls_.contains(keyOf(here));
    for (const uint32_t index : reader.inputs) {
      Node& input = nodes_[index];
      const SourceLocation& there = placeOf(input);
      const bool sameLine = here.line == 0 || there.line == 0 || (reader.paired && !chooses) ||
                            (here.line == there.line && here.file == there.file);
      const bool sameCall = here.line != 0 && here == there;
      // A division's operands are results in their own right.
      const bool hidden = sameCall ? hides || isTestedInCall
                                   : hides && sameLine && reader.facts.role != Role::Scales;
      input.read = true;
      input.escapes = input.escapes || !hidden;
    }
  }

  void settleFormat(Node& node) const {
    uint64_t& exponent = node.facts.exponent;
    const ir::Value value = node.operation->operands[0];
    if (exponent == ir::kDoubleExponent && value.type == ir::Type::B32) {
      exponent = isHighWord(value) ? ir::kDoubleExponent >> 32 : 0;
    }
    if (node.facts.role != Role::Chooses && node.facts.role != Role::Carries) return;
    for (const uint32_t index : node.inputs) {
      if (exponent == 0 && nodes_[index].isTemporary()) exponent = nodes_[index].facts.exponent;
    }
  }

  bool isHighWord(ir::Value value) const { return makers_[value.id]->opcode == Opcode::High; }

  void test(const Node& node) {
    uint64_t exponent = node.facts.exponent;
    ir::Value value = node.operation->operands[0];
    if (isNarrow(exponent)) return testConversions(node);
    if (exponent == ir::kDoubleExponent >> 32 && isHighWord(value)) {
      value = makers_[value.id]->operands[0];
      exponent = ir::kDoubleExponent;
    }
    const bool fits = (value.type == ir::Type::B64) == (exponent == ir::kDoubleExponent);
    if (fits && computes(*makers_[value.id]))
      results_[makers_[value.id]] = {exponent, node.placedAt};
  }

  /// A register holds one or two 16-bit results, each of which was rounded from a wider one.
  void testConversions(const Node& node) {
    walkBack(*node.operation, nodes_.size() + (&node - nodes_.data()), [&](ir::Value value) {
      const Operation& maker = *makers_[value.id];
      const bool rounds = maker.opcode == Opcode::Convert &&
                          (maker.to == ir::Number::F16 || maker.to == ir::Number::BF16);
      const uint64_t exponent =
          maker.to == ir::Number::F16 ? ir::kHalfExponent : ir::kBfloatExponent;
      if (rounds) results_[&maker] = {exponent, node.placedAt};
      return !rounds;
    });
  }

  const Listing& listing_;
  FloatResults& results_;
  std::vector<Node> nodes_;
  std::set<PlaceKey> choosingCalls_;
  std::vector<const Operation*> makers_;  ///< By value, as are the next two.
  std::vector<uint32_t> seenBy_;
  std::vector<uint32_t> readFrom_;  ///< For a register's value, the node that wrote it.
  std::vector<Writer> writers_;     ///< By variable.
  unsigned setsSoFar_ = 0;          ///< In the current instruction.
};

}  // namespace

FloatResults findFloatResults(const ir::Program& program, const Listing& listing) {
  FloatResults results;
  for (const ir::Function& function : program.functions) Finder(function, listing, results).run();
  return results;
}

}  // namespace lockstep::profile
