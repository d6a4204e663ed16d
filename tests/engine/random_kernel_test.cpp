// To try other kernels, set LOCKSTEP_TEST_SEEDS to FIRST,COUNT.
#include "engine/random_kernel.h"

#include <cstdlib>
#include <random>
#include <ranges>

#include "ir/evaluate.h"
#include "ir/text.h"

namespace lockstep::ir {
namespace {

auto seeds(uint32_t usualCount) {
  const char* setting = std::getenv("LOCKSTEP_TEST_SEEDS");
  if (setting == nullptr) return std::views::iota(0U, usualCount);
  size_t comma = 0;
  const uint32_t first = std::stoul(setting, &comma);
  return std::views::iota(first, static_cast<uint32_t>(first + std::stoul(setting + comma + 1)));
}

/// Watching every operation keeps the interpreter from forwarding, fusing or dropping any. Each
/// Pure result is held against its definition.
class Auditor : public engine::KernelObserver, public engine::LaunchObserver {
 public:
  engine::Watch watch(const Function&, const BasicBlock&, const Operation& operation) override {
    return {.before = true, .after = infoOf(operation.opcode).category == OpcodeClass::Pure};
  }
  std::unique_ptr<engine::BlockObserver> observeRunner(
      const engine::BlockState& /*block*/) override {
    return std::make_unique<Audit>();
  }
  std::unique_ptr<LaunchObserver> beginLaunch(const engine::Launch&) override {
    return std::make_unique<Auditor>();
  }
  void endLaunch() override {}

 private:
  class Audit : public engine::BlockObserver {
    void after(const engine::Event& event) override {
      if (event.lanes == 0) return;
      const unsigned lane = std::bit_width(event.lanes) - 1;
      const auto operand = [&](size_t at) {
        return at < event.operands.size() ? event.operand(at)[lane] : 0;
      };
      ASSERT_EQ(event.result(0)[lane],
                evaluate(pureOperationOf(event.operation), {}, operand(0), operand(1), operand(2)));
    }
  };
};

std::vector<uint32_t> outputOf(const RandomKernel& kernel, harness::Engine engine,
                               bool audited = false, uint32_t tripsPerInterruption = 0) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same input each time
  std::vector<uint32_t> input(RandomKernel::kInputWords);
  for (uint32_t& word : input) word = random() % 8 == 0 ? random() | 0x7f800000 : random();
  harness::Gpu gpu(engine);
  gpu.tripsPerInterruption = tripsPerInterruption;
  if (audited) gpu.observe([](const Program&) { return std::make_unique<Auditor>(); });
  const auto output = gpu.allocate<uint32_t>(kernel.outputWords);
  gpu.run(kernel.program, kernel.shape, {gpu.upload(input), output});
  return {output.begin(), output.end()};
}

testing::AssertionResult sameWords(const std::vector<uint32_t>& a, const std::vector<uint32_t>& b) {
  const auto [left, right] = std::ranges::mismatch(a, b);
  if (left == a.end()) return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << "word " << left - a.begin() << " is " << *left << " and " << *right;
}

TEST(RandomKernels, GiveTheSameBitsWhenNothingIsSimplified) {
  for (const uint32_t seed : seeds(120)) {
    const RandomKernel kernel = randomKernel(seed);
    EXPECT_TRUE(sameWords(outputOf(kernel, harness::Engine::Interpreter),
                          outputOf(kernel, harness::Engine::Interpreter, /*audited=*/true)))
        << "seed " << seed;
  }
}

TEST(RandomKernels, GiveTheSameBitsOnBothEngines) {
  for (const uint32_t seed : seeds(32)) {
    const RandomKernel kernel = randomKernel(seed);
    EXPECT_TRUE(sameWords(outputOf(kernel, harness::Engine::Interpreter),
                          outputOf(kernel, harness::Engine::Jit)))
        << "seed " << seed;
  }
}

TEST(RandomKernels, GiveTheSameBitsWhenTheJitTakesOver) {
  for (const uint32_t seed : seeds(12)) {
    const RandomKernel kernel = randomKernel(seed);
    EXPECT_TRUE(sameWords(outputOf(kernel, harness::Engine::Interpreter),
                          outputOf(kernel, harness::Engine::Switching, false, 1 + seed % 23)))
        << "seed " << seed;
  }
}

TEST(RandomKernels, SurviveTheTextForm) {
  for (const uint32_t seed : seeds(8)) {
    const RandomKernel kernel = randomKernel(seed);
    RandomKernel parsed = kernel;
    parsed.program = parseProgram(toText(kernel.program));
    EXPECT_EQ(toText(parsed.program), toText(kernel.program));
    EXPECT_TRUE(sameWords(outputOf(kernel, harness::Engine::Interpreter),
                          outputOf(parsed, harness::Engine::Interpreter)));
  }
}

}  // namespace
}  // namespace lockstep::ir
