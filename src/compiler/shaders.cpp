#include "compiler/shaders.h"

#include <nlohmann/json.hpp>

#include "compiler/inputs.h"
#include "compiler/session.h"
#include "compiler/tools.h"
#include "support/error.h"
#include "support/text.h"

namespace lockstep {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ShaderBinding, set, binding, name, isArray, count, isUsed)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ShaderInterface, symbol, blockSize, bindings, pushBytes)

namespace compiler {
namespace {

namespace fs = std::filesystem;

constexpr const char* kPipedName = "stdin";

/// From glslang's "ERROR: FILE:LINE: TEXT" to the form that editors know.
std::string inUsualForm(const Input& input, std::string_view printed) {
  std::vector<std::string> lines;
  for (const std::string_view line : split(printed, '\n')) {
    const bool isError = line.starts_with("ERROR: ");
    if ((!isError && !line.starts_with("WARNING: ")) || contains(line, "compilation errors.") ||
        contains(line, "compilation terminated"))
      continue;
    std::string text(trim(line.substr(line.find(' '))));
    if (text.starts_with(kPipedName))
      text.replace(0, std::string_view(kPipedName).size(), input.name);
    const size_t end = text.find(": ");
    const bool hasPlace = end != std::string::npos && end != 0 && std::isdigit(text[end - 1]) != 0;
    lines.push_back(fmt::format("{}: {}: {}", hasPlace ? text.substr(0, end) : input.name,
                                isError ? "error" : "warning",
                                hasPlace ? text.substr(end + 2) : text));
  }
  return join(lines, "\n");
}

/// glslang cannot read past a byte order mark, which `input` no longer has.
bool isPiped(const Input& input) {
  std::error_code ignored;
  return !input.onDisk || fs::file_size(input.name, ignored) != input.contents.size();
}

std::string compileGlsl(Session& session, const Input& input, bool piped) {
  const std::optional<fs::path> glslang = findGlslang();
  if (!glslang)
    fail("cannot find glslangValidator, which compiles GLSL; on Debian: apt install glslang-tools");
  Command command{*glslang, "--quiet", "--target-env", "vulkan1.3", "-g"};
  std::set<std::string> folders;
  for (const std::string& option : session.options().clangOptions) {
    if (isAmong(option.substr(0, 2), "-D -U -I")) command.push_back(option);
    if (option.starts_with("-I")) folders.insert(option.substr(2));
  }
  if (piped) command.push_back("-I" + fs::absolute(input.name).parent_path().string());
  command.insert(command.end(), {piped ? "--stdin" : input.argument(), "-S", "comp"});
  std::vector key{identityOf(*glslang), fs::current_path().string(), input.name, input.contents};
  key.insert(key.end(), command.begin(), command.end());
  const auto make = [&] {
    const fs::path output = session.scratchFile(".spv"), rule = session.scratchFile(".d");
    command.insert(command.end(), {"-o", output, "--depfile", rule});
    const CapturedRun run = session.runTool(command, piped ? input.contents : "");
    const std::string messages = inUsualForm(input, run.output + '\n' + run.errors);
    if (!run.status.succeeded() && contains(messages, "extension not supported"))
      throw Error::fromDiagnostics(
          fmt::format("{}\n{}: note: {} may be too old; put a newer one first on PATH", messages,
                      input.name, glslang->string()));
    if (!run.status.succeeded())
      throw Error::fromDiagnostics(messages.empty() ? diagnosticsOf(command, run) : messages);
    StageResult result{
        readFile(output), messages, {parseDependencyFile(readFile(rule)), folders, {}}};
    if (piped) result.dependencies.files.erase(kPipedName);
    return result;
  };
  StageResult result = session.run({"compile " + input.name, key, make});
  session.noteFilesRead(result.dependencies.files);
  session.keep(input.stem() + ".glsl.spv", result.product);
  return std::move(result.product);
}

}  // namespace

std::string translateShader(Session& session, const Input& input) {
  const bool isGlsl = input.language == Language::Glsl;
  const bool piped = isGlsl && isPiped(input);
  const ShaderOptions& options = session.options().shader;
  const ShaderRequest request{.name = input.name,
                              .bytes = isGlsl ? compileGlsl(session, input, piped) : input.contents,
                              .sourceAlias = piped ? kPipedName : "",
                              .options = options,
                              .isAmd = session.isAmd(),
                              .waveSize = session.waveSize(),
                              .forCheck = session.options().forCheck,
                              .checkedKernels = session.checkedKernels(),
                              .forDebugger = session.options().forDebugger};
  std::vector key{
      identityOf(pluginPath("spirv")),
      request.name,
      request.bytes,
      request.sourceAlias,
      options.entryPoint,
      join(request.checkedKernels, "\n"),
      fmt::format("{} {} {} {} {} {} {}", request.forDebugger, request.isAmd, request.waveSize,
                  request.forCheck, options.isRobust, options.hasBaseGroup, options.isForDriver)};
  for (const auto& [id, value] : options.constants) key.push_back(fmt::format("{}={}", id, value));
  const auto make = [&] {
    TranslatedShader shader;
    loadPlugin<decltype(lockstepTranslateSpirv)>("spirv", "lockstepTranslateSpirv")(request,
                                                                                    shader);
    const std::string interface =
        nlohmann::json(shader.interface)
            .dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    return StageResult{.product = interface + '\n' + shader.text};
  };
  const std::string product = session.run({"translate " + input.name, key, make}).product;
  const size_t end = product.find('\n');
  session.noteShader(nlohmann::json::parse(product.substr(0, end)).get<ShaderInterface>());
  return product.substr(end + 1);
}

}  // namespace compiler
}  // namespace lockstep
