// Blocks are ordered by nested strongly connected components. The components of a region come in
// topological order, earlier blocks first where there is a choice. A component with a cycle is a
// loop: it gets one header and one latch, and what lies between them is ordered as a region again.
#include "ir/control_flow.h"

#include <algorithm>
#include <functional>
#include <limits>
#include <queue>
#include <span>
#include <unordered_map>
#include <unordered_set>

#include "ir/builder.h"
#include "support/error.h"

namespace lockstep::ir {
namespace {

constexpr uint32_t kNone = std::numeric_limits<uint32_t>::max();
constexpr unsigned kMaxLoopDepth = 256;

using Blocks = std::vector<BlockId>;

bool onlyExits(const BasicBlock& block) {
  return std::ranges::all_of(block.operations, [](const Operation& operation) {
    return operation.opcode == Opcode::Mark || operation.opcode == Opcode::Exit;
  });
}

/// Tarjan's algorithm with an explicit stack, since a kernel may have very many blocks.
class ComponentFinder {
 public:
  /// `edges[n]` lists the nodes that node n leads to.
  explicit ComponentFinder(const std::vector<Blocks>& edges)
      : edges_(edges),
        number_(edges.size(), kNone),
        lowest_(edges.size()),
        component_(edges.size(), kNone) {
    for (uint32_t node = 0; node < edges.size(); ++node) {
      if (number_[node] == kNone) search(node);
    }
  }

  /// For each node, the lowest node of its component.
  const std::vector<uint32_t>& components() const { return component_; }

 private:
  void search(uint32_t root) {
    std::vector<std::pair<uint32_t, size_t>> path{{root, 0}};
    while (!path.empty()) {
      const auto [node, edge] = path.back();
      if (edge == 0) {
        number_[node] = lowest_[node] = visited_++;
        open_.push_back(node);
      }
      if (edge < edges_[node].size()) {
        ++path.back().second;
        const uint32_t next = edges_[node][edge];
        if (number_[next] == kNone) {
          path.emplace_back(next, 0);
        } else if (component_[next] == kNone) {
          lowest_[node] = std::min(lowest_[node], number_[next]);
        }
        continue;
      }
      path.pop_back();
      if (lowest_[node] == number_[node]) close(node);
      if (!path.empty()) {
        lowest_[path.back().first] = std::min(lowest_[path.back().first], lowest_[node]);
      }
    }
  }

  void close(uint32_t root) {
    const auto first = std::find(open_.rbegin(), open_.rend(), root).base() - 1;
    const uint32_t name = *std::min_element(first, open_.end());
    for (auto member = first; member != open_.end(); ++member) component_[*member] = name;
    open_.erase(first, open_.end());
  }

  const std::vector<Blocks>& edges_;
  std::vector<uint32_t> number_;
  std::vector<uint32_t> lowest_;
  std::vector<uint32_t> component_;
  std::vector<uint32_t> open_;
  uint32_t visited_ = 0;
};

class Orderer {
 public:
  Orderer(const Program& program, Function& function)
      : function_(function),
        builder_(function, program.lanes),
        selectorShape_(program.divergence == Divergence::ByMask ? Shape::PerWave : Shape::PerLane) {
  }

  void run() {
    for (BasicBlock& block : function_.blocks) {
      if (block.successors.size() == 2 && block.successors[0] == block.successors[1]) {
        block.successors.pop_back();
        block.operations.back().opcode = Opcode::Jump;
        block.operations.back().operands.clear();
      }
    }
    const BlockId entry = newJump(0, 0);
    orderRegion(reachableFrom(entry), 0);
    renumber();
  }

 private:
  Blocks& successorsOf(BlockId block) { return function_.blocks[block].successors; }

  BlockId newBlock(BlockId sameOriginAs) {
    builder_.setOrigin(function_.blocks[sameOriginAs].operations.back().origin);
    builder_.moveTo(builder_.newBlock());
    return builder_.currentBlock();
  }

  BlockId newJump(BlockId target, BlockId sameOriginAs) {
    const BlockId block = newBlock(sameOriginAs);
    builder_.jump(target);
    return block;
  }

  /// Leaves out the blocks that only exit; renumber() copies those.
  Blocks reachableFrom(BlockId entry) {
    std::vector<bool> seen(function_.blocks.size());
    Blocks found{entry};
    for (size_t at = 0; at < found.size(); ++at) {
      for (const BlockId next : successorsOf(found[at])) {
        if (!seen[next] && !onlyExits(function_.blocks[next])) found.push_back(next);
        seen[next] = true;
      }
    }
    std::ranges::sort(found);
    return found;
  }

  /// The edges that stay inside `region`, between positions in it.
  std::vector<Blocks> edgesWithin(const Blocks& region) {
    std::vector<Blocks> edges(region.size());
    for (size_t at = 0; at < region.size(); ++at) {
      for (const BlockId next : successorsOf(region[at])) {
        const auto found = std::ranges::lower_bound(region, next);
        if (found != region.end() && *found == next) edges[at].push_back(found - region.begin());
      }
    }
    return edges;
  }

