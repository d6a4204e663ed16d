#include "lockstep/device.h"

#include <gmock/gmock.h>

#include <future>

#include "interfaces/api/backend.h"

namespace lockstep {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

const std::string kKernels = R"(.version 8.0
.target sm_80
.address_size 64
.extern .func (.param .b32 count) vprintf(.param .b64 format, .param .b64 values);
.global .b8 greeting[] = {104, 105, 10, 0};

.entry add(.param .u64 data, .param .u32 amount) {
  .reg .b32 r<3>;
  .reg .b64 d<2>;
  ld.param.u64 d0, [data];
  ld.param.u32 r0, [amount];
  mov.u32 r1, %tid.x;
  mad.wide.u32 d1, r1, 4, d0;
  atom.global.add.u32 r2, [d1], r0;
}
.entry greet() {
  .reg .b64 format;
  .param .b64 a, b;
  .param .b32 count;
  cvta.global.u64 format, greeting;
  st.param.b64 [a], format;
  st.param.b64 [b], 0;
  call (count), vprintf, (a, b);
}
.entry stop() { trap; }
.entry spin() {
forever:
  bra forever;
}
)";

constexpr LaunchShape kWave{.block = {32, 1, 1}};

auto failsWith(const std::string& text) { return ThrowsMessage<Error>(HasSubstr(text)); }

/// The library prints nothing, whatever happens.
class Devices : public testing::Test {
  void SetUp() override {
    testing::internal::CaptureStdout();
    testing::internal::CaptureStderr();
  }
  void TearDown() override {
    const std::string output = testing::internal::GetCapturedStdout();
    EXPECT_EQ(output + testing::internal::GetCapturedStderr(), "");
  }
};

TEST_F(Devices, KeepAFaultToThemselves) {
  const Device faulty({DeviceChoice::Virtual}), other({DeviceChoice::Virtual});
  const Buffer kept = other.upload(std::array{1, 2});
  EXPECT_THAT([&] { faulty.load(kKernels).launch("add", kWave, {faulty.allocate(124), 1}); },
              ThrowsMessage<KernelFault>(AllOf(HasSubstr("124-byte"), HasSubstr("(31,0,0)"))));
  EXPECT_THAT([&] { faulty.allocate(4); }, failsWith("make a new one"));
  other.load(kKernels).launch("add", {}, {kept, 5});
  EXPECT_THAT(kept.download<int>(), ElementsAre(6, 2));
}

TEST_F(Devices, RefuseMistakesAndGoOn) {
  const Device device({DeviceChoice::Virtual});
  const Module module = device.load(kKernels);
  const Buffer data = device.allocate(4);
  EXPECT_THAT([&] { device.load("nonsense"); }, failsWith("<device code>:1:1: error"));
  EXPECT_THAT([&] { device.load("nonsense", "k.ptx"); }, failsWith("k.ptx:1:1: error"));
  EXPECT_THAT([&] { device.allocate(SIZE_MAX); }, failsWith("cannot allocate"));
  EXPECT_THAT([&] { data.write(std::array<std::byte, 5>{}); }, failsWith("cannot copy 5 bytes"));
  EXPECT_THAT([&] { module.launch("add", {}, {data}); }, failsWith("takes 2 arguments"));
  EXPECT_THAT([&] { module.launch("add", {}, {data, 1.0}); }, failsWith("must have 4 bytes"));
  EXPECT_THAT([&] { module.launch("spin", {.block = {64, 64, 1}}, {}); },
              failsWith("1024 threads"));
  EXPECT_THAT([&] { module.launch("spin", {.sharedBytes = UINT32_MAX}, {}); }, failsWith("shared"));
  EXPECT_THAT([&] { device.check(); }, failsWith("Tool::Check"));
  EXPECT_THAT([] { Device({DeviceChoice::Gpu, Tool::Check}); }, failsWith("need the virtual GPU"));
  module.launch("add", {}, {data, 3});
  EXPECT_THAT(data.download<int>(), ElementsAre(3));
}

TEST_F(Devices, KeepTheBufferOfAnArgument) {
  const Device device({.tool = Tool::Check});
  const std::vector<Argument> arguments{device.allocate(128), 1};
  device.load(kKernels).launch("add", kWave, arguments);
  EXPECT_THAT(device.check().findings, testing::IsEmpty());
}

