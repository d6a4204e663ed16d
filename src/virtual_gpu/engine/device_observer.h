// Where tools such as `check` and `profile` attach to the virtual GPU.
#pragma once

#include <memory>

#include "ir/module.h"
#include "support/refusal.h"
#include "target/target.h"
#include "virtual_gpu/engine/allocation.h"
#include "virtual_gpu/engine/observer.h"
#include "virtual_gpu/engine/work_observer.h"

namespace lockstep::engine {

struct ObservedKernel {
  std::string name;        ///< As the source spells it.
  std::string moduleName;  ///< Its file, if it was loaded from one.
  const ir::KernelInfo& info;
  const ir::Program& program;
  const Target& target;    ///< The GPU that it is taken to run on.
  std::string_view image;  ///< Its module's PTX or code object; empty for linked files of PTX.
  std::string_view debugInfo = {};  ///< Its module's, if it is a twin: see support/debug_info.h.
};

/// What a program says about the pieces that its own allocator cuts from a pool.
struct Annotation {
  enum class Kind : uint8_t { Pool, PoolEnds, PoolResets, Piece, PieceResized, PieceEnds, Written };

  Kind kind = Kind::Pool;
  uint64_t address = 0;
  uint64_t bytes = 0;
};

/// A launch, copy or fill for which the API returns an error.
struct Refusal {
  using Kind = RefusalKind;

  Kind kind = Kind::Launch;
  std::string why;
};

/// With an observer, one command at a time runs. The program's threads call it too.
class DeviceObserver {
 public:
  virtual ~DeviceObserver() = default;

  /// Another observer, or none, is about to take its place.
  virtual void dismissed() {}

  /// Then it is told of all work, and a thread that submits some waits for it if it can.
  virtual bool followsWork() const { return false; }

  /// `after` starts with the stream's last command. It may hold nulls, and another observer's.
  virtual WorkPointer submitted(const WorkFacts& /*facts*/,
                                std::span<const WorkPointer> /*after*/) {
    return nullptr;
  }

  /// The API has told the program that this is complete.
  virtual void hostLearns(const WorkPointer& /*work*/) {}

  /// The command whose turn it is, which is no launch, is about to access these bytes.
  virtual void accessing(uint64_t /*address*/, uint64_t /*bytes*/, bool /*writes*/) {}

  virtual void annotated(const Annotation& /*annotation*/) {}
  /// The program asks for something that the tool cannot follow.
  virtual void ignored(std::string_view /*what*/) {}

  virtual void refused(const Refusal& /*refusal*/) {}
  /// This thread has asked for its last error, or for an error's name.
  virtual void errorRead() {}

  /// These two are called with the Memory locked, and so must not use it.
  virtual void allocated(const Allocation& /*allocation*/) {}
  virtual void released(const Allocation& /*allocation*/) {}

  /// It was allocated, and may have been written, before this observer came. The Memory is locked.
  virtual void inherited(const Allocation& /*allocation*/) {}

  /// The program never freed it, and its context has ended. released() follows.
  virtual void abandoned(const Allocation& /*allocation*/) {}

  /// The program has run its exit handlers, and so will free nothing more.
  virtual void processEnds() {}

  /// The API has rejected a copy or a fill for its range on the device, or a free for its address.
  virtual void refusedAccess(uint64_t /*address*/, uint64_t /*bytes*/, bool /*writes*/) {}
  virtual void refusedFree(uint64_t /*address*/) {}

  /// The program has freed it again, while a stream or a graph still keeps it from being released.
  virtual void freedTwice(uint64_t /*address*/) {}

  /// One of the program's threads starts, or stops, waiting for the device.
  virtual void hostWaits(bool /*waits*/) {}

  /// A copy, a fill or a module's initialiser has set these bytes. `source` is 0 unless it copied.
  virtual void written(uint64_t /*address*/, uint64_t /*bytes*/, uint64_t /*source*/) {}

  // For work that the host does in a kernel's place. `flags` has 1 for each uninitialised byte.

  /// Whether any of these bytes is uninitialised. `flags` is empty, or zeros to be set.
  virtual bool findUndefined(uint64_t /*address*/, uint64_t /*bytes*/,
                             std::span<uint8_t> /*flags*/) {
    return false;
  }
  virtual void setUndefined(uint64_t /*address*/, std::span<const uint8_t> /*flags*/) {}

  /// The operation `user` has used the uninitialised byte at `address`.
  virtual void usedUndefined(uint64_t /*address*/, std::string_view /*user*/) {}

  /// A launch that had no observer has faulted.
  virtual void faultedUnwatched() {}

  /// Then a kernel that has a twin for the debugger is observed in that.
  virtual bool wantsTwins() const { return false; }

  /// Called before a kernel's first launch. If it gets an observer, it runs in the interpreter.
  virtual std::unique_ptr<KernelObserver> observeKernel(const ObservedKernel& /*kernel*/) {
    return nullptr;
  }
};

}  // namespace lockstep::engine
