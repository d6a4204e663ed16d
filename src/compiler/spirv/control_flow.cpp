// Blocks, branches and calls. What crosses an edge goes through a slot on the stack.
#include <algorithm>
#include <utility>

#include "compiler/spirv/flow_graph.h"
#include "compiler/spirv/translation.h"
#include "support/error.h"

namespace lockstep::compiler::spirv {
namespace {

using namespace spv;

constexpr unsigned kDeepestCall = 200;

/// The graph of each function, made when it is first called.
class Graphs {
 public:
  explicit Graphs(Translation& t) : t_(t) {}

  const std::vector<FlowNode>& of(Id function) {
    if (graphs_.contains(function)) return graphs_.at(function);
    if (++depth_ > kDeepestCall) fail("calls are nested more than {} deep", kDeepestCall);
    std::vector<FlowNode> nodes = analyseFlow(t_.module.functions.at(function),
                                              [&](const Instruction& in) { return usesLanes(in); });
    --depth_;
    return graphs_[function] = std::move(nodes);
  }

 private:
  bool usesLanes(const Instruction& in) {
    if (in.op == OpFunctionCall) return of(in[0]).at(0).needsLanesAtEntry;
    if (in.op == OpControlBarrier) return t_.number(in[0]) == ScopeSubgroup;
    return (in.op >= OpGroupNonUniformElect && in.op <= OpGroupNonUniformQuadSwap) ||
           (in.op >= OpSubgroupBallotKHR && in.op <= OpSubgroupReadInvocationKHR) ||
           in.op == OpCooperativeMatrixMulAddNV;
  }

  Translation& t_;
  std::map<Id, std::vector<FlowNode>> graphs_;
  unsigned depth_ = 0;
};

/// One inlined call.
class Call {
 public:
  Call(Translation& t, Graphs& graphs, Id function, unsigned depth)
      : t_(t),
        code_(t.code),
        graphs_(graphs),
        id_(function),
        function_(t.module.functions.at(function)),
        nodes_(graphs.of(function)),
        depth_(depth),
        end_(code_.newLabel()) {
    if (depth > kDeepestCall) fail("calls are nested more than {} deep", kDeepestCall);
    for (const FlowNode& node : nodes_) {
      const std::string entry = code_.newLabel();
      places_.push_back({entry, node.isLoop ? code_.newLabel() : entry});
    }
  }

  Scalars run(std::span<const Id> arguments, const Type* result) {
    for (size_t index = 0; index < arguments.size(); ++index)
      values_[function_.parameters.at(index)] = t_.valueOf(arguments[index]);
    const bool hasFrame = t_.request.forDebugger && depth_ != 0;
    if (hasFrame) {
      const std::string name = t_.module.nameOf(id_);
      code_.enterFunction(name.substr(0, name.find('(')),
                          t_.module.locate(t_.module.firstLineOf(id_)));
      for (unsigned number = 0; const Id parameter : function_.parameters)
        describeVariable(t_, parameter, values_[parameter], ++number);
    }
    auto* const callers = std::exchange(t_.locals, &values_);
    const Scalar lanes = t_.lanes;
    if (result != nullptr && result->leaves != 0) result_ = makeSlot(t_, *result, "result");
    if (nodes_[0].needsLanesAtEntry) {
      lanesSlot_ = code_.allocate(8, 8, /*isArray=*/false, "lanes");
      code_.store(lanes, lanesSlot_);
    }
    code_.jump(places_[0].entry);
    for (size_t index = 0; index < nodes_.size(); ++index) translateBlock(index);
    code_.startBlock(end_);
    for (const Scalar& array : arrays_) code_.call("llvm.lifetime.end", {array});
    if (hasFrame) code_.leaveFunction();
    t_.locals = callers;
    t_.lanes = lanes;
    return result_.leaves.empty() ? Scalars() : loadFrom(t_, result_, *result);
  }

 private:
  struct Place {
    std::string entry;
    std::string again;  ///< For a loop's back edge.
    Scalar lanesAtEntry = {}, lanes = {};
    uint32_t control = 0;  ///< Of a loop.
  };

  void enter(size_t index) {
    const FlowNode& node = nodes_[index];
    Place& place = places_[index];
    code_.startBlock(place.entry);
    if (node.needsLanesAtEntry && node.header) {
      const Place& header = places_[*node.header];
      Scalar lanes =
          nodes_[*node.header].isLoop && !node.continues ? header.lanesAtEntry : header.lanes;
      if (!node.isReachedByAll)
        lanes = code_.binary("and", lanes, code_.call(Kind::I64, "lockstep_wave_active"));
      code_.store(lanes, lanesSlot_);
    }
    if (node.isLoop) {
      if (node.needsLanesAtEntry) place.lanesAtEntry = code_.load(Kind::I64, lanesSlot_);
      code_.jump(place.again);
      code_.startBlock(place.again);
    }
    if (node.needsLanes) t_.lanes = place.lanes = code_.load(Kind::I64, lanesSlot_);
  }

  void translateBlock(size_t index) {
    const std::vector<Instruction>& code = nodes_[index].block->code;
    code_.setPlace(t_.module.locate(code.front().line));
    enter(index);
    Line line = code.front().line;
    for (const Instruction& in : code) {
      t_.current = &in;
      if (std::exchange(line, in.line) != in.line) code_.setPlace(t_.module.locate(in.line));
      if (&in == &code.back()) {
        leave(index, in);
      } else if (in.op == OpPhi) {
        t_.define(loadFrom(t_, slotOf(in), t_.resultType()));
      } else if (in.op == OpVariable) {
        declare(in);
      } else if (in.op == OpFunctionCall) {
        Scalars result = Call(t_, graphs_, in[0], depth_ + 1).run(in.from(1), &t_.resultType());
        t_.current = &in;
        code_.setPlace(t_.module.locate(in.line));
        t_.define(std::move(result));
      } else if (in.op == OpLoopMerge) {
        places_[index].control = in[2];
      } else if (in.op != OpSelectionMerge) {
        translate(t_, in);
      }
    }
  }

