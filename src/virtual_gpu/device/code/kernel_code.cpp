#include "virtual_gpu/device/code/kernel_code.h"

#include <algorithm>

#include "ir/control_flow.h"
#include "ir/unused_loads.h"
#include "ir/verifier.h"
#include "support/kernel_names.h"
#include "support/messages.h"
#include "virtual_gpu/interpreter/interpreter.h"

namespace lockstep::device {

using namespace std::chrono_literals;

KernelCode::KernelCode(const Function& function, ir::Program program)
    : device_(function.module().device()),
      program_(std::move(program)),
      name_(demangle(function.info().name)),
      trigger_(program_),
      tool_(device_.sharedObserver()) {
  const auto verify = [this] { ir::verify(program_); };
  ir::verifyIfAsked("lifting", verify);
  ir::orderBlocks(program_);
  ir::verifyIfAsked("ordering blocks", verify);
  ir::markUnusedElements(program_);
  usesUnits_ = ir::makesRequests(program_);
  cancelsClusters_ = usesUnits_ && ir::makesRequests(program_, ir::Unit::CancelCluster);
  mayLoop_ = program_.functions.size() > 1;
  for (const ir::Function& each : program_.functions) {
    mayLoop_ |= !ir::findLoops(program_, each).empty();
    for (const ir::BasicBlock& block : each.blocks) {
      prints_ |= std::ranges::any_of(block.operations, [](const ir::Operation& operation) {
        return operation.opcode == ir::Opcode::Service &&
               static_cast<ir::Service>(operation.immediate) == ir::Service::Print;
      });
    }
  }
  if (tool_) {
    observer_ = tool_->observeKernel({name_, function.module().name(), function.info(), program_,
                                      function.module().hardware(), function.module().image()});
  }
}

KernelCode::Variant& KernelCode::variantFor(const jit::Specialisation& specialisation) {
  const std::scoped_lock lock(mutex_);
  auto variant = std::ranges::find(variants_, specialisation, &Variant::specialisation_);
  if (variant == variants_.end()) {
    variant = variants_.emplace(variants_.end());
    variant->specialisation_ = specialisation;
  }
  if (variant->current_ == nullptr) prepare(*variant);
  return *variant;
}

void KernelCode::prepare(Variant& variant) {
  const EngineChoice choice = observer_ ? EngineChoice::Interpreter : device_.settings().engine;
  const bool compilesFirst = choice == EngineChoice::Jit || choice == EngineChoice::JitOnly;
  const bool alreadyTried = variant.stage_ == Variant::Stage::Settled;
  if (choice != EngineChoice::Auto) variant.stage_ = Variant::Stage::Settled;
  std::atomic<bool> abandon = false;
  if (compilesFirst && !alreadyTried && compile(variant, false, abandon)) return;
  if (choice == EngineChoice::JitOnly) {
    fail("the JIT declines kernel {}: {}; any engine but jit-only can run it", name_,
         variant.whyNotCompiled_);
  }
  if (!interpreted_) interpreted_ = interpreter::prepare(program_, observer_.get());
  variant.current_ = interpreted_.get();
  if (device_.settings().verbose) note("kernel {}: running in the interpreter", name_);
}

bool KernelCode::compile(Variant& variant, bool onlyIfCached, std::atomic<bool>& abandon) {
  const Clock::time_point start = Clock::now();
  jit::Outcome outcome;
  try {
    outcome = jit::compile({&program_, variant.specialisation_, onlyIfCached, &abandon});
  } catch (const std::exception& error) {
    outcome.whyNot = error.what();
  }
  const bool verbose = device_.settings().verbose;
  if (!outcome.kernel) {
    if (verbose && !onlyIfCached) note("kernel {}: not compiled: {}", name_, outcome.whyNot);
    variant.whyNotCompiled_ = std::move(outcome.whyNot);
    return false;
  }
  if (verbose) {
    const Dim3 block = variant.specialisation_.block;
    note("kernel {}: {} for {}x{}x{} blocks in {} ms", name_,
         outcome.fromCache ? "loaded from the JIT's cache" : "compiled by the JIT", block.x,
         block.y, block.z, (Clock::now() - start) / 1ms);
  }
  variant.compiled_ = std::move(outcome.kernel);
  variant.current_.store(variant.compiled_.get(), std::memory_order_release);
  return true;
}

void KernelCode::account(Variant& variant, Clock::duration spent, Clock::duration ahead) {
  using Advice = CompileTrigger::Advice;
  using Stage = Variant::Stage;
  const Stage stage = variant.stage_;
  if (stage == Stage::Compiling || stage == Stage::Settled) return;
  const Clock::duration total(variant.timeInterpreted_ += spent.count());
  if (stage == Stage::LookingInCache) return;
  const Advice advice = trigger_.advise(total, ahead);
  if (advice >= Advice::Compile) {
    compileInBackground(variant, stage, Stage::Compiling, advice == Advice::CompileUrgently);
  } else if (advice == Advice::LookInCache && stage == Stage::Interpreted) {
    compileInBackground(variant, stage, Stage::LookingInCache);
  }
}

void KernelCode::compileInBackground(Variant& variant, Variant::Stage from, Variant::Stage to,
                                     bool isUrgent) {
  using Stage = Variant::Stage;
  if (!variant.stage_.compare_exchange_strong(from, to)) return;
  device_.compiler().submit([weak = weak_from_this(), &variant, to, isUrgent](auto& abandon) {
    const std::shared_ptr<KernelCode> code = weak.lock();
    if (!code) return;
    const bool onlyIfCached = to == Stage::LookingInCache;
    bool compiled = false;
    const auto compile = [&] { compiled = code->compile(variant, onlyIfCached, abandon); };
    isUrgent ? code->device_.scheduler().withCoreSetAside(compile) : compile();
    variant.stage_ = onlyIfCached && !compiled ? Stage::NotInCache : Stage::Settled;
  });
}

}  // namespace lockstep::device