  /// `region` is sorted, and nothing outside it leads to a block of it that is on a cycle.
  void orderRegion(const Blocks& region, unsigned depth) {
    if (depth > kMaxLoopDepth) {
      fail("{}: loops are nested more than {} deep", function_.name, kMaxLoopDepth);
    }
    const std::vector<Blocks> edges = edgesWithin(region);
    const std::vector<uint32_t> component = ComponentFinder(edges).components();
    std::vector<Blocks> members(region.size());
    std::vector<Blocks> feeders(region.size());
    std::vector<Blocks> followers(region.size());
    std::vector<bool> cyclic(region.size());
    for (uint32_t at = 0; at < region.size(); ++at) {
      members[component[at]].push_back(region[at]);
      for (const uint32_t next : edges[at]) {
        if (component[next] == component[at]) {
          cyclic[component[at]] = true;
        } else {
          feeders[component[next]].push_back(region[at]);
          followers[component[at]].push_back(component[next]);
        }
      }
    }

    std::priority_queue<uint32_t, Blocks, std::greater<>> ready;
    std::vector<size_t> awaited(region.size());
    for (uint32_t at = 0; at < region.size(); ++at) {
      awaited[at] = feeders[at].size();
      if (component[at] == at && awaited[at] == 0) ready.push(at);
    }
    while (!ready.empty()) {
      const uint32_t next = ready.top();
      ready.pop();
      if (cyclic[next]) {
        orderLoop(std::move(members[next]), feeders[next], depth);
      } else {
        order_.push_back(region[next]);
      }
      for (const uint32_t follower : followers[next]) {
        if (--awaited[follower] == 0) ready.push(follower);
      }
    }
  }

  void orderLoop(Blocks body, const Blocks& feeders, unsigned depth) {
    Blocks entries;
    for (const BlockId feeder : feeders) {
      for (const BlockId next : successorsOf(feeder)) {
        if (std::ranges::binary_search(body, next)) entries.push_back(next);
      }
    }
    std::ranges::sort(entries);
    entries.erase(std::ranges::unique(entries).begin(), entries.end());

    const BlockId header = entries.size() == 1 ? entries[0] : dispatchTo(entries, feeders, body);
    const BlockId latch = newJump(header, body.back());
    for (const BlockId block : body) std::ranges::replace(successorsOf(block), header, latch);
    orderRegion(body, depth + 1);
    order_.push_back(latch);
  }

  /// Gives a loop with several entries one header, which goes on to the entry that a variable
  /// names.
  BlockId dispatchTo(const Blocks& entries, const Blocks& feeders, Blocks& body) {
    const Variable selector = builder_.newVariable(Type::B32, selectorShape_);
    const Blocks sources = body;
    BlockId header = entries.back();
    for (size_t at = entries.size() - 1; at-- > 0;) {
      body.push_back(newBlock(entries[at]));
      builder_.branch(builder_.eq(builder_.get(selector), entries[at]), entries[at], header);
      header = body.back();
    }
    const auto reroute = [&](const Blocks& from, Blocks& added) {
      for (const BlockId source : from) {
        for (size_t edge = 0; edge < successorsOf(source).size(); ++edge) {
          const BlockId target = successorsOf(source)[edge];
          if (!std::ranges::binary_search(entries, target)) continue;
          added.push_back(newBlock(source));
          builder_.set(selector, builder_.b32(target));
          builder_.jump(header);
          successorsOf(source)[edge] = added.back();
        }
      }
    };
    reroute(feeders, order_);
    reroute(sources, body);
    return header;
  }

  void renumber() {
    std::vector<BasicBlock>& old = function_.blocks;
    std::vector<BlockId> position(old.size(), kNone);
    for (const BlockId block : order_) position[block] = 0;
    const auto isExit = [&](BlockId block) { return position[block] == kNone; };
    BlockId count = 0;
    for (const BlockId block : order_) {
      position[block] = count;
      count += 1 + std::ranges::count_if(old[block].successors, isExit);
    }

    std::vector<BasicBlock> blocks(count);
    for (const BlockId block : order_) {
      BlockId spare = position[block];
      for (BlockId& next : (blocks[position[block]] = std::move(old[block])).successors) {
        if (isExit(next)) blocks[++spare] = old[next];
        next = isExit(next) ? spare : position[next];
      }
    }
    old = std::move(blocks);
  }

  Function& function_;
  Builder builder_;
  Shape selectorShape_;
  Blocks order_;
};

template <class Test>
bool hasOperation(std::span<const BasicBlock> blocks, Test test) {
  return std::ranges::any_of(
      blocks, [&](const BasicBlock& block) { return std::ranges::any_of(block.operations, test); });
}

class PollingFinder {
 public:
  explicit PollingFinder(const Program& program) : program_(program) {}

