#include "isa/ptx/module.h"

#include <cstring>

#include "isa/ptx/function_lifter.h"
#include "isa/ptx/parser.h"
#include "isa/ptx/ptxas.h"
#include "isa/ptx/register_pressure.h"
#include "isa/ptx/validation.h"
#include "support/check_notes.h"
#include "support/error.h"
#include "support/text.h"
#include "target/target.h"

namespace lockstep::ptx {
namespace {

// Each stands for a few gigabytes of memory.
constexpr size_t kLargestText = size_t{256} << 20;
constexpr size_t kMostInstructions = 1'000'000;

/// ptxas spills registers to keep within launch bounds or a stated limit, and else only past 255.
void estimateRegisters(const Function& kernel, unsigned limit, ir::KernelInfo& info) {
  constexpr unsigned kMostRegisters = 255;
  if (const auto own = kernel.directives.find("maxnreg");
      own != kernel.directives.end() && !own->second.empty()) {
    limit = own->second.front();
  } else if (kernel.directives.contains("maxntid") || kernel.directives.contains("reqntid")) {
    return;
  }
  limit = limit == 0 ? kMostRegisters : std::min(limit, kMostRegisters);
  const RegisterPressure pressure = registerPressureOf(kernel);
  info.registers = std::min(pressure.firm, limit);
  // It starts loads early, and needs some for itself.
  info.mostRegisters = std::min(pressure.peak * 3 / 2 + 16, limit);
}

class PtxModule final : public ir::ModuleContents {
 public:
  explicit PtxModule(std::span<const Source> sources) {
    for (const Source& source : sources) {
      if (source.text.size() > kLargestText) {
        fail("{} is larger than the limit of {} MiB for PTX", source.name, kLargestText >> 20);
      }
      syntax_.files.push_back({std::string(source.name), std::string(source.text), {}});
      Parser(syntax_, syntax_.files.size() - 1).parseFile();
    }
    requireKnownToTarget(syntax_);
    requireConstantsFit(syntax_);
    segments_ = buildSegments(syntax_);
    usage_ = findUsage(syntax_);
    for (uint32_t index = 0; index < syntax_.functions.size(); ++index) {
      const Function& function = syntax_.functions[index];
      if (!function.isKernel || !function.isDefined) continue;
      KernelLayout layout = layOutKernel(syntax_, usage_, index);
      requireKernelFits(syntax_, function, layout.info);
      const unsigned limit = sources[function.place.file].maxRegisters;
      estimateRegisters(function, limit, layout.info);
      layout.info.address = syntax_.addressOf(index);
      entries_.push_back({index, layout.launchTail, limit});
      kernels_.push_back(std::move(layout.info));
    }
    if (sources.size() == 1) takePlainRegisters(sources.front());
  }

  std::string_view target() const override { return syntax_.target; }
  std::span<const ir::Segment> segments() const override { return segments_.all; }
  std::span<const ir::Symbol> symbols() const override { return segments_.symbols; }
  std::span<const ir::KernelInfo> kernels() const override { return kernels_; }

  std::optional<uint32_t> askForRegisters(size_t kernel, std::string_view target) const override {
    const Function& function = syntax_.functions[entries_.at(kernel).function];
    const std::string name(function.name);
    if (const std::optional<size_t> twin = plainTwinOf(name))
      return plain_->askForRegisters(*twin, target);
    const Assembled assembled = askPtxas(syntax_.files[function.place.file].text, target, name);
    const auto found = assembled.kernels.find(name);
    if (found == assembled.kernels.end()) return std::nullopt;
    const unsigned limit = entries_[kernel].registerLimit;
    return limit != 0 ? std::min(found->second.registers, limit) : found->second.registers;
  }

  ir::Program liftFor(size_t kernel, unsigned capability) const override {
    const KernelLayout layout = layOutKernel(syntax_, usage_, entries_.at(kernel).function);
    size_t count = 0;
    for (const uint32_t index : layout.functions)
      count += syntax_.functions[index].statements.size();
    if (count > kMostInstructions) {
      fail("kernel {} has {} instructions with its callees, and the limit is {}", layout.info.name,
           count, kMostInstructions);
    }
    KernelContext context{syntax_, usage_, segments_, layout,
                          std::max(capability, architectureNumberOf(syntax_.target))};
    context.program.functions.resize(layout.functions.size());
    for (const uint32_t function : layout.functions) FunctionLifter(context, function).lift();
    if (context.refusals.size() == 1) throw Error(context.refusals.front());
    std::vector<std::string> lines;
    lines.reserve(context.refusals.size());
    for (const Error& refusal : context.refusals) lines.emplace_back(refusal.what());
    if (!lines.empty()) throw Error::fromDiagnostics(join(lines, "\n"));
    return std::move(context.program);
  }

  void completeArguments(size_t kernel, const ir::LaunchFacts& facts,
                         std::span<std::byte> arguments) const override {
    if (const std::optional<uint32_t> offset = entries_.at(kernel).launchTail) {
      const LaunchTail tail{facts.gridWorkspace, facts.launchId, facts.cluster.value_or(Dim3()),
                            facts.cluster.has_value()};
      std::memcpy(&arguments[*offset], &tail, sizeof tail);
    }
  }

 private:
  struct Entry {
    uint32_t function;
    std::optional<uint32_t> launchTail;
    unsigned registerLimit;
  };

  void takePlainRegisters(const Source& source) {
    const size_t mark = source.text.find(kPlainBuildMark);
    if (mark == std::string_view::npos) return;
    const std::string text =
        replaceAll(source.text.substr(mark + kPlainBuildMark.size()), "\n//", "\n");
    plain_ = readModule(text, source.name);
    for (size_t index = 0; index < plain_->kernels().size(); ++index)
      plainIndices_[plain_->kernels()[index].name] = index;
    for (ir::KernelInfo& info : kernels_) {
      const std::optional<size_t> twin = plainTwinOf(info.name);
      if (!twin) continue;
      info.registers = plain_->kernels()[*twin].registers;
      info.mostRegisters = plain_->kernels()[*twin].mostRegisters;
    }
  }

  std::optional<size_t> plainTwinOf(const std::string& kernel) const {
    const auto found = plainIndices_.find(kernel);
    return found != plainIndices_.end() ? std::optional(found->second) : std::nullopt;
  }

  Syntax syntax_;
  Segments segments_;
  Usage usage_;
  std::vector<Entry> entries_;
  std::vector<ir::KernelInfo> kernels_;
  std::unique_ptr<ir::ModuleContents> plain_;  ///< Null unless this was built for check.
  std::map<std::string, size_t> plainIndices_;
};

}  // namespace

std::unique_ptr<ir::ModuleContents> readModule(std::string_view text, std::string_view name) {
  const Source source{text, name};
  return linkModules({&source, 1});
}

std::unique_ptr<ir::ModuleContents> linkModules(std::span<const Source> sources) {
  return std::make_unique<PtxModule>(sources);
}

}  // namespace lockstep::ptx
