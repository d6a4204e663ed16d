// The kernel's parameters: see ShaderInterface.
#include <algorithm>

#include "compiler/spirv/translation.h"
#include "support/bits.h"
#include "support/error.h"

namespace lockstep::compiler::spirv {
namespace {

using namespace spv;

constexpr Layout kExplicit{.isExplicit = true};
constexpr uint64_t kMostPushBytes = 2048;

/// The last word of an RDNA3 buffer's descriptor: 32-bit data in the order XYZW, whose offset is
/// tested against the size in bytes.
constexpr uint32_t kRawBuffer = 0xfac | 22 << 12 | 3 << 28;

std::pair<unsigned, unsigned> placeOf(const Module& module, Id variable) {
  return {module.decoration(variable, DecorationDescriptorSet).value_or(0),
          module.decoration(variable, DecorationBinding).value_or(0)};
}

const Type& contentsOf(const Translation& t, const Instruction& variable) {
  return t.types[t.types[variable.type].pointee];
}

/// GLSL's blocks mostly have no name of their own.
std::string nameOfBuffer(const Translation& t, const Instruction& variable) {
  const Type& type = contentsOf(t, variable);
  const std::string own = t.module.nameOf(variable.result);
  return !own.empty() ? own : t.module.nameOf(type.isArray() ? type.child(0).id : type.id);
}

Scalar baseOf(Translation& t, const Scalar& address, const Scalar& range) {
  Builder& code = t.code;
  if (!t.request.isAmd) return address;
  Scalars words = code.regroup({code.cast("ptrtoint", address, Kind::I64)}, Kind::I32);
  words[1] = code.binary("and", words[1], UINT16_MAX);
  words.insert(words.end(), {range, word(kRawBuffer)});
  std::string all = "poison";
  for (size_t at = 0; at < words.size(); ++at)
    all = code.value(Kind::I32, fmt::format("insertelement <4 x i32> {}, {}, i32 {}", all,
                                            words[at].typed(), at))
              .text;
  all = code.value(Kind::I32, fmt::format("bitcast <4 x i32> {} to i128", all)).text;
  all = code.value(Kind::I32, fmt::format("inttoptr i128 {} to ptr addrspace(8)", all)).text;
  return code.value(Kind::Buffer,
                    fmt::format("addrspacecast ptr addrspace(8) {} to ptr addrspace(7)", all));
}

}  // namespace

void declareParameters(Translation& t) {
  std::map<std::pair<unsigned, unsigned>, ShaderBinding> bindings;
  ShaderInterface& interface = t.interface;
  for (const Instruction& variable : t.module.globals) {
    if (variable.op != OpVariable) continue;
    const Type& type = contentsOf(t, variable);
    if (variable[0] == StorageClassPushConstant)
      interface.pushBytes =
          std::max<uint64_t>(interface.pushBytes, t.types.bytesOf(type, kExplicit));
    if (!isBuffer(t.types[variable.type].storage)) continue;
    const auto [set, number] = placeOf(t.module, variable.result);
    ShaderBinding& binding =
        bindings.try_emplace({set, number}, ShaderBinding{set, number, nameOfBuffer(t, variable)})
            .first->second;
    binding.isArray |= type.isArray();
    if (type.isArray())
      binding.count =
          binding.count == 0 || type.count == 0 ? 0 : std::max(binding.count, type.count);
  }
  if (interface.pushBytes > kMostPushBytes)
    fail("there are {} bytes of push constants, and the limit is {}", interface.pushBytes,
         kMostPushBytes);
  for (auto& [place, binding] : bindings) {
    const size_t index = interface.bindings.size();
    t.parameters.push_back(
        fmt::format("ptr addrspace(1) align 16 %buffer{0}, i32 %range{0}", index));
    interface.bindings.push_back(std::move(binding));
  }
  for (size_t index = 0; index * 4 < interface.pushBytes; ++index)
    t.parameters.push_back(fmt::format("i32 %push{}", index));
  if (t.request.options.hasBaseGroup)
    t.parameters.emplace_back("i32 %base0, i32 %base1, i32 %base2");
}

Scalar describeBuffer(Translation& t, Id variable, const std::string& member) {
  if (!t.makesNotes) return constant(Kind::Global, 0);
  const auto [set, binding] = placeOf(t.module, variable);
  std::string name = t.module.nameOf(variable);
  name += (name.empty() || member.empty() ? "" : ".") + member;
  return t.code.addString(fmt::format("{}at set {}, binding {}",
                                      name.empty() ? "" : "of '" + name + "' ", set, binding));
}

void chooseDescriptor(Translation& t, Value& table, const Scalar& index) {
  Builder& code = t.code;
  Scalar chosen = code.resize(index, Kind::I32);
  // Without nonuniformEXT, the lanes promise to agree. Otherwise llc writes a waterfall loop.
  if (t.request.isAmd && !chosen.bits &&
      !t.module.capabilities.contains(CapabilityShaderNonUniform))
    chosen = code.intrinsic("amdgcn.readfirstlane", {chosen});
  // An index that is too great gives an empty buffer.
  const Scalar exists = code.compare("ult", chosen, table.leaves.at(kRange));
  const Scalar bytes =
      code.binary("mul", code.resize(code.select(exists, chosen, word(0)), Kind::I64),
                  sizeof(ShaderDescriptor));
  const Scalar entry = code.offset(table.leaves[kBase], bytes);
  const Scalar address = code.load(Kind::Global, entry, sizeof(ShaderDescriptor));
  const Scalar range =
      code.load(Kind::I32, code.offset(entry, wide(offsetof(ShaderDescriptor, range))));
  table.leaves[kRange] = code.select(exists, range, word(0));
  table.leaves[kBase] = baseOf(t, address, table.leaves[kRange]);
  table.isTable = false;
}

Value bindBuffer(Translation& t, const Instruction& variable) {
  std::vector<ShaderBinding>& bindings = t.interface.bindings;
  const auto binding = std::ranges::find(
      bindings, placeOf(t.module, variable.result),
      [](const ShaderBinding& each) { return std::pair(each.set, each.binding); });
  const size_t index = binding - bindings.begin();
  bindings.at(index).isUsed = true;
  Value buffer{.leaves = {{Kind::Global, fmt::format("%buffer{}", index)},
                          {Kind::I32, fmt::format("%range{}", index)},
                          wide(0),
                          describeBuffer(t, variable.result, "")},
               .layout = kExplicit,
               .isTable = binding->isArray,
               .variable = variable.result};
  buffer.layout.isVolatile = t.module.decoration(variable.result, DecorationCoherent) ||
                             t.module.decoration(variable.result, DecorationVolatile);
  if (!binding->isArray) {
    buffer.leaves[kBase] = baseOf(t, buffer.leaves[kBase], buffer.leaves[kRange]);
  } else if (!contentsOf(t, variable).isArray()) {
    chooseDescriptor(t, buffer, word(0));
  }
  return buffer;
}

std::optional<Scalar> addressOfBuffer(const Translation& t, Id variable) {
  const std::vector<ShaderBinding>& bindings = t.interface.bindings;
  for (size_t index = 0; index < bindings.size(); ++index) {
    const ShaderBinding& each = bindings[index];
    if (std::pair(each.set, each.binding) == placeOf(t.module, variable) && !each.isArray)
      return Scalar{Kind::Global, fmt::format("%buffer{}", index)};
  }
  return std::nullopt;
}

Value bindPushConstants(Translation& t, const Instruction& variable) {
  const uint64_t bytes = alignUp(t.interface.pushBytes, 4);
  const Scalar copy = t.code.allocate(bytes, 8, /*isArray=*/false, nameOfBuffer(t, variable));
  for (uint64_t at = 0; at < bytes; at += 4)
    t.code.store({Kind::I32, fmt::format("%push{}", at / 4)}, t.code.offset(copy, wide(at)));
  return {nullptr, {copy}, kExplicit};
}

}  // namespace lockstep::compiler::spirv
