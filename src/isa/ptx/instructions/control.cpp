// Branches, calls and the ways in which a thread ends or pauses.
#include <algorithm>
#include <array>

#include "isa/ptx/instruction_table.h"

namespace lockstep::ptx {
namespace {

void bra(Instruction& in, Builder& b) {
  in.accept("uni");
  const ir::BlockId target = in.lifter().blockOf(in.operand(0));
  if (!in.statement().guard) return b.jump(target);
  const ir::BlockId next = b.newBlock();
  b.branch(in.guard(), target, next);
  b.moveTo(next);
}

/// A binary search for the index among `labels`, of which the first is number `first`.
void branchAmong(Instruction& in, Builder& b, std::span<const Operand> labels, size_t first) {
  if (labels.size() == 1) return b.jump(in.lifter().blockOf(labels.front()));
  const size_t half = labels.size() / 2;
  in.lifter().when(b.ltU(in.read(0, kU32), first + half),
                   [&] { branchAmong(in, b, labels.first(half), first); });
  branchAmong(in, b, labels.subspan(half), first + half);
}

void brxIdx(Instruction& in, Builder& b) {
  in.accept("uni");
  const Operand& table = in.operand(1);
  if (table.kind != Operand::Kind::BranchTargets)
    in.fail("operand 2 must name a .branchtargets list");
  const std::vector<Operand>& labels = in.lifter().function().branchTables[table.index];
  in.lifter().when(b.ltU(in.read(0, kU32), labels.size()), [&] { branchAmong(in, b, labels, 0); });
  b.trap(ir::TrapReason::InvalidJump);
}

/// The functions that NVIDIA's driver supplies, and the one behind our device runtime.
struct SystemCall {
  std::string_view name;
  ir::Service service;
  size_t declared;  ///< Arguments.
  size_t used;
};

constexpr auto kSystemCalls = std::to_array<SystemCall>({
    {"vprintf", ir::Service::Print, 2, 2},
    {"__assertfail", ir::Service::AssertFailed, 5, 4},
    {"malloc", ir::Service::Allocate, 1, 1},
    {"free", ir::Service::Free, 1, 1},
    {"__lockstep_submit", ir::Service::Submit, 1, 1},
});

std::vector<Value> callSystem(Instruction& in, Builder& b, std::string_view name,
                              std::vector<Value> arguments, std::span<const ir::Type> results) {
  // On the virtual GPU, the handle of a graph's condition is its address.
  if (name == "cudaGraphSetConditional" && results.empty() && arguments.size() == 2 &&
      arguments[0].type == ir::Type::B64 && arguments[1].type == ir::Type::B32) {
    b.store({.alignment = 4}, arguments[0], {&arguments[1], 1});
    return {};
  }
  const auto call = std::ranges::find(kSystemCalls, name, &SystemCall::name);
  if (call == kSystemCalls.end()) {
    const bool isDeviceRuntime = name.starts_with("cuda") || name.starts_with("__cuda");
    in.lifter().fail("'{}' is called but not defined; {}", name,
                     isDeviceRuntime ? "the virtual GPU does not have NVIDIA's device runtime; "
                                       "build with lockstep-nvcc to launch kernels from kernels"
                                     : "link the code that defines it");
  }
  const auto isPredicate = [](ir::Type type) { return type == ir::Type::B1; };
  if (arguments.size() != call->declared || results.size() > 1 ||
      std::ranges::any_of(results, isPredicate) ||
      std::ranges::any_of(arguments, isPredicate, &Value::type)) {
    in.lifter().fail("'{}' is declared with the wrong parameters", name);
  }
  arguments.resize(call->used);
  for (Value& argument : arguments) argument = resize(b, argument, ir::Type::B64);
  const Value result = b.service(call->service, arguments);
  if (results.empty()) return {};
  return {resize(b, result, results.front())};
}

std::vector<Value> callWith(Instruction& in, Builder& b, const CallSite& site,
                            std::vector<Value> arguments) {
  const KernelContext& context = in.lifter().context();
  const std::vector<ir::Type> results = piecesOf(site.signature->results);
  const uint32_t index = site.isDirect() ? context.syntax.resolve(site.callee->index) : 0;
  if (site.isDirect()) {
    const Function& callee = context.syntax.functions[index];
    if (callee.isKernel) in.fail("'{}' is a kernel, which cannot be called", callee.name);
    if (!callee.isDefined) return callSystem(in, b, callee.name, std::move(arguments), results);
  }
  if (context.layout.passesStackPointer)
    arguments.insert(arguments.begin(), b.get(in.lifter().stackTop()));
  if (site.isDirect())
    return b.call(context.layout.placements.at(index).position, arguments, results);
  in.facts().cost.branch = ir::Cost::Branch::ByLane;
  return b.callIndirect(in.read(*site.callee, kU64), arguments, results);
}

void call(Instruction& in, Builder& b) {
  FunctionLifter& lifter = in.lifter();
  in.accept("uni");
  const auto site = callSiteOf(lifter.context().syntax, lifter.function(), in.statement());
  if (!site)
    in.fail("expected (results), function, (arguments) and, for an indirect call, a prototype");
  for (size_t index = 0; index < in.operandCount(); ++index) in.operand(index);
  const auto& [results, parameters] = *site->signature;
  const size_t given = site->arguments.size();
  const bool omitsLast = given + 1 == parameters.size() && parameters.back().isUnsized;
  if ((given != parameters.size() && !omitsLast) || site->results.size() != results.size()) {
    in.fail("'{}' takes {} arguments and gives {} results", site->callee->name, parameters.size(),
            results.size());
  }
  std::vector<Value> arguments;
  for (size_t index = 0; index < given; ++index) {
    lifter.readPieces(site->arguments[index], parameters[index], arguments);
  }
  if (omitsLast) arguments.push_back(b.b32(0));
  const std::vector<Value> returned = callWith(in, b, *site, std::move(arguments));
  std::span<const Value> rest = returned;
  for (size_t index = 0; index < results.size(); ++index) {
    lifter.writePieces(site->results[index], results[index], rest);
  }
}

void ret(Instruction& in, Builder& /*b*/) {
  in.accept("uni");
  in.lifter().emitReturn();
}

void nanosleep(Instruction& in, Builder& b) {
  in.read(0, in.type("u32"));
  b.sleep();
}

void pmevent(Instruction& in, Builder& /*b*/) {
  in.accept("mask");
  in.constant(0);
}

/// A grid starts only when those before it have ended, so there is nothing to signal or wait for.
void griddepcontrol(Instruction& in, Builder& /*b*/) { in.require("launch_dependents wait"); }

constexpr auto kRows = std::to_array<InstructionRow>({
    {"bra", bra, Guarding::Own, kControl},
    {"brx.idx", brxIdx, Guarding::Branch, with(kControl, &ir::Facts::jumpTable)},
    {"call", call, Guarding::Branch, kControl},
    {"ret", ret, Guarding::Branch, kControl},
    {"exit", [](Instruction&, Builder& b) { b.exit(); }, Guarding::Branch, kControl},
    {"trap", [](Instruction&, Builder& b) { b.trap(ir::TrapReason::Requested); }, Guarding::Branch,
     kControl},
    {"brkpt", [](Instruction&, Builder& b) { b.trap(ir::TrapReason::Breakpoint); },
     Guarding::Branch, kControl},
    {"nanosleep", nanosleep, Guarding::Branch, kWait},
    {"pmevent", pmevent, Guarding::Select, kWait},
    {"griddepcontrol", griddepcontrol, Guarding::Select, kWait},
});

}  // namespace

InstructionFamily controlInstructions() { return kRows; }

}  // namespace lockstep::ptx
