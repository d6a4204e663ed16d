#include "compiler/clang/vendor_sdk.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "support/text.h"

namespace lockstep::compiler {
namespace {

namespace fs = std::filesystem;

constexpr std::array kTelltales{"crt/host_config.h", "hip/hip_version.h"};

/// Libraries of the two SDKs, and the runtime's own headers that programs have been seen to name.
constexpr std::array kVendorPrefixes{
    "cublas",   "cudnn",    "cufft",     "cufile",     "cupti",     "curand",   "cusolver",
    "cusparse", "cutensor", "cuda_",     "cudaEGL",    "cudaGL",    "nccl",     "npp",
    "nvrtc",    "nvjpeg",   "nvJitLink", "nvToolsExt", "nvtx",      "nvml",     "hipblas",
    "hipcub",   "hipfft",   "hiprand",   "hipsolver",  "hipsparse", "rocblas",  "rocfft",
    "rocprim",  "rocrand",  "rocsolver", "rocsparse",  "sm_",       "texture_", "surface_"};

/// Where the headers that `folder` links to really are.
std::vector<fs::path> linkedSdks(const fs::path& folder) {
  std::vector<fs::path> sdks;
  std::error_code error;
  for (const char* telltale : kTelltales) {
    const fs::path real = fs::canonical(folder / telltale, error).parent_path().parent_path();
    if (!error && !fs::equivalent(real, folder, error)) sdks.push_back(real);
  }
  return sdks;
}

}  // namespace

bool holdsVendorHeaders(const fs::path& folder) {
  std::error_code ignored;
  return std::ranges::any_of(
      kTelltales, [&](const char* telltale) { return fs::exists(folder / telltale, ignored); });
}

bool hasVendorName(std::string_view name) {
  return name == "crt" || name == "hip" ||
         std::ranges::any_of(kVendorPrefixes,
                             [&](const char* prefix) { return name.starts_with(prefix); });
}

std::vector<std::string> vendorEntriesOf(const fs::path& folder) {
  std::vector<std::string> entries;
  if (!holdsVendorHeaders(folder)) return entries;
  const std::vector<fs::path> sdks = linkedSdks(folder);
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    const bool isLinked =
        entry.is_symlink(ignored) &&
        std::ranges::count(sdks, fs::canonical(entry.path(), ignored).parent_path()) != 0;
    if (isLinked || hasVendorName(entry.path().filename().string()))
      entries.push_back(entry.path());
  }
  std::ranges::sort(entries);
  return entries;
}

std::string overlayThatHides(const std::vector<std::string>& paths) {
  std::vector<std::string> roots;
  roots.reserve(paths.size());
  for (const std::string& path : paths) {
    roots.push_back(fmt::format("{{type: file, name: '{}', external-contents: /nonexistent}}",
                                replaceAll(path, "'", "''")));
  }
  return fmt::format("{{version: 0, roots: [\n{}]}}\n", join(roots, ",\n"));
}

}  // namespace lockstep::compiler
