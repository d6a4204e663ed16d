#include "harness/gpu.h"

#include <cstring>
#include <deque>

#include "harness/switching.h"
#include "ir/control_flow.h"
#include "ir/verifier.h"
#include "support/bits.h"
#include "support/error.h"
#include "virtual_gpu/interpreter/interpreter.h"
#include "virtual_gpu/jit/jit.h"

namespace lockstep::harness {
namespace {

constexpr uint32_t kStackBytes = 4096;
constexpr size_t kPrintBufferBytes = 1 << 20;
constexpr size_t kHeapBytes = 1 << 20;

uint64_t addressOf(std::span<const std::byte> bytes) {
  return reinterpret_cast<uint64_t>(bytes.data());
}

class RecordingServices : public engine::Services {
 public:
  RecordingServices(Memory& memory, std::vector<ServiceCall>& calls)
      : memory_(memory), calls_(calls) {}

  engine::ServiceResult serve(ir::Service service, const engine::Caller& caller,
                              std::span<const uint64_t> arguments) override {
    ServiceCall& call = calls_.emplace_back(ServiceCall{
        service, caller.block(), caller.thread(), {arguments.begin(), arguments.end()}, {}});
    if (service == ir::Service::Free) return {};
    if (service == ir::Service::Allocate) return {addressOf(memory_.allocate(arguments[0])), {}};
    for (uint64_t address = arguments[0];; ++address) {
      std::byte letter{};
      if (!caller.read(address, {&letter, 1})) {
        return {0, engine::FaultKind::IllegalAddress, address};
      }
      if (letter == std::byte{0}) break;
      call.text += static_cast<char>(letter);
    }
    if (service == ir::Service::AssertFailed) return {0, engine::FaultKind::FailedAssertion};
    return {};
  }

