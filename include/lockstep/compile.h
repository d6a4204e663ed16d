// Compiles kernels and programs. Thread-safe; failures are thrown as lockstep::Error.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lockstep/error.h"

namespace lockstep {

/// An input. The extension of its name gives its language.
struct Source {
  std::string name;
  /// Without this, the file `name` is read.
  std::optional<std::string> contents = std::nullopt;
  /// If not empty, the extension to go by instead, such as ".cu".
  std::string language = {};
};

enum class Emit {
  Executable,    ///< A program, linked with lockstep's CUDA runtime.
  Object,        ///< One source's host code, holding its device code.
  DeviceLink,    ///< An object with the relocatable device code of the inputs, for another linker.
  Preprocessed,  ///< One source after the preprocessor, as its device code sees it.
  LlvmIr,        ///< The text that llc is given.
  Assembly,      ///< PTX or RDNA3 assembly.
  Module,        ///< What a driver loads: PTX, or a linked code object.
};

/// For a Vulkan compute shader.
struct ShaderOptions {
  /// May be empty if there is only one.
  std::string entryPoint = {};
  /// Specialisation constants by their ids: "3", "2.5", "true", or the bits, as in "0x40200000".
  std::map<uint32_t, std::string> constants = {};
  /// As Vulkan's robustBufferAccess2: beyond a buffer, a load gives zero and a store does nothing.
  bool isRobust = false;
  /// The kernel's last three parameters are added to gl_WorkGroupID.
  bool hasBaseGroup = false;
  /// Constants that the shader lacks are ignored, and a "main" is named after its source file.
  bool isForDriver = false;
};

struct ShaderBinding {
  unsigned set = 0;
  unsigned binding = 0;
  std::string name;
  bool isArray = false;
  unsigned count = 1;  ///< Of buffers; 0 for an array of any length.
  bool isUsed = false;
};

/// An element of an array of buffers.
struct alignas(16) ShaderDescriptor {
  uint64_t address = 0;
  uint32_t range = 0;  ///< In bytes.
};

/// How to launch a shader's kernel. For each binding it takes an address and a 32-bit size in bytes
/// or, for an array, the address of its descriptors and their number. Each 32-bit word of the push
/// constants follows.
struct ShaderInterface {
  std::string symbol;
  std::array<unsigned, 3> blockSize = {1, 1, 1};
  std::vector<ShaderBinding> bindings;  ///< In order of set and binding.
  unsigned pushBytes = 0;
};

struct CompileOptions {
  /// "sm_80" or "gfx1100", say. If empty: what the input was compiled for, else the NVIDIA GPU that
  /// is device 0, else sm_80.
  std::string target = {};
  /// Waves of 64 lanes, for gfx1100.
  bool wave64 = false;
  /// 0 to 3. If empty, device code is optimised fully and host code is not.
  std::optional<unsigned> optimization = {};
  /// Line tables for device code, and full debugging information for host code.
  bool debugInfo = false;
  /// Tells the checker what machine code no longer shows. Such code runs only under Tool::Check.
  bool forCheck = false;
  /// If there are any, only the kernels of these names are built that way.
  std::vector<std::string> checkedKernels = {};
  /// Approximate single-precision maths that flushes subnormal numbers.
  bool fastMath = false;
  /// As nvcc's -ftz, -prec-div and -prec-sqrt. Where empty, they follow `fastMath`.
  std::optional<bool> flushSubnormals = {};
  std::optional<bool> preciseDivision = {};
  std::optional<bool> preciseSquareRoot = {};
  /// As nvcc's -maxrregcount, for kernels without launch bounds. 0 sets no limit.
  unsigned maxRegisters = 0;
  /// Lets device code use the functions and variables of other sources.
  bool relocatable = false;
  /// 85 is PTX 8.5. If 0, a version that suits the target and the code.
  unsigned ptxVersion = 0;

  /// Further options for clang on C, C++, CUDA and HIP sources, one word each: "-Iinclude",
  /// "-DN=4".
  std::vector<std::string> clangOptions = {};
  /// The same, for host code alone and for linking.
  std::vector<std::string> hostOptions = {};
  /// Options for linking a program, such as "-Llib" or "-lm".
  std::vector<std::string> linkOptions = {};

  /// If not empty, the folder that receives every stage's file.
  std::filesystem::path keepFolder = {};
  /// Receive the tools' warnings, and a line for each stage. They are called one at a time.
  /// Without `onWarning`, warnings go to standard error.
  std::function<void(std::string_view)> onWarning = {};
  std::function<void(std::string_view)> onProgress = {};

  ShaderOptions shader = {};
  /// Adds what `lockstep debug` needs to show variables. The code runs as usual without it.
  bool forDebugger = false;
};

struct Compiled {
  std::string bytes;   ///< The text or the file that was asked for.
  std::string target;  ///< The one that was chosen.
  /// The warpSize that the sources see. CUDA keeps 32 even in waves of 64 lanes.
  unsigned warpSize = 32;
  /// The C, C++, CUDA and HIP sources, and every header that they include.
  std::vector<std::string> filesRead;
  /// For each kernel's symbol, what its parameters hold: "f32", "*f32" for a pointer to those,
  /// "i32+f32" for a structure, "?" for anything. Integers have no sign here. Only for Module.
  std::map<std::string, std::vector<std::string>> parameterTypes = {};
  std::optional<ShaderInterface> shader = {};  ///< If the source is one.
};

/// Object and Preprocessed take one source. The other kinds of output link all of them into one.
Compiled compile(const std::vector<Source>& sources, Emit emit, const CompileOptions& options = {});

}  // namespace lockstep