  bool polls(std::span<const BasicBlock> blocks) {
    std::vector<bool> called(program_.functions.size());
    std::vector<std::span<const BasicBlock>> pending{blocks};
    while (!pending.empty()) {
      const auto some = pending.back();
      pending.pop_back();
      for (const BasicBlock& block : some) {
        for (const Operation& operation : block.operations) {
          if (isPoll(operation, block)) return true;
          for (const uint32_t callee : calleesOf(program_, operation)) {
            if (!called[callee]) pending.emplace_back(program_.functions[callee].blocks);
            called[callee] = true;
          }
        }
      }
    }
    return false;
  }

 private:
  static bool isPoll(const Operation& operation, const BasicBlock& block) {
    switch (operation.opcode) {
      case Opcode::Load:
        return operation.access.order != Order::Plain && operation.access.space != Space::Local;
      case Opcode::Atomic:
        return std::any_of(&operation, &block.operations.back() + 1, [&](const Operation& user) {
          return std::ranges::count(user.operands, operation.results[0]) != 0;
        });
      case Opcode::Unit:
        return isTest(operation.access.unit);
      case Opcode::Clock:
      case Opcode::Sleep:
        return true;
      default:
        return false;
    }
  }

  const Program& program_;
};

/// Whether the loop does nothing but read the same places, or try to take the same lock.
bool repeatsItself(std::span<const BasicBlock> body) {
  std::unordered_set<uint64_t> written;
  for (const BasicBlock& block : body) {
    for (const Operation& each : block.operations) {
      if (each.opcode == Opcode::Set || each.opcode == Opcode::SetAllLanes)
        written.insert(each.immediate);
    }
  }
  for (const BasicBlock& block : body) {
    std::unordered_set<uint32_t> changing;  // Values.
    std::unordered_map<uint64_t, bool> setToChanging;
    for (const Operation& each : block.operations) {
      bool changes = std::ranges::any_of(each.operands,
                                         [&](Value value) { return changing.contains(value.id); });
      if (each.opcode == Opcode::Get) {
        const auto last = setToChanging.find(each.immediate);
        changes = last != setToChanging.end() ? last->second : written.contains(each.immediate);
      } else if (each.opcode == Opcode::Set || each.opcode == Opcode::SetAllLanes) {
        setToChanging[each.immediate] = changes;
      } else if (classOf(each) == OpcodeClass::Memory) {
        const AtomicKind kind = each.access.atomic;
        const bool locks = each.opcode == Opcode::Atomic &&
                           (kind == AtomicKind::Exchange || kind == AtomicKind::CompareExchange);
        if (changes || (each.opcode != Opcode::Load && !locks)) return false;
        changes = true;
      } else if (each.opcode == Opcode::Clock || each.opcode == Opcode::Unit ||
                 (classOf(each) == OpcodeClass::Wait && each.opcode != Opcode::Meet)) {
        return false;
      }
      for (const Value result : each.results) {
        if (changes) changing.insert(result.id);
      }
    }
  }
  return true;
}

}  // namespace

void orderBlocks(Program& program) {
  for (Function& function : program.functions) Orderer(program, function).run();
}

std::vector<Loop> findLoops(const Program& program, const Function& function) {
  std::vector<Loop> loops;
  for (BlockId latch = 0; latch < function.blocks.size(); ++latch) {
    const auto& successors = function.blocks[latch].successors;
    if (successors.empty() || successors[0] > latch) continue;
    const auto body = std::span(function.blocks).subspan(successors[0], latch - successors[0]);
    const bool isInnermost = loops.empty() || loops.back().latch < successors[0];
    const auto tests = [](const Operation& each) {
      return each.opcode == Opcode::Unit && isTest(each.access.unit);
    };
    const bool polls = PollingFinder(program).polls(body);
    loops.push_back({successors[0], latch, polls, isInnermost && hasOperation(body, tests),
                     polls && isInnermost && repeatsItself(body)});
  }
  return loops;
}

std::vector<uint32_t> calleesOf(const Program& program, const Operation& operation) {
  if (operation.opcode == Opcode::Call) return {static_cast<uint32_t>(operation.immediate)};
  std::vector<uint32_t> callees;
  if (operation.opcode != Opcode::CallIndirect) return callees;
  for (uint32_t index = 1; index < program.functions.size(); ++index) {
    const Function& callee = program.functions[index];
    if (callee.address != 0 &&
        std::ranges::equal(std::span(operation.operands).subspan(1), callee.parameters, {},
                           &Value::type, &Variable::type) &&
        std::ranges::equal(operation.results, callee.resultTypes, {}, &Value::type))
      callees.push_back(index);
  }
  return callees;
}

bool makesRequests(const Program& program, std::optional<Unit> only) {
  return std::ranges::any_of(program.functions, [&](const Function& function) {
    return hasOperation(function.blocks, [&](const Operation& each) {
      return each.opcode == Opcode::Unit && each.access.unit == only.value_or(each.access.unit);
    });
  });
}

}  // namespace lockstep::ir