  void declare(const Instruction& variable) {
    const Value& made = values_[variable.result] = makeVariable(t_, variable);
    if (t_.types[made.type->pointee].holdsArray && !t_.tables.contains(variable.result))
      arrays_.push_back(made.leaves.at(0));
  }

  const Value& slotOf(const Instruction& phi) {
    if (!slots_.contains(phi.result)) slots_[phi.result] = makeSlot(t_, t_.types[phi.type], "phi");
    return slots_.at(phi.result);
  }

  void feedPhis(const FlowNode& node) {
    for (const size_t next : std::set(node.successors.begin(), node.successors.end())) {
      for (const Instruction& phi : nodes_[next].block->code) {
        if (phi.op != OpPhi) break;
        for (size_t at = 0; at + 1 < phi.operands.size(); at += 2) {
          if (phi[at + 1] == node.block->label) storeTo(t_, slotOf(phi), t_.valueOf(phi[at]));
        }
      }
    }
  }

  /// `conditions` has one for each of the successors.
  void splitLanes(size_t index, const std::function<Scalars()>& conditions) {
    const std::vector<size_t>& successors = nodes_[index].successors;
    const auto needs = [&](size_t to) { return edgeNeedsLanes(nodes_, index, to); };
    if (std::ranges::none_of(successors, needs)) return;
    const Scalars all = conditions();
    std::map<size_t, Scalar> taken;
    for (size_t at = 0; at < successors.size(); ++at) {
      const auto [entry, isNew] = taken.try_emplace(successors[at], all.at(at));
      if (!isNew) entry->second = code_.binary("or", entry->second, all[at]);
    }
    Scalar own = t_.lanes;
    std::vector<std::pair<Scalar, Scalar>> choices;
    for (const auto& [to, condition] : taken) {
      if (to == taken.rbegin()->first) break;
      const Scalar lanes = ballot(t_, condition);
      own = code_.binary("xor", own, lanes);
      choices.emplace_back(condition, lanes);
    }
    for (const auto& [condition, lanes] : choices) own = code_.select(condition, lanes, own);
    code_.store(own, lanesSlot_);
  }

  void switchOn(size_t index, const Instruction& in) {
    const Scalar selector = t_.scalar(0);
    const size_t words = selector.kind == Kind::I64 ? 2 : 1;
    Scalars values;
    for (size_t at = 2; at < in.operands.size(); at += words + 1)
      values.push_back(
          constant(selector.kind, in[at] | (words == 2 ? uint64_t{in[at + 1]} << 32 : 0)));
    splitLanes(index, [&] {
      Scalars conditions{constant(Kind::Bool, 1)};
      for (const Scalar& value : values) {
        conditions.push_back(code_.compare("eq", selector, value));
        conditions[0] =
            code_.binary("and", conditions[0], code_.binary("xor", conditions.back(), 1));
      }
      return conditions;
    });
    std::string cases;
    for (size_t at = 0; at < values.size(); ++at)
      cases += fmt::format(" {}, label %{}", values[at].typed(), target(index, at + 1));
    code_.emit(
        fmt::format("switch {}, label %{} [{} ]", selector.typed(), target(index, 0), cases));
  }

  const std::string& target(size_t index, size_t which) const {
    const size_t to = nodes_[index].successors.at(which);
    return to <= index ? places_[to].again : places_[to].entry;
  }

  /// What a back edge says about unrolling.
  std::string hintOn(size_t index) {
    for (const size_t to : nodes_[index].successors) {
      const uint32_t control = to <= index ? places_[to].control : 0;
      if ((control & (LoopControlUnrollMask | LoopControlDontUnrollMask)) != 0)
        return code_.loopHint((control & LoopControlUnrollMask) != 0 ? "enable" : "disable");
    }
    return "";
  }

  void leave(size_t index, const Instruction& in) {
    feedPhis(nodes_[index]);
    switch (in.op) {
      case OpBranch:
        return code_.jump(target(index, 0) + hintOn(index));
      case OpBranchConditional:
        splitLanes(index,
                   [&] { return Scalars{t_.scalar(0), code_.binary("xor", t_.scalar(0), 1)}; });
        return code_.branch(t_.scalar(0), target(index, 0), target(index, 1) + hintOn(index));
      case OpSwitch:
        return switchOn(index, in);
      case OpReturnValue:
        if (!result_.leaves.empty()) storeTo(t_, result_, t_.operand(0));
        [[fallthrough]];
      case OpReturn:
      case OpUnreachable:
        return code_.jump(end_);
      default:
        fail("{} is not supported", nameOf(in.op));
    }
  }

  Translation& t_;
  Builder& code_;
  Graphs& graphs_;
  const Id id_;
  const Function& function_;
  const std::vector<FlowNode>& nodes_;
  const unsigned depth_;
  const std::string end_;
  std::vector<Place> places_;
  std::unordered_map<Id, Value> values_, slots_;
  Scalars arrays_;
  Value result_;
  Scalar lanesSlot_;
};

}  // namespace

void translateEntryPoint(Translation& t, Id function) {
  Graphs graphs(t);
  t.lanes = lanesAtStart(t);
  Call(t, graphs, function, 0).run({}, nullptr);
}

}  // namespace lockstep::compiler::spirv
