// Listens to clang's diagnostics, and proposes the edits that they call for.
#include "compiler/clang/nvcc_dialect.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Basic/Cuda.h>
#include <clang/Basic/DiagnosticParse.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Frontend/ChainedDiagnosticConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>

#include <fstream>
#include <map>
#include <ranges>
#include <set>

#include <clang/Basic/DiagnosticAST.h>
#include "compiler/clang/plugin/source_edits.h"
#include "support/library_files.h"

namespace lockstep::compiler {
namespace {

namespace diag = clang::diag;
using clang::CUDAFunctionTarget;
using clang::SourceLocation;

/// What one file needs.
struct Edits {
  using Apply = std::function<std::string(const std::string& source, size_t offset)>;

  bool hasRegisterNames = false;
  bool mayHaveSplitChevrons = false;
  bool mayLackCommas = false;
  std::map<size_t, Apply> byOffset;
};

/// Two declarations of one function that name different sides.
struct Conflict {
  SourceLocation place;
  CUDAFunctionTarget later;
  CUDAFunctionTarget earlier;
  bool wouldOverload = false;
};

CUDAFunctionTarget targetIn(const clang::Diagnostic& diagnostic, unsigned argument) {
  return static_cast<CUDAFunctionTarget>(diagnostic.getRawArg(argument));
}

class Listener final : public clang::DiagnosticConsumer {
 public:
  Listener(const clang::SourceManager& sources, std::string proposal)
      : sources_(sources), proposal_(std::move(proposal)) {}

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic& diagnostic) override {
    const std::optional<Conflict> conflict = std::exchange(conflict_, std::nullopt);
    if (diagnostic.getLocation().isInvalid()) return;
    if (level >= clang::DiagnosticsEngine::Error) noteError(diagnostic);
    if (conflict && diagnostic.getID() == diag::note_previous_declaration)
      mergeDeclarations(*conflict, diagnostic.getLocation());
  }

  void EndSourceFile() override {
    if (wanted_.empty() && met_.empty()) return;
    std::ofstream file(proposal_);
    for (const std::string_view what : met_) file << what << '\0' << '\0';
    for (const auto& [id, edits] : wanted_) {
      const std::string before = sources_.getBufferData(id).str();
      std::string text = before;
      for (const auto& [offset, apply] : std::views::reverse(edits.byOffset))
        text = apply(text, offset);
      if (edits.hasRegisterNames) text = escapeRegisterNames(text);
      if (edits.mayHaveSplitChevrons) text = joinChevrons(text);
      if (edits.mayLackCommas) text = separateOperands(text);
      if (text != before) file << nameOf(id) << '\0' << text << '\0';
    }
  }

 private:
  void noteError(const clang::Diagnostic& error) {
    const SourceLocation place = error.getLocation();
    switch (error.getID()) {
      case diag::err_asm_invalid_escape:
        for (const SourceLocation each : spellingsOf(place)) editsAt(each).hasRegisterNames = true;
        return;
      case diag::err_expected_expression:
        for (const SourceLocation each : spellingsOf(place))
          editsAt(each).mayHaveSplitChevrons = true;
        return;
      case diag::err_expected:
        for (const SourceLocation each : spellingsOf(place)) editsAt(each).mayLackCommas = true;
        return;
      case diag::err_shared_var_init:
        return edit(place, leaveUnconstructed);
      case diag::err_cuda_extern_shared:
        return edit(place, placeInDynamicShared);
      case diag::err_ref_bad_target:
        if (targetIn(error, 3) == CUDAFunctionTarget::HostDevice)
          edit(place, inlineEnclosingFunction);
        return;
      // Without the keyword, clang reads `T::f<N>(x)` as two comparisons, and may not notice why.
      case diag::err_template_kw_missing:
      case diag::err_ovl_unresolvable:
      case diag::err_bound_member_function:
        return editWithMacros(place, markMemberTemplate);
      case diag::err_missing_dependent_template_keyword:
        return editWithMacros(place, markDependentTemplate);
      case diag::err_typename_missing:
      case diag::err_typename_missing_template:
        return editWithMacros(place, markDependentType);
      case diag::err_cuda_ovl_target:
        conflict_ = {place, targetIn(error, 0), targetIn(error, 2)};
        return;
      case diag::warn_offload_incompatible_redeclare:
        conflict_ = {place, targetIn(error, 0), targetIn(error, 1), /*wouldOverload=*/true};
        met_.insert(kMetOverload);
        return;
      case diag::err_redefinition:
      case diag::err_param_default_argument_redefinition:
      case diag::err_member_redeclared:
      case diag::err_constructor_redeclared:
      case diag::err_destructor_redeclared:
      case diag::err_conv_function_redeclared:
        met_.insert(kMetRedefinition);
        return;
      default:
        return;
    }
  }

