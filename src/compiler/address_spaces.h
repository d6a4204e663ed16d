// LLVM's numbers for the address spaces. NVPTX and AMDGPU agree on all but the last two.
#pragma once

namespace lockstep::compiler {

constexpr unsigned kGenericSpace = 0;
constexpr unsigned kGlobalSpace = 1;
constexpr unsigned kSharedSpace = 3;
constexpr unsigned kConstantSpace = 4;
constexpr unsigned kPrivateSpace = 5;
constexpr unsigned kAmdBufferSpace = 7;
constexpr unsigned kNvptxParameterSpace = 101;

}  // namespace lockstep::compiler