TEST_F(Devices, HandOverWhatKernelsPrint) {
  std::string printed;
  const Device device({.onOutput = [&](std::string_view text) { printed += text; }});
  device.load(kKernels).launch("greet", {.grid = {2, 1, 1}}, {});
  EXPECT_EQ(printed, "hi\nhi\n");
}

TEST_F(Devices, StopALaunchAtItsTimeout) {
  const Device device({.timeout = 20ms});
  EXPECT_THAT([&] { device.load(kKernels).launch("spin", kWave, {}); },
              ThrowsMessage<KernelFault>(HasSubstr("stopped")));
}

TEST_F(Devices, GiveFindingsAfterAFault) {
  const Device device({.tool = Tool::Check});
  const Module module = device.load(kKernels);
  EXPECT_THAT(device.check().notes, ElementsAre(HasSubstr("no kernel ran")));
  module.launch("add", kWave, {device.allocate(128), 1});
  EXPECT_THAT(device.check().findings, testing::IsEmpty());
  EXPECT_THAT(device.check().notes, Each(testing::Not(HasSubstr("no kernel ran"))));
  module.launch("add", kWave, {device.allocate(124), 1});
  EXPECT_THROW(module.launch("stop", {}, {}), KernelFault);
  const CheckReport report = device.check();
  ASSERT_EQ(report.findings.size(), 1);
  EXPECT_EQ(report.findings[0].kind, FindingKind::OutOfBounds);
  EXPECT_EQ(report.findings[0].locations.at(0).thread, (std::array<uint32_t, 3>{31, 0, 0}));
}

TEST_F(Devices, CountEachLaunch) {
  const Device device({.tool = Tool::Profile});
  for (const uint32_t threads : {8, 64}) {
    device.load(kKernels).launch("add", {.block = {threads, 1, 1}}, {device.allocate(256), 1});
  }
  const Profile profile = device.profile();
  ASSERT_EQ(profile.launches.size(), 2);
  EXPECT_EQ(profile.launches[0].counters.globalAtomic.sectors, 1);
  EXPECT_EQ(profile.launches[1].counters.globalAtomic.sectors, 8);
}

TEST_F(Devices, ServeManyThreads) {
  constexpr int kThreads = 16, kRounds = 20;
  const Device shared({DeviceChoice::Virtual});
  const Module module = shared.load(kKernels);
  const Buffer total = shared.allocate(128);
  const auto work = [&](int id) {
    const Device own({DeviceChoice::Virtual});
    for (int round = 0; round < kRounds; ++round) {
      const Device& device = round % 2 == 0 ? own : shared;
      const Buffer mine = device.upload(std::vector(32, round));
      device.load(kKernels).launch("add", kWave, {mine, id});
      module.launch("add", kWave, {total, 1});
      EXPECT_THAT(mine.download<int>(), Each(round + id));
    }
  };
  std::vector<std::future<void>> threads(kThreads);
  for (int id = 0; id < kThreads; ++id) threads[id] = std::async(std::launch::async, work, id);
  for (std::future<void>& thread : threads) thread.get();
  EXPECT_THAT(total.download<int>(), Each(kThreads * kRounds));
}

/// Our libcuda stands in for NVIDIA's.
TEST(DriverBackend, RunsAKernel) {
  const runtime::DriverLibrary library = runtime::openDriver(device::DeviceChoice::Virtual);
  ASSERT_EQ(library.functions.cuInit(0), CUDA_SUCCESS);
  const auto backend = api::makeDriverBackend(library);
  const std::unique_ptr<api::BackendModule> module = backend->load(kKernels, "k.ptx");
  const std::vector<std::string> symbols = module->kernelSymbols();
  const size_t add = std::ranges::find(symbols, "add") - symbols.begin();
  EXPECT_THAT(module->signatureOf(add).parameterSizes, ElementsAre(8, 4));
  EXPECT_FALSE(module->reserveSharedMemory(add, 1 << 20));

  std::array values{7, 0};
  const uint64_t address = backend->allocateZeroed(sizeof values);
  backend->write(address, std::as_bytes(std::span(values).first(1)));
  module->launch(add, {.block = {2, 1, 1}}, std::vector<Argument>{address, 3});
  backend->read(address, std::as_writable_bytes(std::span(values)));
  backend->release(address);
  EXPECT_THAT(values, ElementsAre(10, 3));
  EXPECT_THAT([&] { backend->load("nonsense", "k.ptx"); }, failsWith("cannot load k.ptx"));
}

}  // namespace
}  // namespace lockstep
