#include "virtual_gpu/device/code/kernel_code.h"

#include <algorithm>

#include "ir/control_flow.h"
#include "ir/unused_loads.h"
#include "ir/verifier.h"
#include "support/cache.h"
#include "support/debug_info.h"
#include "support/kernel_names.h"
#include "support/messages.h"
#include "virtual_gpu/interpreter/interpreter.h"

namespace lockstep::device {

using namespace std::chrono_literals;
using Advice = CompileTrigger::Advice;

KernelCode::KernelCode(const Function& function, ir::Program program, bool isObserved)
    : device_(function.module().device()),
      program_(std::move(program)),
      name_(demangle(withoutTwinPrefix(function.info().name))),
      trigger_(program_),
      tool_(isObserved ? device_.sharedObserver() : nullptr) {
  const auto verify = [this] { ir::verify(program_); };
  ir::verifyIfAsked("lifting", verify);
  ir::orderBlocks(program_);
  ir::verifyIfAsked("ordering blocks", verify);
  ir::markUnusedElements(program_);
  usesUnits_ = ir::makesRequests(program_);
  cancelsClusters_ = usesUnits_ && ir::makesRequests(program_, ir::Unit::CancelCluster);
  mayLoop_ = program_.functions.size() > 1;
  for (const ir::Function& each : program_.functions) {
    for (const ir::Loop& loop : ir::findLoops(program_, each)) {
      mayLoop_ = true;
      mayPoll_ |= loop.polls;
    }
    for (const ir::BasicBlock& block : each.blocks) {
      for (const ir::Operation& operation : block.operations) {
        const auto asksFor = [&](ir::Service service) {
          return operation.opcode == ir::Opcode::Service &&
                 static_cast<ir::Service>(operation.immediate) == service;
        };
        prints_ |= asksFor(ir::Service::Print);
        hasChildren_ |= asksFor(ir::Service::Submit);
        mayContend_ |=
            asksFor(ir::Service::Allocate) ||
            (operation.opcode == ir::Opcode::Atomic && operation.access.space != ir::Space::Shared);
      }
    }
  }
  if (tool_) {
    observer_ = tool_->observeKernel(
        {name_, function.module().name(), function.info(), program_, function.module().hardware(),
         function.module().image(),
         function.info().name.starts_with(kTwinPrefix) ? function.module().debugInfo() : ""});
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
  if (trigger_.atLaunch(Clock::duration(variant->timeInterpreted_)) != Advice::Interpret)
    compileInBackground(*variant);
  return *variant;
}

EngineChoice KernelCode::choice() const {
  return observer_ ? EngineChoice::Interpreter : device_.settings().engine;
}

/// Names an entry of the cache which says that the JIT has compiled the kernel before. Loading the
/// JIT only to ask would slow every small program down.
std::string KernelCode::hintKey(const Variant& variant) const {
  const Dim3 block = variant.specialisation_.block;
  return fmt::format("compiled {} {} {},{},{}", name_, trigger_.cost().count(), block.x, block.y,
                     block.z);
}

void KernelCode::prepare(Variant& variant) {
  const EngineChoice choice = this->choice();
  const bool compilesFirst = choice == EngineChoice::Jit || choice == EngineChoice::JitOnly;
  const bool alreadyTried = variant.stage_ == Variant::Stage::Settled;
  if (choice != EngineChoice::Auto) variant.stage_ = Variant::Stage::Settled;
  if (compilesFirst && !alreadyTried && compile(variant, false)) return;
  if (choice == EngineChoice::Auto && Cache().load(hintKey(variant)) && compile(variant, true)) {
    variant.stage_ = Variant::Stage::Settled;
    return;
  }
  if (choice == EngineChoice::JitOnly) {
    fail("the JIT declines kernel {}: {}; any engine but jit-only can run it", name_,
         variant.whyNotCompiled_);
  }
  if (!interpreted_) interpreted_ = interpreter::prepare(program_, observer_.get());
  variant.current_ = interpreter_ = interpreted_.get();
  if (device_.settings().verbose) note("kernel {}: running in the interpreter", name_);
}

jit::Outcome KernelCode::askJit(const jit::Request& request) const {
  const Clock::time_point start = Clock::now();
  jit::Outcome outcome;
  try {
    outcome = jit::compile(request);
  } catch (const std::exception& error) {
    outcome.whyNot = error.what();
  }
  if (!device_.settings().verbose) return outcome;
  const Dim3 block = request.specialisation.block;
  if (outcome.kernel) {
    note("kernel {}: {} for {}{}x{}x{} blocks in {} ms", name_,
         outcome.fromCache ? "loaded from the JIT's cache" : "compiled by the JIT",
         request.paused != nullptr ? "the rest of " : "", block.x, block.y, block.z,
         (Clock::now() - start) / 1ms);
  } else if (!request.onlyIfCached) {
    note("kernel {}: not compiled: {}", name_, outcome.whyNot);
  }
  return outcome;
}

bool KernelCode::compile(Variant& variant, bool onlyIfCached, const std::atomic<bool>* abandon) {
  jit::Outcome outcome = askJit({&program_, variant.specialisation_, onlyIfCached, abandon});
  variant.whyNotCompiled_ = std::move(outcome.whyNot);
  if (!outcome.kernel) return false;
  variant.compiled_ = std::move(outcome.kernel);
  variant.current_.store(variant.compiled_.get(), std::memory_order_release);
  if (!onlyIfCached) Cache().store(hintKey(variant), "");
  return true;
}

void KernelCode::account(Variant& variant, Clock::duration spent, Clock::duration ahead) {
  if (variant.stage_ == Variant::Stage::Settled) return;
  const Clock::duration total(variant.timeInterpreted_ += spent.count());
  const Advice advice = trigger_.betweenBlocks(total, ahead);
  if (advice == Advice::CompileFirst && variant.waitsUntil_.load() == Clock::time_point())
    variant.waitsUntil_ = Clock::now() + 2 * ahead;
  if (advice != Advice::Interpret) compileInBackground(variant);
}

void KernelCode::compileInBackground(Variant& variant) {
  using Stage = Variant::Stage;
  Stage from = Stage::Interpreted;
  if (!variant.stage_.compare_exchange_strong(from, Stage::Compiling)) return;
  device_.compiler().submit([weak = weak_from_this(), &variant](auto& abandon) {
    const std::shared_ptr<KernelCode> code = weak.lock();
    if (!code) return;
    code->compile(variant, false, &abandon);
    const std::scoped_lock lock(code->mutex_);
    variant.stage_ = Stage::Settled;
    code->compiled_.notify_all();
  });
}

bool KernelCode::awaitCompiler(Variant& variant, const engine::LaunchControl& control) {
  const auto waits = [&] {
    return variant.stage_ == Variant::Stage::Compiling && !control.stopped() &&
           Clock::now() < variant.waitsUntil_.load() && !device_.compiler().hasStopped();
  };
  if (!waits()) return false;
  std::unique_lock lock(mutex_);
  while (waits()) compiled_.wait_for(lock, 5ms);
  return true;
}

std::unique_ptr<engine::BlockRunner> KernelCode::takeOver(Variant& variant,
                                                          engine::BlockRunner& runner,
                                                          const engine::Launch& launch,
                                                          Clock::duration spent) {
  const auto isDue = [&] { return trigger_.takesOver(spent, variant.takeOverTries_); };
  if (variant.takeOverTries_ == 0 && !isDue()) return nullptr;
  const std::optional<engine::PausedBlock> block = runner.pause();
  if (!block) return nullptr;
  // Other workers wait here, since their blocks are likely to want the same code.
  const std::scoped_lock lock(variant.takeOverMutex_);
  const engine::RunnableKernel* earlier =
      variant.takers_.empty() ? nullptr : variant.takers_.back().get();
  if (auto taker = earlier != nullptr ? earlier->takeOver(launch, *block) : nullptr) return taker;
  if (!isDue() || device_.compiler().hasStopped()) return nullptr;
  ++variant.takeOverTries_;
  jit::Outcome outcome = askJit({.program = &program_,
                                 .specialisation = variant.specialisation_,
                                 .abandon = &launch.control->stopFlag(),
                                 .paused = &*block,
                                 .earlier = earlier});
  if (!outcome.kernel) return nullptr;
  return variant.takers_.emplace_back(std::move(outcome.kernel))->takeOver(launch, *block);
}

}  // namespace lockstep::device
