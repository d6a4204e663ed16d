// String attributes that say how a function is to be compiled. Unlike an option, they stay with a
// relocatable object's code until it is linked.
#pragma once

namespace lockstep::compiler {

/// How a front end marks a kernel.
constexpr const char* kKernelMark = "gpu_kernel";

/// What C++ leaves undefined goes as with hipcc for AMD's GPUs, and not as with nvcc.
constexpr const char* kHipccMark = "lockstep-hipcc";

/// For floats. Fast division is the cheaper one, and gives 0 for a divisor above 2^126.
constexpr const char* kFastFunctionsMark = "lockstep-fast-functions";
constexpr const char* kFastDivisionMark = "lockstep-fast-division";
constexpr const char* kInexactDivisionMark = "lockstep-inexact-division";
constexpr const char* kInexactRootMark = "lockstep-inexact-root";
constexpr const char* kFlushMark = "lockstep-flush";

/// With a number: the most registers that a kernel without launch bounds may use.
constexpr const char* kRegistersMark = "lockstep-registers";

/// On a kernel: what each parameter holds, as Compiled::parameterTypes has it, joined by commas.
/// An empty entry stands for what the LLVM type says.
/// clang's plugin writes it, and any other marks of the kernel, as a section: NAME=VALUE
/// NAME=VALUE.
constexpr const char* kParametersMark = "lockstep-parameters";

/// The optimizer's, on a kernel whose parameters need a recent version of PTX.
constexpr const char* kLargeParametersMark = "lockstep-large-parameters";

}  // namespace lockstep::compiler
