// The structures that HIP lays out otherwise than CUDA.
#pragma once

#include <hip/hip_runtime_api.h>

#include "support/conversions.h"

namespace lockstep::runtime {

#define LOCKSTEP_TWINS(Name)                          \
  void assign(cuda##Name& to, const hip##Name& from); \
  void assign(hip##Name& to, const cuda##Name& from);
LOCKSTEP_TWINS(FuncAttributes)
LOCKSTEP_TWINS(KernelNodeParams)
LOCKSTEP_TWINS(MemsetParams)
LOCKSTEP_TWINS(GraphNodeParams)
LOCKSTEP_TWINS(GraphInstantiateParams)
LOCKSTEP_TWINS(ResourceDesc)
LOCKSTEP_TWINS(TextureDesc)
#undef LOCKSTEP_TWINS

/// Stands for a pointer to CUDA's structure. Unless that is constant, it is copied back.
template <class Cuda, class Hip>
class Twin {
 public:
  explicit Twin(Hip* original) : original_(original) {
    if (original != nullptr) assign(copy_, *original);
  }
  ~Twin() {
    if constexpr (!std::is_const_v<Hip>) {
      if (original_ != nullptr) assign(*original_, copy_);
    }
  }
  Twin(const Twin&) = delete;
  Twin& operator=(const Twin&) = delete;

  // NOLINTNEXTLINE(google-explicit-constructor)
  operator Cuda*() { return original_ != nullptr ? &copy_ : nullptr; }

 private:
  Hip* original_;
  std::remove_const_t<Cuda> copy_{};
};

}  // namespace lockstep::runtime

template <class Cuda, class Hip>
  requires requires(std::remove_const_t<Cuda> to, Hip from) {
    lockstep::runtime::assign(to, from);
  } && (!std::is_same_v<Cuda, Hip>)
struct lockstep::Conversion<Cuda*, Hip*> {
  static auto of(Hip* original) { return runtime::Twin<Cuda, Hip>(original); }
};

template <>
struct lockstep::Conversion<cudaDeviceP2PAttr, hipDeviceP2PAttr> {
  static auto of(hipDeviceP2PAttr attribute) {
    return static_cast<cudaDeviceP2PAttr>(attribute + 1);
  }
};
