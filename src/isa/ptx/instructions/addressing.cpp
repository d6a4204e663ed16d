#include "isa/ptx/instructions/addressing.h"

namespace lockstep::ptx {
namespace {

ir::Order orderNamed(std::string_view name) {
  // A .cv load fetches its line anew each time, which is what programs poll with.
  if (name == "volatile" || name == "cv") return ir::Order::Volatile;
  if (name == "relaxed") return ir::Order::Relaxed;
  if (name == "acquire") return ir::Order::Acquire;
  if (name == "release") return ir::Order::Release;
  if (name == "acq_rel") return ir::Order::AcquireRelease;
  return name == "sc" ? ir::Order::Sequential : ir::Order::Plain;
}

}  // namespace

ir::Space takeSpace(Instruction& in) {
  const std::string_view name = in.choose(
      "global const local shared shared::cta shared::cluster param param::entry param::func");
  if (name.empty()) return ir::Space::Generic;
  if (name == "global" || name == "const") return ir::Space::Global;
  if (name.starts_with("shared")) return ir::Space::Shared;
  const bool isAccess = in.name() == "ld" || in.name() == "st";
  const bool ofKernel =
      name == "param::entry" || (name == "param" && (in.lifter().function().isKernel || !isAccess));
  return ofKernel ? ir::Space::Argument : ir::Space::Local;
}

ir::Scope scopeNamed(std::string_view name) {
  if (name == "cta") return ir::Scope::Block;
  return name == "sys" ? ir::Scope::System : ir::Scope::Device;
}

ir::Access takeOrdering(Instruction& in, std::string_view orders, ir::Order otherwise) {
  const std::string_view name = in.choose(orders);
  const ir::Order order = name.empty() ? otherwise : orderNamed(name);
  if (order == ir::Order::Plain) return {};
  if (order == ir::Order::Volatile) return {.order = order, .scope = ir::Scope::System};
  return {.order = order, .scope = scopeNamed(in.choose("cta cluster gpu sys"))};
}

void takeCacheHints(Instruction& in) {
  in.accept(
      "ca cg cs lu wb wt nc L1::evict_normal L1::evict_unchanged L1::evict_first L1::evict_last "
      "L1::no_allocate L2::evict_normal L2::evict_first L2::evict_last L2::64B L2::128B L2::256B");
  if (in.take("L2::cache_hint") && in.operandCount() != 0) in.operand(in.operandCount() - 1);
}

ir::Access sized(ir::Access access, ir::Space space, unsigned elementBytes, unsigned count) {
  access.space = space;
  access.elementBytes = elementBytes;
  access.count = count;
  access.alignment = elementBytes * count;
  return access;
}

}  // namespace lockstep::ptx
