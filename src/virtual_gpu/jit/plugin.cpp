#include <fmt/format.h>
#include <llvm/Config/llvm-config.h>

#include "ir/text.h"
#include "support/cache.h"
#include "virtual_gpu/jit/backend.h"
#include "virtual_gpu/jit/pipeline.h"

namespace lockstep::jit {
namespace {

std::string cacheKey(const Request& request, const host::Processor& host) {
  const auto& [block, sharedBytes, argumentBytes] = request.specialisation;
  return fmt::format("jit {} {} {} {} {},{},{} {} {} {}\n{}", ownBinaryStamp(), LLVM_VERSION_STRING,
                     host.cpu, host.features, block.x, block.y, block.z, sharedBytes, argumentBytes,
                     fmt::join(request.program->blockSizeOffsets, ","),
                     ir::toText(*request.program));
}

Outcome compileOrLoad(const Request& request) {
  initialiseLlvm();
  const host::Processor& host = host::thisProcessor();
  const Cache cache;
  const ir::Program& program = *request.program;
  std::string key = cacheKey(request, host);
  std::optional<Resumption> resumption;
  if (request.paused != nullptr) {
    resumption = planResumption(program, *request.paused, request.specialisation.block,
                                resumptionOf(request.earlier));
    key += resumption->toText();
  }
  if (const std::optional<std::string> object = cache.load(key)) {
    return {.kernel = loadObject(program, *object, std::move(resumption)), .fromCache = true};
  }
  if (request.onlyIfCached) return {.whyNot = "it is not in the cache"};
  const std::vector<AnalysedFunction> functions = prepareKernel(
      program, request.specialisation, host.registerBytes, resumption ? &*resumption : nullptr);
  checkStillWanted(request);
  const std::string object = compileToObject(request, functions, host);
  cache.store(key, object);
  return {.kernel = loadObject(program, object, std::move(resumption))};
}

}  // namespace
}  // namespace lockstep::jit

LOCKSTEP_PLUGIN_ENTRY void lockstepJitCompile(const lockstep::jit::Request& request,
                                              lockstep::jit::Outcome& outcome) {
  try {
    outcome = lockstep::jit::compileOrLoad(request);
  } catch (const lockstep::Error& error) {
    outcome.whyNot = error.what();
  }
}
