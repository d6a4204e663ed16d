#include "ptx/module.h"

#include <cstring>

#include "ptx/function_lifter.h"
#include "ptx/parser.h"
#include "support/error.h"

namespace lockstep::ptx {
namespace {

// Each stands for a few gigabytes of memory.
constexpr size_t kLargestText = size_t{256} << 20;
constexpr size_t kMostInstructions = 1'000'000;

class PtxModule final : public ir::Module {
 public:
  explicit PtxModule(std::span<const Source> sources) {
    for (const Source& source : sources) {
      if (source.text.size() > kLargestText) {
        fail("{} is larger than the limit of {} MiB for PTX", source.name, kLargestText >> 20);
      }
      syntax_.files.push_back({std::string(source.name), std::string(source.text), {}});
      Parser(syntax_, syntax_.files.size() - 1).parseFile();
    }
    segments_ = buildSegments(syntax_);
    usage_ = findUsage(syntax_);
    for (uint32_t index = 0; index < syntax_.functions.size(); ++index) {
      const Function& function = syntax_.functions[index];
      if (!function.isKernel || !function.isDefined) continue;
      KernelLayout layout = layOutKernel(syntax_, usage_, index);
      entries_.push_back({index, layout.launchTail});
      kernels_.push_back(std::move(layout.info));
    }
  }

  std::string_view target() const override { return syntax_.target; }
  std::span<const ir::Segment> segments() const override { return segments_.all; }
  std::span<const ir::Symbol> symbols() const override { return segments_.symbols; }
  std::span<const ir::KernelInfo> kernels() const override { return kernels_; }

  ir::Program lift(size_t kernel) const override {
    const KernelLayout layout = layOutKernel(syntax_, usage_, entries_.at(kernel).function);
    size_t count = 0;
    for (const uint32_t index : layout.functions)
      count += syntax_.functions[index].statements.size();
    if (count > kMostInstructions) {
      fail("kernel {} has {} instructions with its callees, and the limit is {}", layout.info.name,
           count, kMostInstructions);
    }
    KernelContext context{syntax_, usage_, segments_, layout, {}, {}};
    context.program.functions.resize(layout.functions.size());
    for (const uint32_t function : layout.functions) FunctionLifter(context, function).lift();
    return std::move(context.program);
  }

  void completeArguments(size_t kernel, const ir::LaunchFacts& facts,
                         std::span<std::byte> arguments) const override {
    if (const std::optional<uint32_t> offset = entries_.at(kernel).launchTail) {
      const LaunchTail tail{facts.gridWorkspace, facts.launchId};
      std::memcpy(&arguments[*offset], &tail, sizeof tail);
    }
  }

 private:
  struct Entry {
    uint32_t function;
    std::optional<uint32_t> launchTail;
  };

  Syntax syntax_;
  Segments segments_;
  Usage usage_;
  std::vector<Entry> entries_;
  std::vector<ir::KernelInfo> kernels_;
};

}  // namespace

std::unique_ptr<ir::Module> readModule(std::string_view text, std::string_view name) {
  const Source source{text, name};
  return linkModules({&source, 1});
}

std::unique_ptr<ir::Module> linkModules(std::span<const Source> sources) {
  return std::make_unique<PtxModule>(sources);
}

}  // namespace lockstep::ptx
