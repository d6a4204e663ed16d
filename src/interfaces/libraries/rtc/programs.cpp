// NVRTC's entry points.
#include <nvrtc.h>

#include <algorithm>
#include <cstring>
#include <set>

#include "interfaces/driver/handle_table.h"
#include "interfaces/libraries/common/entry.h"
#include "interfaces/libraries/rtc/compilation.h"

namespace lockstep::libraries::rtc {
namespace {

constexpr Statuses<nvrtcResult> kRtc{"NVRTC", NVRTC_ERROR_INVALID_INPUT, NVRTC_ERROR_OUT_OF_MEMORY,
                                     NVRTC_ERROR_INTERNAL_ERROR, NVRTC_ERROR_INTERNAL_ERROR};

struct Program {
  Request request;
  bool isCompiled = false;
  bool isForHardware = false;
  std::string log;
  Result result;
};

driver::HandleTable<nvrtcProgram, Program>& programs() {
  // Never destroyed: the program's own destructors may still use theirs.
  static auto& table = *new driver::HandleTable<nvrtcProgram, Program>;
  return table;
}

template <class Body>
nvrtcResult with(nvrtcProgram handle, Body body) {
  return kRtc.guarded([&] {
    const std::shared_ptr<Program> program = programs().find(handle);
    c_api::require(program != nullptr, NVRTC_ERROR_INVALID_PROGRAM);
    body(*program);
  });
}

std::set<int> architectures() {
  std::set<int> numbers;
  for (const Target& target : allTargets()) {
    if (!target.features.isMachineCode) numbers.insert(static_cast<int>(target.number()));
  }
  return numbers;
}

std::string_view terminated(const std::string& text) { return {text.c_str(), text.size() + 1}; }
std::string_view logOf(const Program& program) { return terminated(program.log); }
std::string_view ptxOf(const Program& program) { return terminated(program.result.code); }

/// Drivers tell the kind of a module from its contents, so this can hold PTX.
std::string_view cubinOf(const Program& program) {
  return program.isForHardware ? ptxOf(program) : std::string_view();
}

template <class Parse>
void build(Program& program, int optionCount, const char* const* options, Parse parse) {
  kRtc.require(optionCount == 0 || (optionCount > 0 && options != nullptr));
  std::vector<std::string> words;
  for (const char* option : std::span(options, optionCount))
    words.emplace_back(&kRtc.deref(option));
  program.log.clear();
  nvrtcResult failure = NVRTC_ERROR_INVALID_OPTION;
  try {
    Choices choices = parse(words);
    failure = NVRTC_ERROR_COMPILATION;
    choices.options.onWarning = [&](std::string_view text) {
      program.log.append(text).push_back('\n');
    };
    program.result = compileProgram(program.request, choices);
    program.isForHardware = choices.isForHardware;
    program.isCompiled = true;
  } catch (const Error& error) {
    program.log += fmt::format("{}{}\n", error.located() ? "" : "error: ", error.what());
    throw ApiError{failure};
  }
}

}  // namespace

#define UNSUPPORTED(name) LOCKSTEP_UNSUPPORTED(kRtc, name)
#include "interfaces/libraries/rtc/hip_entry.h"
#include "interfaces/libraries/rtc/unsupported.inc"

extern "C" {

const char* nvrtcGetErrorString(nvrtcResult result) {
  constexpr std::array kNames{"NVRTC_SUCCESS",
                              "NVRTC_ERROR_OUT_OF_MEMORY",
                              "NVRTC_ERROR_PROGRAM_CREATION_FAILURE",
                              "NVRTC_ERROR_INVALID_INPUT",
                              "NVRTC_ERROR_INVALID_PROGRAM",
                              "NVRTC_ERROR_INVALID_OPTION",
                              "NVRTC_ERROR_COMPILATION",
                              "NVRTC_ERROR_BUILTIN_OPERATION_FAILURE",
                              "NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION",
                              "NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION",
                              "NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID",
                              "NVRTC_ERROR_INTERNAL_ERROR"};
  return result < kNames.size() ? kNames[result] : "NVRTC_ERROR unknown";
}

nvrtcResult nvrtcVersion(int* major, int* minor) {
  return kRtc.guarded([&] {
    kRtc.deref(major) = CUDA_VERSION / 1000;
    kRtc.deref(minor) = CUDA_VERSION % 1000 / 10;
  });
}

nvrtcResult nvrtcGetNumSupportedArchs(int* count) {
  return kRtc.guarded([&] { kRtc.deref(count) = static_cast<int>(architectures().size()); });
}
nvrtcResult nvrtcGetSupportedArchs(int* numbers) {
  return kRtc.guarded([&] { std::ranges::copy(architectures(), &kRtc.deref(numbers)); });
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram* program, const char* source, const char* name,
                               int headerCount, const char* const* headers,
                               const char* const* headerNames) {
  return kRtc.guarded([&] {
    c_api::require(program != nullptr, NVRTC_ERROR_INVALID_PROGRAM);
    kRtc.require(source != nullptr && headerCount >= 0 &&
                 (headerCount == 0 || (headers != nullptr && headerNames != nullptr)));
    const auto made = std::make_shared<Program>();
    made->request.name = name != nullptr && *name != '\0' ? name : "default_program";
    made->request.source = source;
    for (int index = 0; index < headerCount; ++index)
      made->request.headers.emplace(&kRtc.deref(headerNames[index]), &kRtc.deref(headers[index]));
    *program = programs().add(made);
  });
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram* program) {
  return with(program != nullptr ? *program : nullptr,
              [&](Program&) { programs().removeIfPresent(std::exchange(*program, nullptr)); });
}

nvrtcResult nvrtcAddNameExpression(nvrtcProgram program, const char* expression) {
  return with(program, [&](Program& own) {
    c_api::require(!own.isCompiled, NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION);
    own.request.expressions.emplace_back(&kRtc.deref(expression));
  });
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int optionCount, const char* const* options) {
  return with(program, [&](Program& own) { build(own, optionCount, options, parseOptions); });
}

nvrtcResult nvrtcLockstepCompileHip(nvrtcProgram program, int optionCount,
                                    const char* const* options, const char* target) {
  const auto parse = [&](std::span<const std::string> words) {
    return parseHipOptions(words, target);
  };
  return with(program, [&](Program& own) { build(own, optionCount, options, parse); });
}

nvrtcResult nvrtcGetLoweredName(nvrtcProgram program, const char* expression, const char** name) {
  return with(program, [&](const Program& own) {
    c_api::require(own.isCompiled, NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION);
    const std::vector<std::string>& known = own.request.expressions;
    const auto found = std::ranges::find(known, std::string_view(&kRtc.deref(expression)));
    c_api::require(found != known.end(), NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID);
    kRtc.deref(name) = own.result.symbols[found - known.begin()].c_str();
  });
}

#define DEFINE_OUTPUT(Name, bytesOf)                                                            \
  nvrtcResult nvrtcGet##Name##Size(nvrtcProgram program, size_t* bytes) {                       \
    return with(program, [&](const Program& own) { kRtc.deref(bytes) = bytesOf(own).size(); }); \
  }                                                                                             \
  nvrtcResult nvrtcGet##Name(nvrtcProgram program, char* to) {                                  \
    return with(program,                                                                        \
                [&](const Program& own) { std::ranges::copy(bytesOf(own), &kRtc.deref(to)); }); \
  }
DEFINE_OUTPUT(ProgramLog, logOf)
DEFINE_OUTPUT(PTX, ptxOf)
DEFINE_OUTPUT(CUBIN, cubinOf)

}  // extern "C"
}  // namespace lockstep::libraries::rtc
