// The library that stands for all of NVIDIA's when a program is linked. Each function passes its
// call on: to our runtime, to the driver that the runtime has chosen, and to the stand-in or to
// NVIDIA's library, whichever goes with that driver.
#include <dlfcn.h>

#include <atomic>
#include <cstdint>

#include "support/installation.h"
#include "support/messages.h"
#include "support/process.h"

namespace lockstep {

/// Defined in the copy that has the names of ROCm's libraries.
[[gnu::weak]] extern const bool kStandsForRocm;

namespace {

constexpr std::string_view kDriver = "libcuda.so.1";
constexpr const char* kRuntime = "libcudart.so.13";
constexpr const char* kDriverFunction = "__cudaLockstepDriverFunction";

// The calling convention lets a caller pass more than the callee takes, so one signature with as
// many integers and floats as any of these functions has will do for all.
using Word = uint64_t;
#define EIGHT(Type, x) \
  Type x##0, Type x##1, Type x##2, Type x##3, Type x##4, Type x##5, Type x##6, Type x##7
#define ALL(Integer, Float) \
  EIGHT(Integer, a), EIGHT(Integer, b), EIGHT(Integer, c), Float x, Float y
using Function = Word (*)(ALL(Word, double));

template <Word kResult>
Word answer(ALL([[maybe_unused]] Word, [[maybe_unused]] double)) {
  return kResult;
}

void* open(const std::string& file, int flags = 0) {
  return ::dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL | flags);
}

[[noreturn]] void giveUp(const std::string& why) {
  note("error: {}", why);
  std::_Exit(127);
}

void* openOwn(std::string_view name) {
  void* library = open(privateLibraryFolder() / name);
  if (library == nullptr) giveUp(fmt::format("{}; reinstall lockstep", ::dlerror()));
  return library;
}

/// The copy that the process has, if it is ours: each has its own last errors.
void* runtime() {
  static void* const library = [] {
    void* loaded = open(kRuntime, RTLD_NOLOAD);
    if (loaded == nullptr || ::dlsym(loaded, kDriverFunction) == nullptr)
      loaded = openOwn(kRuntime);
    if (&kStandsForRocm != nullptr)
      reinterpret_cast<void (*)()>(::dlsym(loaded, "__cudaLockstepPreferAmd"))();
    return loaded;
  }();
  return library;
}

void* driverFunction(const char* name) {
  return reinterpret_cast<void* (*)(const char*)>(::dlsym(runtime(), kDriverFunction))(name);
}

bool usesRealGpu() {
  return driverFunction("cuInit") != nullptr && driverFunction("cuLockstepHostWork") == nullptr;
}

/// Where the loader looks, and then where a toolkit usually is.
void* openNvidias(const std::string& name) {
  if (driverFunction("cuLockstepUseRocm") != nullptr)
    giveUp(fmt::format("the stand-in for {} needs the virtual GPU; set LOCKSTEP_DEVICE=virtual",
                       name));
  for (const std::string& toolkit :
       {std::string(), environmentVariable("CUDA_HOME"), environmentVariable("CUDA_PATH"),
        std::string("/usr/local/cuda")}) {
    if (void* library =
            open(toolkit.empty() ? name : fmt::format("{}/lib64/{}", toolkit, name), RTLD_DEEPBIND))
      return library;
  }
  giveUp(
      fmt::format("on a real GPU this program needs NVIDIA's {}; put its folder on "
                  "LD_LIBRARY_PATH, or choose the virtual GPU with LOCKSTEP_DEVICE=virtual",
                  name));
}

Function find(const char* library, const char* name) {
  // Values of CUresult, whose header declares these functions with their true parameters.
  constexpr Word kNeedsNewerDriver = 36, kNoDevice = 100;
  if (library == kDriver) {
    if (void* function = driverFunction(name)) return reinterpret_cast<Function>(function);
    return driverFunction("cuInit") != nullptr ? answer<kNeedsNewerDriver> : answer<kNoDevice>;
  }
  // Our compiler's PTX serves a real GPU too.
  const bool isOurs = std::string_view(name).starts_with("nvrtc");
  void* const handle = library == std::string_view(kRuntime) ? runtime()
                       : isOurs || !usesRealGpu()            ? openOwn(library)
                                                             : openNvidias(library);
  void* const function = ::dlsym(handle, name);
  if (function == nullptr) giveUp(fmt::format("this {} has no {}", library, name));
  return reinterpret_cast<Function>(function);
}

/// Choosing a driver may call back here, so no lock is held meanwhile.
[[gnu::noinline]] Function remember(std::atomic<Function>& known, const char* library,
                                    const char* name) {
  return known = find(library, name);
}

}  // namespace

#define FORWARD(library, name)                                                                   \
  extern "C" [[gnu::visibility("default")]] Word name(ALL(Word, double)) {                       \
    static std::atomic<Function> known = nullptr;                                                \
    const Function function = known.load(std::memory_order_acquire);                             \
    [[clang::musttail]] return (function != nullptr ? function                                   \
                                                    : remember(known, library, #name))(ALL(, )); \
  }
#include "exports.inc"

}  // namespace lockstep
