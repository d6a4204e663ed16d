// The facts that an instruction's row starts it with. Its lifting function may add to them.
#pragma once

#include "ir/facts.h"
#include "isa/ptx/syntax.h"

namespace lockstep::ptx {

constexpr ir::Facts ofKind(ir::Cost::Kind kind) { return {.cost = {.kind = kind}}; }
constexpr ir::Facts withResult(ir::ResultFacts::Role role, ir::Cost cost = {}) {
  return {.cost = cost, .results = {{{role}}}};
}
constexpr ir::Facts with(ir::Facts facts, bool ir::Facts::* flag) {
  facts.*flag = true;
  return facts;
}

/// Integer work, unless the instruction has a float type.
constexpr ir::Facts kArithmetic = ofKind(ir::Cost::Kind::Floating);
constexpr ir::Facts kMemory = ofKind(ir::Cost::Kind::Memory);
constexpr ir::Facts kWait = ofKind(ir::Cost::Kind::Wait);
constexpr ir::Facts kControl = ofKind(ir::Cost::Kind::Control);
constexpr ir::Facts kCrossLane = ofKind(ir::Cost::Kind::CrossLane);
constexpr ir::Facts kTexture = with(kMemory, &ir::Facts::texture);
constexpr ir::Facts kMatrixMove =
    with(with(kMemory, &ir::Facts::movesMatrix), &ir::Facts::syncsLanes);
constexpr ir::Facts kMove = withResult(ir::ResultFacts::Role::Carries);
constexpr ir::Facts kChoice = withResult(ir::ResultFacts::Role::Chooses);
constexpr ir::Facts kCarries = withResult(ir::ResultFacts::Role::Carries, kArithmetic.cost);

/// `flops` are for each element of a float type.
constexpr ir::Facts computes(uint32_t flops, ir::Cost::Kind kind = ir::Cost::Kind::Floating) {
  return withResult(ir::ResultFacts::Role::Computes, {.kind = kind, .flops = flops});
}
constexpr ir::Facts kSpecialFunction = computes(1, ir::Cost::Kind::Special);
constexpr ir::Facts kMatrixProduct = computes(0, ir::Cost::Kind::Matrix);

/// Adds what follows from the types, cache hints, guard and constants of any statement.
void completeFacts(const Statement& statement, ir::Facts& facts);

}  // namespace lockstep::ptx
