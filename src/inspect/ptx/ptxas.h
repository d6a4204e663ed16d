// PTX has only virtual registers, so real figures can come only from NVIDIA's assembler.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace lockstep::inspection {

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

/// Reads what `ptxas -v` prints.
Assembled parsePtxasLog(std::string_view log);

/// Runs the ptxas on PATH, if there is one.
Assembled askPtxas(std::string_view ptx, std::string_view target);

}  // namespace lockstep::inspection
