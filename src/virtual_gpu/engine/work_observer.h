// How a tool follows the commands in streams, and what orders them.
#pragma once

#include <memory>
#include <string>

#include "lockstep/error.h"

namespace lockstep::engine {

enum class WorkKind : uint8_t {
  Marker,  ///< It only stands for what it comes after, as an event does.
  Step,    ///< Of the driver's own. It may free memory.
  Launch,
  UnwatchedLaunch,
  Copy,
  Fill,
  Allocation,
  HostFunction,
  LibraryCall,  ///< The host computes it in the place of a library's kernels.
  ValueWrite,
  ValueWait,
};

enum class StreamKind : uint8_t { Default, Blocking, NonBlocking, GraphBranch, Vulkan };

struct WorkFacts {
  WorkKind kind = WorkKind::Step;
  StreamKind stream = StreamKind::NonBlocking;
  const SourceLocation* caller = nullptr;  ///< The line of a script, if the command knows it.
  bool mayPoll = false;                    ///< For an UnwatchedLaunch.
  const char* name = nullptr;              ///< Of a LibraryCall; a literal.
};

/// What a thread tells the DeviceObserver between these two calls belongs to this command. The
/// scheduler is locked during both.
class WorkObserver {
 public:
  virtual ~WorkObserver() = default;

  virtual void beginTurn() = 0;
  virtual void endTurn(bool completes) = 0;
};

using WorkPointer = std::shared_ptr<WorkObserver>;

}  // namespace lockstep::engine