  /// With nvcc, a function runs wherever any of its declarations says.
  void mergeDeclarations(const Conflict& conflict, SourceLocation previous) {
    using enum CUDAFunctionTarget;
    const auto isInLibrary = [&](SourceLocation place) {
      return isLibraryFile(nameOf(sources_.getFileID(sources_.getFileLoc(place))));
    };
    // A device version of a library's host function is meant to be another function.
    if (conflict.wouldOverload && (isInLibrary(conflict.place) || isInLibrary(previous))) return;

    const bool isKernel = conflict.later == Global || conflict.earlier == Global;
    // An unmarked declaration follows a __device__ one. One that says __host__ is met again.
    const CUDAFunctionTarget both = isKernel                 ? Global
                                    : conflict.wouldOverload ? Device
                                                             : HostDevice;
    const char* attributes = isKernel         ? "__global__"
                             : both == Device ? "__device__"
                                              : "__host__ __device__";
    const auto complete = [&](SourceLocation place, CUDAFunctionTarget own) {
      if (own == both || own == HostDevice || (isKernel && own == Device)) return;
      edit(place, [attributes](const std::string& source, size_t offset) {
        return addAttributes(source, offset, attributes);
      });
    };
    complete(conflict.place, conflict.later);
    complete(previous, conflict.earlier);
  }

  /// Where a place is in the file, and in each macro that its text came through.
  std::vector<SourceLocation> spellingsOf(SourceLocation place) const {
    std::vector places{sources_.getFileLoc(place)};
    for (; place.isMacroID(); place = sources_.getImmediateMacroCallerLoc(place)) {
      places.push_back(
          sources_.getSpellingLoc(sources_.isMacroArgExpansion(place)
                                      ? sources_.getImmediateExpansionRange(place).getBegin()
                                      : place));
    }
    // What ## and # make is in no file.
    std::erase_if(places, [&](SourceLocation each) {
      return !sources_.getFileEntryRefForID(sources_.getFileID(each));
    });
    return places;
  }

  Edits& editsAt(SourceLocation spelling) { return wanted_[sources_.getFileID(spelling)]; }

  void edit(SourceLocation place, const Edits::Apply& apply) {
    const SourceLocation inFile = sources_.getFileLoc(place);
    editsAt(inFile).byOffset[sources_.getFileOffset(inFile)] = apply;
  }

  void editWithMacros(SourceLocation place, const Edits::Apply& apply) {
    for (const SourceLocation each : spellingsOf(place)) edit(each, apply);
  }

  std::string_view nameOf(clang::FileID id) const {
    const clang::OptionalFileEntryRef file = sources_.getFileEntryRefForID(id);
    return file ? file->getName() : "";
  }

  const clang::SourceManager& sources_;
  std::string proposal_;
  std::map<clang::FileID, Edits> wanted_;
  std::set<std::string_view> met_;
  std::optional<Conflict> conflict_;  ///< Of the last diagnostic, whose note comes next.
};

class Action final : public clang::PluginASTAction {
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef /*file*/) override {
    clang::DiagnosticsEngine& engine = compiler.getDiagnostics();
    engine.setClient(new clang::ChainedDiagnosticConsumer(
        engine.takeClient(), std::make_unique<Listener>(compiler.getSourceManager(), proposal_)));
    return std::make_unique<clang::ASTConsumer>();
  }
  bool ParseArgs(const clang::CompilerInstance& /*compiler*/,
                 const std::vector<std::string>& arguments) override {
    if (!arguments.empty()) proposal_ = arguments.front();
    return !arguments.empty();
  }
  ActionType getActionType() override { return AddBeforeMainAction; }

  std::string proposal_;
};

const clang::FrontendPluginRegistry::Add<Action> kRegistration(kDialectPlugin,
                                                               "takes nvcc's dialect");

}  // namespace
}  // namespace lockstep::compiler
