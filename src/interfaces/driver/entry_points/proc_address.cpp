// Finds an entry point from its plain name and the version of CUDA that the caller was built for.
#include <dlfcn.h>

#include <array>
#include <cctype>
#include <cstring>
#include <filesystem>
#include <string>

#include "interfaces/driver/api_error.h"
#include "support/messages.h"

namespace lockstep::driver {
namespace {

/// When a symbol replaced its predecessor. Those that are not here did so before CUDA 11, or kept
/// the interface, and are right for every caller.
constexpr auto kIntroduced = std::to_array<std::pair<std::string_view, int>>({
    {"cuCtxCreate_v3", 11040},
    {"cuCtxCreate_v4", 12050},
    {"cuCtxGetDevice_v2", 13000},
    {"cuCtxSynchronize_v2", 13000},
    {"cuGetProcAddress_v2", 12000},
    {"cuGraphAddDependencies_v2", 12030},
    {"cuGraphAddKernelNode_v2", 12000},
    {"cuGraphExecKernelNodeSetParams_v2", 12000},
    {"cuGraphExecUpdate_v2", 12000},
    {"cuGraphKernelNodeSetParams_v2", 12000},
    {"cuGraphRemoveDependencies_v2", 12030},
    {"cuGraphGetEdges_v2", 12030},
    {"cuGraphNodeGetDependencies_v2", 12030},
    {"cuGraphNodeGetDependentNodes_v2", 12030},
    {"cuStreamUpdateCaptureDependencies_v2", 12030},
    {"cuGraphAddNode_v2", 12030},
    {"cuGraphKernelNodeGetParams_v2", 12000},
    {"cuMemAdvise_v2", 12020},
    {"cuMemPrefetchAsync_v2", 12020},
    {"cuMemcpy3DBatchAsync_v2", 13000},
    {"cuMemcpyBatchAsync_v2", 13000},
    {"cuStreamBeginCapture_v2", 10010},
    {"cuStreamGetCaptureInfo_v2", 11030},
    {"cuStreamGetCaptureInfo_v3", 12030},
    {"cuStreamGetCtx_v2", 12050},
});

bool existsIn(int version, std::string_view symbol) {
  for (const auto& [known, introduced] : kIntroduced) {
    if (known == symbol) return introduced <= version;
  }
  return true;
}

/// Looks only in this library: the process may have loaded NVIDIA's too.
void* ownSymbol(const std::string& symbol) {
  static void* const library = [] {
    Dl_info info{};
    ::dladdr(reinterpret_cast<void*>(&ownSymbol), &info);
    return ::dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  }();
  // The search goes on into the C library, which has names such as cuserid.
  const bool isDriverName =
      symbol.starts_with("cu") && std::isupper(static_cast<unsigned char>(symbol[2])) != 0;
  return library != nullptr && isDriverName ? ::dlsym(library, symbol.c_str()) : nullptr;
}

void* findEntryPoint(const std::string& name, int version, bool perThread) {
  for (const char* revision : {"_v4", "_v3", "_v2", ""}) {
    const std::string symbol = name + revision;
    void* address = existsIn(version, symbol) ? ownSymbol(symbol) : nullptr;
    if (address == nullptr) continue;
    for (const char* suffix : {"_ptsz", "_ptds"}) {
      if (void* variant = perThread ? ownSymbol(symbol + suffix) : nullptr) return variant;
    }
    return address;
  }
  return nullptr;
}

void explainRuntimeAt(const void* address) {
  Dl_info info{};
  ::dladdr(address, &info);
  const std::string file =
      std::filesystem::path(info.dli_fname != nullptr ? info.dli_fname : "").filename();
  if (file.starts_with("libcudart")) {
    note(
        "error: NVIDIA's {} was loaded before ours, and works only with NVIDIA's driver; in "
        "Python, import lockstep before torch",
        file);
  } else if (file.find(".so") != std::string::npos) {
    note(
        "error: {} cannot use the virtual GPU: it contains NVIDIA's CUDA runtime, which works only "
        "with NVIDIA's driver. If you have its source, rebuild it with `nvcc -cudart shared` (in "
        "CMake, -DCMAKE_CUDA_RUNTIME_LIBRARY=Shared), or with lockstep",
        file);
  } else {
    note(
        "error: this program contains NVIDIA's CUDA runtime, which works only with NVIDIA's "
        "driver; rebuild it with `nvcc -cudart shared` (in CMake, "
        "-DCMAKE_CUDA_RUNTIME_LIBRARY=Shared), or with lockstep");
  }
}

}  // namespace

extern "C" {

CUresult cuGetProcAddress(const char* name, void** function, int version, cuuint64_t flags,
                          CUdriverProcAddressQueryResult* status) {
  return guarded([&] {
    require(name != nullptr && flags <= CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM);
    deref(function) = nullptr;
    require(version <= CUDA_VERSION);
    *function =
        findEntryPoint(name, version, flags == CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM);
    storeIfWanted(status, *function != nullptr ? CU_GET_PROC_ADDRESS_SUCCESS
                                               : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND);
  });
}

// NVIDIA's libraries ask for undocumented tables. NVRTC does without them; the runtime cannot.
__LOCKSTEP_API CUresult cuGetExportTable(const void** table, const CUuuid* id) {
  const void* caller = __builtin_return_address(0);
  return guarded([&] {
    deref(table) = nullptr;
    constexpr std::string_view kRuntimeTable = "\x6b\xd5\xfb\x6c";
    if (std::memcmp(deref(id).bytes, kRuntimeTable.data(), kRuntimeTable.size()) == 0)
      explainRuntimeAt(caller);
    return CUDA_ERROR_NOT_SUPPORTED;
  });
}

}  // extern "C"
}  // namespace lockstep::driver
