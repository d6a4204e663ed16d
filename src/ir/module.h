// What the device needs from a module of any instruction set. Each one in src/isa implements it.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ir/program.h"
#include "support/dim3.h"

namespace lockstep::ir {

/// Eight bytes at `offset` that receive the address of segment `target` plus `addend`.
struct Relocation {
  uint64_t offset = 0;
  uint32_t target = 0;
  int64_t addend = 0;
};

/// A piece of global memory that exists while the module is loaded.
struct Segment {
  std::string name;
  uint64_t size = 0;
  uint64_t alignment = 1;
  bool writable = true;             ///< By kernels; the host may always write.
  bool managed = false;             ///< The host reads and writes it directly.
  std::vector<std::byte> contents;  ///< Its start; the rest is zero.
  std::vector<Relocation> relocations;
};

/// A variable that the host can look up by name.
struct Symbol {
  std::string name;
  uint32_t segment = 0;
  uint64_t offset = 0;
  uint64_t size = 0;
};

struct Parameter {
  uint32_t offset = 0;
  uint32_t size = 0;
};

struct KernelInfo {
  std::string name;
  uint64_t address = 0;               ///< By which other kernels launch it; 0 if they cannot.
  std::vector<Parameter> parameters;  ///< Those that the caller passes.
  uint32_t argumentBytes = 0;         ///< The whole buffer, with what completeArguments() adds.
  uint32_t staticSharedBytes = 0;     ///< Dynamic shared memory starts here.
  uint32_t localBytes = 0;            ///< Per thread.
  bool dynamicStack = false;          ///< It needs the device's stack limit on top of localBytes.
  /// Per thread. For PTX, whose registers are virtual, this is at least what it will need.
  uint32_t registers = 0;
  /// For PTX: about the most that it could need, or 0 if its own limits make it fit any block.
  uint32_t mostRegisters = 0;
  uint32_t lanes = 32;
  bool wgpMode = true;  ///< On RDNA3, whether a block may span both CUs of a WGP.
  uint32_t maxThreadsPerBlock = 1024;
  std::optional<Dim3> requiredBlock;
  std::optional<Dim3> requiredCluster;
  uint32_t maxBlocksPerCluster = UINT32_MAX;
  bool needsCluster = false;    ///< A launch must say how large it is.
  bool countsClusters = false;  ///< A launch's grid is in clusters, not blocks.
  bool printsToBuffer = false;  ///< It needs LaunchFacts::printBuffer.
  bool callsHost = false;       ///< It needs LaunchFacts::hostCalls.
  bool usesHeap = false;        ///< It needs LaunchFacts::heap.
};

/// What a kernel may be told besides its parameters. Addresses are in global memory.
struct LaunchFacts {
  Dim3 grid;
  Dim3 block;
  std::optional<Dim3> cluster;
  uint32_t dynamicSharedBytes = 0;
  uint32_t localBytes = 0;
  uint64_t launchId = 0;
  uint64_t argumentAddress = 0;
  uint64_t printBuffer = 0;  ///< Zeroed memory, of printBufferBytes.
  std::span<std::byte> printBufferBytes;
  uint64_t hostCalls = 0;  ///< Zeroed memory, of HostCalls::kBytes.
  uint64_t heap = 0;       ///< Of heapBytes; zero at first, and kept from launch to launch.
  std::span<std::byte> heapBytes;
  uint64_t gridWorkspace = 0;  ///< 256 zeroed bytes in a cooperative launch, else 0.
  std::span<const uint64_t> segmentAddresses;
};

/// What a kernel left in its print buffer.
struct PrintedText {
  std::string output;
  std::string failedAssertions;
  bool overflowed = false;  ///< The last records did not fit.
};

/// Answers the requests that the waves of one launch leave in memory, and then wait on.
class HostCalls {
 public:
  static constexpr uint64_t kBytes = 17 << 20;

  virtual ~HostCalls() = default;
  /// Any thread may call it. Fails on a request that it does not know.
  virtual void answer() = 0;
  virtual PrintedText text() const = 0;
};

/// Immutable once read, so any thread may use it.
class ModuleContents {
 public:
  virtual ~ModuleContents() = default;

  /// What it was compiled for, as in "sm_80".
  virtual std::string_view target() const = 0;
  virtual std::span<const Segment> segments() const = 0;
  virtual std::span<const Symbol> symbols() const = 0;
  virtual std::span<const KernelInfo> kernels() const = 0;

  /// The registers of a thread, as the assembler for `target` would allot them, if one is there.
  virtual std::optional<uint32_t> askForRegisters(size_t /*kernel*/,
                                                  std::string_view /*target*/) const {
    return std::nullopt;
  }

  /// Fails, naming each instruction and its place, if the kernel needs unsupported ones. A GPU
  /// of a later `capability` than the module's, such as 90, has its own way to sum products.
  Program lift(size_t kernel, unsigned capability = 0) const { return liftFor(kernel, capability); }

  /// Fills in what follows the caller's parameters in `arguments`.
  virtual void completeArguments(size_t kernel, const LaunchFacts& facts,
                                 std::span<std::byte> arguments) const = 0;

  virtual PrintedText readPrintBuffer(std::span<const std::byte> /*buffer*/) const { return {}; }
  virtual std::unique_ptr<HostCalls> startHostCalls(uint64_t /*address*/,
                                                    std::byte* /*storage*/) const {
    return nullptr;
  }

 private:
  virtual Program liftFor(size_t kernel, unsigned capability) const = 0;
};

}  // namespace lockstep::ir
