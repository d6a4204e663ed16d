// PTX has only virtual registers, so real figures can come only from NVIDIA's assembler.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace lockstep::ptx {

struct AssembledKernel {
  unsigned registers = 0;
  unsigned stackBytes = 0;
  unsigned spillStoreBytes = 0;
  unsigned spillLoadBytes = 0;
};

struct Assembled {
  std::map<std::string, AssembledKernel> kernels;
  std::string failure;  ///< Why there are none.
};

/// Runs the ptxas on PATH, if there is one, on the named kernel or else on all.
Assembled askPtxas(std::string_view ptx, std::string_view target, std::string_view kernel);

}  // namespace lockstep::ptx
