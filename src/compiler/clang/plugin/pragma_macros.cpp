#include "compiler/clang/plugin/pragma_macros.h"

#include <clang/Lex/Preprocessor.h>

namespace lockstep::compiler {
namespace {

class Rewriter final : public clang::PPCallbacks {
 public:
  explicit Rewriter(clang::Preprocessor& preprocessor) : preprocessor_(preprocessor) {}

  void MacroDefined(const clang::Token& name, const clang::MacroDirective* directive) override {
    const clang::MacroInfo& old = *directive->getMacroInfo();
    const llvm::ArrayRef<clang::Token> body = old.tokens();
    if (old.isFunctionLike() || body.size() < 2 || body[0].isNot(clang::tok::hash) ||
        preprocessor_.getSpelling(body[1]) != "pragma")
      return;
    std::string pragma;
    for (const clang::Token& token : body.drop_front(2))
      pragma += (token.hasLeadingSpace() ? " " : "") + preprocessor_.getSpelling(token);

    clang::MacroInfo* fresh = preprocessor_.AllocateMacroInfo(old.getDefinitionLoc());
    fresh->setDefinitionEndLoc(old.getDefinitionEndLoc());
    fresh->setIsAllowRedefinitionsWithoutWarning(true);
    fresh->setTokens(tokensOf("_Pragma(\"" + clang::Lexer::Stringify(pragma) + "\")"),
                     preprocessor_.getPreprocessorAllocator());
    preprocessor_.appendDefMacroDirective(name.getIdentifierInfo(), fresh);
  }

 private:
  std::vector<clang::Token> tokensOf(const std::string& text) const {
    clang::SourceManager& sources = preprocessor_.getSourceManager();
    const clang::FileID file =
        sources.createFileID(llvm::MemoryBuffer::getMemBufferCopy(text, "<pragma>"));
    clang::Lexer lexer(file, sources.getBufferOrFake(file), sources, preprocessor_.getLangOpts());
    std::vector<clang::Token> tokens;
    for (bool isLast = false; !isLast;) {
      clang::Token& token = tokens.emplace_back();
      isLast = lexer.LexFromRawLexer(token);
      token.clearFlag(clang::Token::StartOfLine);
      if (token.is(clang::tok::raw_identifier)) preprocessor_.LookUpIdentifierInfo(token);
    }
    return tokens;
  }

  clang::Preprocessor& preprocessor_;
};

}  // namespace

void obeyPragmasInMacros(clang::Preprocessor& preprocessor) {
  preprocessor.addPPCallbacks(std::make_unique<Rewriter>(preprocessor));
}

}  // namespace lockstep::compiler