 private:
  Memory& memory_;
  std::vector<ServiceCall>& calls_;
};

void runBlocks(const engine::RunnableKernel& kernel, const engine::Launch& launch) {
  engine::BlockRange blocks{0, launch.grid.volume() / launch.cluster.volume()};
  std::deque<std::unique_ptr<engine::BlockRunner>> runners;
  runners.push_back(kernel.newRunner(launch));
  while (!runners.empty()) {
    std::unique_ptr<engine::BlockRunner> runner = std::move(runners.front());
    runners.pop_front();
    if (runner->run(blocks) != engine::RunStatus::Yielded) continue;
    if (blocks.next < blocks.end) runners.push_back(kernel.newRunner(launch));
    runners.push_back(std::move(runner));
  }
}

Outcome withoutFault(Outcome outcome) {
  if (const auto& fault = outcome.fault) {
    ADD_FAILURE() << fmt::format("fault {} in block {}, thread {}, at address {:#x}: {}",
                                 static_cast<int>(fault->kind), fault->block, fault->thread,
                                 fault->address, outcome.faultingInstruction);
  }
  return outcome;
}

template <class Named>
const Named& findByName(std::span<const Named> all, std::string_view name) {
  const auto found = std::ranges::find(all, name, &Named::name);
  if (found == all.end()) fail("the module has nothing named {}", name);
  return *found;
}

void placeArguments(const ir::KernelInfo& kernel, const std::vector<Argument>& arguments,
                    std::span<std::byte> buffer) {
  if (arguments.size() != kernel.parameters.size()) {
    fail("{} takes {} arguments, not {}", kernel.name, kernel.parameters.size(), arguments.size());
  }
  for (size_t index = 0; index < arguments.size(); ++index) {
    const ir::Parameter parameter = kernel.parameters[index];
    if (arguments[index].bytes.size() != parameter.size) {
      fail("argument {} of {} must have {} bytes", index, kernel.name, parameter.size);
    }
    std::ranges::copy(arguments[index].bytes, buffer.begin() + parameter.offset);
  }
}

}  // namespace

std::string nameOf(Engine engine) {
  return std::array{"Interpreter", "Jit", "Switching"}[static_cast<size_t>(engine)];
}

Outcome Gpu::tryRun(ir::Program program, const LaunchShape& shape,
                    const std::vector<Argument>& arguments) {
  std::vector<std::byte> packed;
  for (const Argument& argument : arguments) {
    packed.resize(alignUp(packed.size(), argument.alignment));
    packed.insert(packed.end(), argument.bytes.begin(), argument.bytes.end());
  }
  return execute(std::move(program), {.grid = shape.grid,
                                      .block = shape.block,
                                      .sharedBytes = shape.sharedBytes,
                                      .localBytes = shape.localBytes,
                                      .arguments = upload(packed)});
}

Outcome Gpu::tryRun(const ir::ModuleContents& module, std::string_view kernel,
                    const LaunchShape& shape, const std::vector<Argument>& arguments) {
  const ir::KernelInfo& info = findByName(module.kernels(), kernel);
  const size_t index = &info - module.kernels().data();
  const std::span<std::byte> buffer = memory_.allocate(info.argumentBytes, /*writable=*/false);
  placeArguments(info, arguments, buffer);

  const auto printBuffer = memory_.allocate(info.printsToBuffer ? kPrintBufferBytes : 0);
  if (info.usesHeap && heap_.empty()) heap_ = memory_.allocate(kHeapBytes);
  ir::LaunchFacts facts{
      .grid = shape.grid,
      .block = shape.block,
      .dynamicSharedBytes = shape.sharedBytes,
      .localBytes = info.localBytes + shape.localBytes + (info.dynamicStack ? kStackBytes : 0),
      .launchId = launches_++,
      .argumentAddress = addressOf(buffer),
      .printBuffer = addressOf(printBuffer),
      .printBufferBytes = printBuffer,
      .heap = addressOf(heap_),
      .heapBytes = heap_,
      .gridWorkspace = addressOf(memory_.allocate(256)),
      .segmentAddresses = load(module)};
  if (shape.cluster.volume() > 1) facts.cluster = shape.cluster;
  module.completeArguments(index, facts, buffer);

  Outcome outcome =
      execute(module.lift(index), {.grid = shape.grid,
                                   .block = shape.block,
                                   .cluster = shape.cluster,
                                   .sharedBytes = info.staticSharedBytes + shape.sharedBytes,
                                   .dynamicSharedBytes = shape.sharedBytes,
                                   .localBytes = facts.localBytes,
                                   .arguments = buffer,
                                   .segmentAddresses = facts.segmentAddresses});
  if (info.printsToBuffer) outcome.printed = module.readPrintBuffer(printBuffer);
  return outcome;
}

Outcome Gpu::run(ir::Program program, const LaunchShape& shape,
                 const std::vector<Argument>& arguments) {
  return withoutFault(tryRun(std::move(program), shape, arguments));
}

Outcome Gpu::run(const ir::ModuleContents& module, std::string_view kernel,
                 const LaunchShape& shape, const std::vector<Argument>& arguments) {
  return withoutFault(tryRun(module, kernel, shape, arguments));
}

std::span<std::byte> Gpu::symbol(const ir::ModuleContents& module, std::string_view name) {
  const ir::Symbol& found = findByName(module.symbols(), name);
  return {reinterpret_cast<std::byte*>(load(module)[found.segment] + found.offset), found.size};
}

const std::vector<uint64_t>& Gpu::load(const ir::ModuleContents& module) {
  const auto [entry, isNew] = segmentAddresses_.try_emplace(&module);
  std::vector<uint64_t>& addresses = entry->second;
  if (!isNew) return addresses;
  for (const ir::Segment& segment : module.segments()) {
    const auto bytes = memory_.allocate(segment.size, segment.writable, segment.alignment);
    std::ranges::copy(segment.contents, bytes.begin());
    addresses.push_back(addressOf(bytes));
  }
  for (size_t index = 0; index < addresses.size(); ++index) {
    for (const ir::Relocation& relocation : module.segments()[index].relocations) {
      const uint64_t value = addresses[relocation.target] + relocation.addend;
      std::memcpy(reinterpret_cast<void*>(addresses[index] + relocation.offset), &value, 8);
    }
  }
  return addresses;
}

Outcome Gpu::execute(ir::Program program, engine::Launch launch) {
  ir::verify(program);
  ir::orderBlocks(program);

  Outcome outcome;
  std::unique_ptr<engine::RunnableKernel> kernel;
  const jit::Request request{
      .program = &program,
      .specialisation = {launch.block, launch.sharedBytes - launch.dynamicSharedBytes,
                         static_cast<uint32_t>(launch.arguments.size())}};
  if (engine_ == Engine::Jit) {
    jit::Outcome compiled = jit::compile(request);
    kernel = std::move(compiled.kernel);
    EXPECT_EQ(compiled.whyNot, "");
  } else if (engine_ == Engine::Switching) {
    kernel = std::make_unique<SwitchingKernel>(request, outcome.blocksTakenOver);
    launch.tripsPerInterruption = tripsPerInterruption;
  }
  const auto observer = makeObserver_ ? makeObserver_(program) : nullptr;
  if (!kernel) kernel = interpreter::prepare(program, observer.get());

  RecordingServices services(memory_, outcome.serviceCalls);
  engine::LaunchControl control;
  launch.usesUnits = ir::makesRequests(program);
  launch.memory = &memory_;
  launch.services = &services;
  launch.control = &control;
  const auto launchObserver = observer ? observer->beginLaunch(launch) : nullptr;
  launch.observer = launchObserver.get();
  runBlocks(*kernel, launch);
  if (launchObserver) launchObserver->endLaunch();

  outcome.fault = control.fault();
  if (outcome.fault && outcome.fault->origin < program.origins.size()) {
    outcome.faultingInstruction = program.origins[outcome.fault->origin].text;
  }
  return outcome;
}

}  // namespace lockstep::harness
