#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "support/text.h"
#include "tools/report/inspect.h"
#include "tools/report/source_text.h"
#include "tools/report/wording.h"

namespace lockstep::report {
namespace {

constexpr size_t kNoteColumn = 68;

class Listing {
 public:
  Listing(const Inspection& inspection, const InspectedKernel& kernel, SourceText& sources,
          bool withDependencies)
      : kernel_(kernel),
        sources_(sources),
        rdna3_(isRdna3(inspection)),
        withDependencies_(withDependencies) {}

  std::string text() {
    text_ =
        rdna3_ ? "   address  live VGPRs, SGPRs; a | for each divergent region; ~ marks estimates\n"
               : "      line  live 32-bit registers, predicates; a | for each divergent region\n";
    for (size_t number = 0; number < kernel_.basicBlocks.size(); ++number) {
      const InspectedBlock& block = kernel_.basicBlocks[number];
      addHeading(number, block);
      for (uint32_t index = block.first; index < block.end; ++index) {
        addSource(kernel_.instructions[index].source);
        addInstruction(kernel_.instructions[index]);
      }
    }
    return std::move(text_);
  }

 private:
  std::string positionOf(const InspectedInstruction& instruction) const {
    return rdna3_ ? fmt::format("{:#x}", instruction.position)
                  : std::to_string(instruction.position);
  }

  void addHeading(size_t number, const InspectedBlock& block) {
    if (number != 0 && !block.function.empty())
      text_ += fmt::format("\n{}:\n", printable(block.function));
    std::vector<std::string> successors;
    successors.reserve(block.successors.size());
    for (const uint32_t each : block.successors) successors.push_back(fmt::format("B{}", each));
    text_ += fmt::format("B{} -> {}", number, successors.empty() ? "end" : join(successors, ", "));
    if (rdna3_)
      text_ += fmt::format("  (~{} issue + ~{} stall cycles)", block.estimatedIssueCycles,
                           block.estimatedStallCycles);
    text_ += '\n';
    shown_ = {};
  }

  void addSource(const SourceLocation& place) {
    if (place.line == 0 || (place.line == shown_.line && place.file == shown_.file)) return;
    shown_ = place;
    const std::string line = printable(shortened(trim(sources_.line(place)), 100));
    text_ += fmt::format("  {}{}{}\n", shortPlace(place), line.empty() ? "" : "  ", line);
  }

  std::vector<std::string> commentsOn(const InspectedInstruction& instruction) const {
    std::vector<std::string> comments;
    comments.reserve(instruction.notes.size() + 2);
    for (const InspectionNote& note : instruction.notes) comments.push_back(printable(note.text));
    if (instruction.estimatedStallCycles != 0)
      comments.push_back("stalls ~" + counted(instruction.estimatedStallCycles, "cycle"));
    if (!withDependencies_ || instruction.dependencies.empty()) return comments;
    std::vector<std::string> named;
    named.reserve(instruction.dependencies.size());
    for (const RegisterDependency& each : instruction.dependencies) {
      named.push_back(fmt::format("{} {} {}", each.kind, each.registerName,
                                  positionOf(kernel_.instructions[each.on])));
    }
    comments.push_back(join(named, ", "));
    return comments;
  }

  void addInstruction(const InspectedInstruction& instruction) {
    constexpr unsigned kDeepest = 12;
    std::string line = fmt::format(
        "{:>10} {:3} {:3}  {}{}{}", positionOf(instruction), instruction.liveVector,
        instruction.liveScalar, std::string(std::min(instruction.maskDepth, kDeepest), '|'),
        instruction.maskDepth == 0 ? "" : " ", printable(instruction.text));
    const std::vector<std::string> comments = commentsOn(instruction);
    if (comments.empty() || line.size() > kNoteColumn) text_ += std::exchange(line, "") + '\n';
    for (const std::string& comment : comments)
      text_ += fmt::format("{:{}} ; {}\n", std::exchange(line, ""), kNoteColumn, comment);
  }

  const InspectedKernel& kernel_;
  SourceText& sources_;
  bool rdna3_;
  bool withDependencies_;
  SourceLocation shown_;
  std::string text_;
};

}  // namespace

std::string toListing(const Inspection& inspection, bool withDependencies) {
  SourceText sources;
  std::vector<std::string> kernels;
  kernels.reserve(inspection.kernels.size());
  for (const InspectedKernel& kernel : inspection.kernels) {
    kernels.push_back(describeKernel(inspection, kernel) + "\n" +
                      Listing(inspection, kernel, sources, withDependencies).text());
  }
  return join(kernels, "\n");
}

}  // namespace lockstep::report
