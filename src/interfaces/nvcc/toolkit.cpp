#include "interfaces/nvcc/toolkit.h"

#include <fmt/core.h>

#include <cctype>

#include "support/installation.h"
#include "target/target.h"

namespace lockstep::nvcc {

std::filesystem::path toolkitFolder() { return privateLibraryFolder().string() + "-toolkit"; }

std::string describeToolkit(std::string_view target) {
  return fmt::format(R"(#$ TOP={0}
#$ PATH={0}/bin
#$ INCLUDES="-I{0}/include"
#$ LIBRARIES="-L{0}/lib64"
#$ lockstep -arch compute_{1}
#$ "{0}/bin/host-link" "-L{0}/lib64" -lcudadevrt -lcudart_static -lstdc++ -lm)",
                     toolkitFolder().string(), architectureNumberOf(target));
}

std::string listArchitectures(std::string_view prefix) {
  std::string text;
  for (const Target& target : allTargets()) {
    if (!target.features.isMachineCode && std::isdigit(target.name.back()) != 0)
      text += fmt::format("{}_{}\n", prefix, target.number());
  }
  return text;
}

}  // namespace lockstep::nvcc
