#include "tools/debug/thread_scene.h"

#include <algorithm>
#include <cstring>
#include <ranges>

#include "support/bits.h"
#include "support/error.h"

namespace lockstep::debug {
namespace {

constexpr uint32_t kNone = DebugInfo::kNone;

/// Within one call of a function.
bool encloses(const DebugInfo& info, uint32_t outer, uint32_t scope) {
  while (scope != outer && scope < info.scopes.size() && info.scopes[scope].function.empty())
    scope = info.scopes[scope].parent;
  return scope == outer;
}

}  // namespace

std::vector<Frame> framesOf(const Threads& threads, uint32_t thread) {
  std::vector<Frame> frames;
  const std::vector<Thread::Call>& calls = threads.threads[thread].calls;
  for (size_t call = calls.size(); call-- > 0;) {
    if (calls[call].statement == kNone) {
      frames.push_back({std::nullopt, call});
      continue;
    }
    for (const Place& place :
         std::views::reverse(threads.map.statements[calls[call].statement].places))
      frames.push_back({place, call});
  }
  return frames;
}

template <class Visit>
void ThreadScene::visitVariables(Visit visit) const {
  const std::vector<Frame> frames = framesOf(threads_, thread_);
  if (frame_ >= frames.size()) return;
  const auto& [place, call] = frames[frame_];
  if (!place) return;
  const Thread& thread = threads_.threads[thread_];
  const DebugInfo& info = threads_.map.info;
  const size_t end = call + 1 < thread.calls.size() ? thread.calls[call + 1].firstVariable
                                                    : thread.variables.size();
  // The rank puts inner scopes first and globals last.
  std::vector<std::pair<uint32_t, size_t>> seen;
  seen.reserve(end - thread.calls[call].firstVariable);
  for (size_t index = thread.calls[call].firstVariable; index < end; ++index) {
    const DebugInfo::Variable& variable = info.variables[thread.variables[index].index];
    if (variable.isGlobal || encloses(info, variable.scope, place->scope))
      seen.emplace_back(variable.isGlobal ? 0 : variable.scope + 1, index);
  }
  std::ranges::sort(seen, std::greater());
  for (const auto& [rank, index] : seen) {
    const auto [which, address] = thread.variables[index];
    if (visit(info.variables[which], Value{&types()[info.variables[which].type], address})) return;
  }
}

std::vector<NamedValue> ThreadScene::variables() const {
  if (!threads_.map.hasNotes) return rawParameters();
  std::vector<NamedValue> all;
  const auto add = [&](const std::string& name, const Value& value, bool isParameter) {
    if (!name.empty() && !builtIn(name) && std::ranges::count(all, name, &NamedValue::name) == 0)
      all.push_back({name, value, isParameter});
  };
  visitVariables([&](const DebugInfo::Variable& variable, const Value& value) {
    add(variable.name, value, variable.isParameter);
    if (!variable.name.empty()) return false;
    for (const DebugType::Member& member : std::views::reverse(value.type->members))
      add(member.name, memberOf(value, member), false);
    return false;
  });
  std::ranges::reverse(all);
  return all;
}

std::vector<NamedValue> ThreadScene::rawParameters() const {
  std::vector<NamedValue> all;
  const auto start = reinterpret_cast<uint64_t>(threads_.launch.arguments.data());
  for (const auto [offset, size] : threads_.map.kernel.parameters) {
    const DebugType& type = size == 8 ? types().pointerTo(types().number(Kind::Void, 0))
                            : size == 4 || size == 2
                                ? types().number(Kind::Unsigned, size)
                                : types().arrayOf(types().number(Kind::Unsigned, 1), size);
    all.push_back({fmt::format("param{}", all.size()), {&type, start + offset}, true});
  }
  return all;
}

Value ThreadScene::word(uint64_t bits, uint64_t bytes) const {
  return makeValue(types().number(Kind::Unsigned, bytes), bits);
}

std::vector<NamedValue> ThreadScene::registers() const {
  const Site* site = threads_.siteOf(thread_);
  if (site == nullptr) return {};
  const Wave& wave = threads_.waves[thread_ / threads_.width];
  const bool masksLanes = threads_.map.program.divergence == ir::Divergence::ByMask;
  std::vector<NamedValue> all{
      {masksLanes ? "exec" : "active", word(wave.lanes, threads_.width / 8)}};
  for (unsigned index = ir::kNoQueue + 1; masksLanes && index < ir::kQueueCount; ++index) {
    const std::string name(nameOf(counterOf(static_cast<ir::Queue>(index)), wave.hasSplitCounters));
    if (std::ranges::count(all, name, &NamedValue::name) == 0) all.push_back({name, word(0)});
    Value& sum = std::ranges::find(all, name, &NamedValue::name)->value;
    sum = word(bitsOf(sum) + wave.outstanding[index]);
  }
  auto names = threads_.map.program.functions[site->function].registerNames;
  // By their letters, and then by number.
  std::ranges::sort(names, {}, [](const auto& each) {
    const std::string& name = each.second;
    const size_t digits = name.find_first_of("0123456789");
    return std::tuple(digits != std::string::npos, name.substr(0, digits), name.size(), name);
  });
  for (const auto& [variable, name] : names) {
    const std::optional<engine::Slot>& slot = threads_.map.slots[site->function][variable];
    if (!slot || name == "exec") continue;
    const uint64_t bits = engine::Row(wave.registers, *slot)[thread_ % threads_.width];
    all.push_back({name.substr(name.starts_with('%') ? 1 : 0),
                   slot->type == ir::Type::B1 ? makeValue(types().number(Kind::Bool, 1), bits)
                                              : word(bits, bitWidth(slot->type) / 8),
                   false, slot->type != ir::Type::B1 && name != "vcc"});
  }
  return all;
}

std::optional<Value> ThreadScene::builtIn(std::string_view name) const {
  const engine::Launch& launch = threads_.launch;
  const auto triple = [&](Dim3 numbers) {
    Value value{&types().triple()};
    std::memcpy(value.bytes.data(), &numbers, sizeof numbers);
    return value;
  };
  const Dim3 thread = launch.block.position(thread_);
  const Dim3 block = launch.grid.position(threads_.block.value_or(0));
  const Dim3 size = launch.block;
  if (name == "threadIdx" || name == "gl_LocalInvocationID") return triple(thread);
  if (name == "blockIdx" || name == "gl_WorkGroupID") return triple(block);
  if (name == "blockDim" || name == "gl_WorkGroupSize") return triple(size);
  if (name == "gridDim" || name == "gl_NumWorkGroups") return triple(launch.grid);
  if (name == "gl_GlobalInvocationID")
    return triple(
        {block.x * size.x + thread.x, block.y * size.y + thread.y, block.z * size.z + thread.z});
  if (name == "gl_LocalInvocationIndex") return word(thread_);
  if (name == "warpSize" || name == "gl_SubgroupSize") return word(threads_.width);
  if (name == "$lane" || name == "gl_SubgroupInvocationID") return word(thread_ % threads_.width);
  if (name == "$wave" || name == "gl_SubgroupID") return word(thread_ / threads_.width);
  if (name == "$shared")
    return makeValue(types().pointerTo(types().number(Kind::Void, 0)), ir::kSharedAperture);
  return std::nullopt;
}

std::optional<Value> ThreadScene::lookUp(std::string_view name) const {
  if (std::optional<Value> found = builtIn(name)) return found;
  std::optional<Value> found;
  visitVariables([&](const DebugInfo::Variable& variable, const Value& value) {
    if (variable.name == name) found = value;
    if (variable.name.empty()) found = findMember(value, name);
    return found.has_value();
  });
  // A member function's object, or a lambda's captures.
  if (!found && name != "this") {
    if (const std::optional<Value> self = lookUp("this"); self && self->type->kind == Kind::Pointer)
      found = findMember(elementOf(*self, 0), name);
  }
  if (found) return found;
  const bool isRegister = name.starts_with('$');
  for (const NamedValue& each : isRegister ? registers() : variables()) {
    if (each.name == name.substr(isRegister ? 1 : 0)) return each.value;
  }
  return std::nullopt;
}

void ThreadScene::read(uint64_t address, std::span<std::byte> bytes) const {
  const engine::Launch& launch = threads_.launch;
  const engine::WaveMemory* memory = threads_.waves[thread_ / threads_.width].memory;
  const uint64_t offset = address & lowBits(32);
  const uint64_t end = offset + bytes.size();
  if (address - offset == ir::kSharedAperture && end <= launch.sharedBytes) {
    std::copy_n(threads_.state.shared + offset, bytes.size(), bytes.begin());
  } else if (address - offset == ir::kLocalAperture && end <= launch.localBytes &&
             memory != nullptr) {
    for (uint32_t at = offset; std::byte& byte : bytes)
      byte = memory->local[engine::localPosition(at++, thread_ % threads_.width, threads_.width)];
  } else {
    const engine::Range range = launch.memory->find(address);
    if (!range.contains(address, bytes.size())) fail("there is no memory at {:#x}", address);
    std::copy_n(range.storageOf(address), bytes.size(), bytes.begin());
  }
}

}  // namespace lockstep::debug
