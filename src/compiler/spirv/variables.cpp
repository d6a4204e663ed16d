// Where each variable lives.
#include <algorithm>

#include "compiler/spirv/translation.h"
#include "support/bits.h"
#include "support/error.h"
#include "support/text.h"

namespace lockstep::compiler::spirv {
namespace {

using namespace spv;

constexpr uint64_t kLargestVariable = 1 << 20;

/// glslang copies a constant array into a variable wherever it is indexed.
class TableFinder {
 public:
  explicit TableFinder(const Translation& t) : t_(t) {}

  void see(const Instruction& in) {
    if (in.op == OpVariable && (in[0] == StorageClassFunction || in[0] == StorageClassPrivate)) {
      roots_[in.result] = in.result;
      if (in.operands.size() > 1) write(in.result, in[1]);
    } else if (in.op == OpAccessChain || in.op == OpInBoundsAccessChain) {
      if (roots_.contains(in[0])) roots_[in.result] = roots_[in[0]];
    } else if (in.op == OpStore && roots_.contains(in[0]) && roots_[in[0]] == in[0]) {
      write(in[0], in[1]);
    } else if (in.op != OpLoad) {
      for (const Id id : in.ids) others_.insert(id);
    }
  }

  std::map<Id, Id> tables() {
    for (const auto& [pointer, variable] : roots_) {
      if (others_.contains(pointer)) contents_.erase(variable);
    }
    return contents_;
  }

 private:
  void write(Id variable, Id value) {
    const auto found = t_.globals.find(value);
    const auto isNumber = [](const Scalar& leaf) { return leaf.bits && leaf.kind < Kind::Generic; };
    if (found == t_.globals.end() || !found->second.type->holdsArray ||
        !std::ranges::all_of(found->second.leaves, isNumber) ||
        contents_.try_emplace(variable, value).first->second != value)
      others_.insert(variable);
  }

  const Translation& t_;
  std::map<Id, Id> roots_, contents_;
  std::set<Id> others_;  ///< Used in some way that may write.
};

Scalar makeTable(Translation& t, const Value& contents, const std::string& name) {
  std::string bytes(contents.type->naturalBytes, '\0');
  size_t next = 0;
  for (const Run& run : t.types.runsOf(*contents.type, {})) {
    for (const Piece& piece : run) {
      const uint64_t bits = contents.leaves.at(next++).bits.value();
      for (unsigned at = 0; at < bytesOf(piece.kind); ++at)
        bytes.at(piece.offset + at) = static_cast<char>(bits >> 8 * at);
    }
  }
  const Scalar table =
      t.code.addGlobal(Kind::Global, name,
                       fmt::format("internal addrspace(1) constant [{} x i8] c{}, align 16",
                                   bytes.size(), quote(bytes)));
  return {Kind::Generic, fmt::format("addrspacecast ({} to ptr)", table.typed())};
}

Value makePrivate(Translation& t, const Instruction& variable, const Type& type) {
  const std::string name = t.module.nameOf(variable.result);
  if (t.tables.contains(variable.result)) {
    const Id contents = t.tables.at(variable.result);
    if (!t.madeTables.contains(contents))
      t.madeTables[contents] = makeTable(t, t.valueOf(contents), name);
    return {nullptr, {t.madeTables.at(contents)}};
  }
  Value slot = makeSlot(t, type, name);
  if (type.holdsArray && variable[0] == StorageClassFunction)
    t.code.call("llvm.lifetime.start", slot.leaves);
  if (variable.operands.size() > 1) {
    storeTo(t, slot, t.valueOf(variable[1]));
  } else if (!type.holdsArray) {
    // It may be anything, but LLVM would delete a branch on it.
    t.code.clear(slot.leaves[0], type.naturalBytes, type.alignment);
  }
  return slot;
}

/// Blocks with an explicit layout all lie in the same memory.
Value makeShared(Translation& t, const Instruction& variable, const Type& type) {
  const Layout layout{.isExplicit = t.module.decoration(type.id, DecorationBlock).has_value()};
  uint64_t bytes = t.types.bytesOf(type, layout);
  for (const Instruction& other : t.module.globals) {
    if (layout.isExplicit && other.op == OpVariable && other[0] == StorageClassWorkgroup)
      bytes = std::max(bytes, t.types.bytesOf(t.types[t.types[other.type].pointee], layout));
  }
  Scalar memory =
      layout.isExplicit && t.sharedBlocks
          ? *t.sharedBlocks
          : t.code.addGlobal(Kind::Shared, t.module.nameOf(variable.result),
                             fmt::format("internal addrspace(3) global [{} x i8] undef, align {}",
                                         bytes, bytes >= 16 ? 16 : type.alignment));
  if (layout.isExplicit) t.sharedBlocks = memory;
  if (variable.operands.size() > 1) t.zeroedShared.emplace_back(memory, bytes);
  return {nullptr, {std::move(memory)}, layout};
}

Value makeBuiltIn(Translation& t, const Instruction& variable, const Type& type) {
  const std::optional<uint32_t> which = t.module.decoration(variable.result, DecorationBuiltIn);
  if (!which) fail("a compute shader has no inputs but the built-in ones");
  Value value{&type, builtInValue(t, static_cast<BuiltIn>(*which))};
  if (type.kind == Kind::I64) value.leaves = t.code.regroup(value.leaves, Kind::I64);
  Value slot = makeSlot(t, type, t.module.nameOf(variable.result));
  storeTo(t, slot, value);
  return slot;
}

}  // namespace

void findTables(Translation& t) {
  TableFinder finder(t);
  for (const Instruction& global : t.module.globals) finder.see(global);
  for (const auto& [id, function] : t.module.functions) {
    for (const Block& block : function.blocks) {
      for (const Instruction& instruction : block.code) finder.see(instruction);
    }
  }
  t.tables = finder.tables();
}

Value makeSlot(Translation& t, const Type& type, std::string_view name) {
  if (type.naturalBytes > kLargestVariable)
    fail("the variable '{}' has more than {} bytes", name, kLargestVariable);
  return {nullptr, {t.code.allocate(type.naturalBytes, type.alignment, type.holdsArray, name)}};
}

Value makeVariable(Translation& t, const Instruction& variable) {
  const Type& pointer = t.types[variable.type];
  const Type& type = t.types[pointer.pointee];
  if (!type.unsupported.empty()) {
    const std::string name = t.module.nameOf(variable.result);
    fail("{} are not supported{}", type.unsupported,
         name.empty() ? "" : ", and '" + name + "' is one");
  }
  Value value = [&] {
    switch (pointer.storage) {
      case StorageClassFunction:
      case StorageClassPrivate:
        return makePrivate(t, variable, type);
      case StorageClassWorkgroup:
        return makeShared(t, variable, type);
      case StorageClassInput:
        return makeBuiltIn(t, variable, type);
      case StorageClassPushConstant:
        return bindPushConstants(t, variable);
      case StorageClassUniform:
      case StorageClassStorageBuffer:
        return bindBuffer(t, variable);
      default:
        fail("variables of storage class {} are not supported", variable[0]);
    }
  }();
  value.type = &pointer;
  describeVariable(t, variable.result, value);
  return value;
}

void zeroSharedVariables(Translation& t) {
  if (t.zeroedShared.empty()) return;
  t.code.when(t.code.compare("eq", threadInBlock(t), 0), [&] {
    for (const auto& [memory, bytes] : t.zeroedShared)
      t.code.clear(memory, bytes, bytes >= 16 ? 16 : 1);
    return Scalars();
  });
  t.code.call("lockstep_barrier");
}

}  // namespace lockstep::compiler::spirv
