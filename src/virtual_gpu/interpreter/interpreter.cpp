// A program passes through simplify(), which removes the traffic through variables, and decode(),
// which gives values their slots and operations their handlers. A Runner then gives each Wave of a
// block its turns, and the wave runs handlers until one needs its lanes rescheduled.
#include "virtual_gpu/interpreter/interpreter.h"

#include "virtual_gpu/host/host.h"
#include "virtual_gpu/interpreter/decoder.h"
#include "virtual_gpu/interpreter/runner.h"

namespace lockstep::interpreter {
namespace {

const Handlers& hostHandlers() {
  return host::forSimdLevel([](auto level) { return &handlersOf<level>; })();
}

class DecodedKernel : public engine::RunnableKernel {
 public:
  explicit DecodedKernel(Code code) : code_(std::move(code)) {}

  std::unique_ptr<engine::SingleBlockRunner> newBlockRunner(
      const engine::Launch& launch) const override {
    return std::make_unique<Runner>(code_, launch);
  }

 private:
  Code code_;
};

}  // namespace

std::unique_ptr<engine::RunnableKernel> prepare(const ir::Program& program,
                                                engine::KernelObserver* observer) {
  return std::make_unique<DecodedKernel>(decode(program, hostHandlers(), observer));
}

void runToFailure(const DoomedLanes& lanes) {
  const engine::Launch& launch = *lanes.memory.launch;
  const Code code = decode(*lanes.memory.program, hostHandlers(), nullptr);
  Runner(code, launch).runToFailure(lanes);
}

}  // namespace lockstep::interpreter
