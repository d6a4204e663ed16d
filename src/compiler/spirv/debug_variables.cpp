// The names and types of a shader's variables, as LLVM's metadata.
#include <fmt/core.h>

#include "compiler/spirv/translation.h"
#include "support/text.h"

namespace lockstep::compiler::spirv {
namespace {

using namespace spv;

std::string describeNumber(Translation& t, const Type& type) {
  const unsigned bits = 8 * bytesOf(type.kind);
  const char* name = type.kind == Kind::Bool ? "bool"
                     : isFloat(type.kind)    ? "float"
                     : type.isSigned         ? "int"
                                             : "uint";
  const char* encoding = type.kind == Kind::Bool ? "boolean"
                         : isFloat(type.kind)    ? "float"
                         : type.isSigned         ? "signed"
                                                 : "unsigned";
  return t.code.addMetadata(
      fmt::format(R"(!DIBasicType(name: "{}{}", size: {}, encoding: DW_ATE_{}))", name,
                  bits == 32 ? "" : fmt::format("{}_t", bits), bits, encoding));
}

std::string member(Translation& t, const std::string& name, const std::string& type,
                   uint64_t offset) {
  return t.code.addMetadata(
      fmt::format("!DIDerivedType(tag: DW_TAG_member, name: {}, baseType: {}, offset: {})",
                  quote(name), type, 8 * offset));
}

/// `bytes` may exceed what the type needs, for an array's stride.
std::string structure(Translation& t, const std::string& name, uint64_t bytes,
                      const std::vector<std::string>& members) {
  return t.code.addMetadata(fmt::format(
      "!DICompositeType(tag: DW_TAG_structure_type, name: {}, size: {}, elements: !{{{}}})",
      quote(name), 8 * bytes, join(members, ", ")));
}

std::string describeType(Translation& t, const Type& type, const Layout& layout,
                         uint64_t stride = 0) {
  std::vector<std::string> members;
  const auto sized = [&] {
    return stride != 0                                    ? stride
           : type.op == OpTypeStruct && layout.isExplicit ? t.types.bytesOf(type, layout)
                                                          : type.naturalBytes;
  };
  if (type.op == OpTypeStruct) {
    for (uint32_t index = 0; index < type.members.size(); ++index) {
      Layout own = layout;
      const uint64_t offset = t.types.enterMember(type, index, own);
      members.push_back(member(t, t.module.nameOf(type.id, index),
                               describeType(t, *type.members[index].type, own), offset));
    }
    return structure(t, t.module.nameOf(type.id), sized(), members);
  }
  if (type.op == OpTypeVector) {
    for (uint32_t index = 0; index < std::min(type.count, 4U); ++index)
      members.push_back(member(t, std::string(1, "xyzw"[index]), describeNumber(t, type),
                               index * t.types.strideOf(type, layout)));
    const char* prefix = type.kind == Kind::Bool  ? "b"
                         : type.kind == Kind::F64 ? "d"
                         : isFloat(type.kind)     ? ""
                         : type.isSigned          ? "i"
                                                  : "u";
    return structure(t, fmt::format("{}vec{}", prefix, type.count), sized(), members);
  }
  if (type.isArray() || type.op == OpTypeMatrix) {
    const uint64_t step = t.types.strideOf(type, layout);
    return t.code.addMetadata(fmt::format(
        "!DICompositeType(tag: DW_TAG_array_type, baseType: {}, size: {}, elements: "
        "!{{!DISubrange(count: {})}})",
        describeType(t, type.child(0), layout, step), 8 * step * type.count, type.count));
  }
  if (type.op != OpTypeInt && type.op != OpTypeFloat && type.op != OpTypeBool)
    return structure(t, "opaque", sized(), {});
  const std::string number = describeNumber(t, type);
  return stride <= bytesOf(type.kind)
             ? number
             : structure(t, "padded", stride, {member(t, "value", number, 0)});
}

}  // namespace

void describeVariable(Translation& t, Id id, const Value& pointer, unsigned parameter) {
  if (!t.request.forDebugger || pointer.type->op != OpTypePointer) return;
  const Type& type = t.types[pointer.type->pointee];
  const StorageClass storage = pointer.type->storage;
  const std::string name = t.module.nameOf(id);
  // glslang passes each argument through a variable of this name.
  if (storage == StorageClassFunction && (name.empty() || (name == "param" && parameter == 0)))
    return;
  const std::optional<Scalar> address = !isBuffer(storage) ? pointer.leaves.at(0)
                                        : parameter == 0   ? addressOfBuffer(t, id)
                                                           : std::nullopt;
  if (address)
    t.code.describeVariable(*address, name, describeType(t, type, pointer.layout),
                            storage != StorageClassFunction && parameter == 0, parameter);
}

}  // namespace lockstep::compiler::spirv
