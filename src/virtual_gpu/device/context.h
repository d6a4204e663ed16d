// What a program's work shares: streams, limits, the device heap, printed text, and one fate.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "virtual_gpu/device/console.h"
#include "virtual_gpu/device/device.h"
#include "virtual_gpu/device/memory/heap.h"
#include "virtual_gpu/device/scheduling/interrupts.h"

namespace lockstep::device {

/// Why a context can do no more work.
enum class Failure : uint8_t {
  None,
  IllegalAddress,
  MisalignedAddress,
  InvalidAddressSpace,
  IllegalInstruction,
  InvalidJump,
  StackOverflow,
  FailedAssertion,
  TensorMemoryLeak,
  Stopped,  ///< By a timeout or an interrupt.
  Other,
};

/// A queue whose commands run in order. Only its context touches it.
class Stream {
 public:
  /// A blocking stream and the context's default stream wait for each other's earlier commands.
  explicit Stream(engine::StreamKind kind) : kind_(kind) {}

  bool blocking() const { return kind_ <= engine::StreamKind::Blocking; }

 private:
  friend class Context;

  engine::StreamKind kind_;
  JobPointer last_;
  JobPointer milestone_;
  JobPointer lastSlow_;  ///< The latest job that is not brief, or waits for another stream.
  uint64_t submitted_ = 0;
};

struct ContextLimits {
  std::atomic<uint64_t> stackBytes = 1024;
  std::atomic<uint64_t> printBytes = 8 << 20;
  /// A kernel that can print has been launched.
  std::atomic<bool> printBytesAreFixed = false;
};

/// Any thread may use it.
class Context {
 public:
  explicit Context(Device& device, std::shared_ptr<Console> console = std::make_shared<Console>(),
                   unsigned gpu = 0);

  /// Waits for its work, then frees the memory that it owns.
  ~Context();

  Device& device() const { return device_; }
  unsigned gpu() const { return gpu_; }
  const engine::MemoryMap& reachableMemory() const { return reachableMemory_; }
  Console& console() const { return *console_; }
  ContextLimits& limits() { return limits_; }

  const std::shared_ptr<Stream>& defaultStream() const { return defaultStream_; }

  /// Commands that are queued when the last owner lets go of the stream still run.
  std::shared_ptr<Stream> createStream(engine::StreamKind kind = engine::StreamKind::NonBlocking);

  /// Appends `command`, or a marker if it is null, which also waits for `alsoAfter` if given.
  JobPointer enqueue(Stream& stream, std::unique_ptr<Command> command, JobPointer alsoAfter = {});

  /// Whether all that `stream` holds has run. For the default stream, that takes in blocking
  /// streams.
  bool idle(const Stream& stream);

  /// For an answer that the program gets.
  bool isDone(const Job& job);

  /// A job that is done when `stream` would be idle, were nothing added.
  JobPointer markWork(const Stream& stream);

  /// A job that is done when everything that is in all streams now has run.
  JobPointer markAllWork();

  /// Waits for `job`, then shows what kernels have printed.
  void wait(Job& job);
  void synchronize() { wait(*markAllWork()); }

  /// Cancels the launches that are running; later commands are skipped. The first failure stays.
  void fail(Failure failure);
  Failure failure() const { return failure_; }

  /// Tells the console why a command did not finish, before fail() is called.
  void reportFailure(std::string_view message, std::string_view failedAssertions);

  /// Waits for all work. Then undoes a failure, unless the program was stopped, and returns what
  /// was reported about it. A real GPU cannot do this.
  std::string recover();

  /// Keeps a launch's text until the program next waits for the device, as hardware does.
  void addPrintedText(uint64_t launchId, std::string_view text);
  void flushPrintedText();

  uint64_t heapBytes() const { return heapBytes_; }

  /// False once a kernel has used the heap.
  bool setHeapBytes(uint64_t bytes);

  /// The heap that the host manages, for kernels that call a service.
  Heap& servedHeap();

  /// The address of the heap for kernels that bring their own allocator.
  uint64_t rawHeap();

 private:
  std::vector<JobPointer> unfinishedIn(const Stream* stream) const;
  engine::WorkPointer tellTool(engine::WorkFacts facts, const Stream* stream,
                               const JobPointer& alsoAfter = {}) const;
  JobPointer mark(const Stream* stream);
  void block(Job& job);
  void help(Job& job, Scheduler::Until until);
  uint64_t allocateHeap();

  Device& device_;
  unsigned gpu_;
  GpuMemory reachableMemory_;
  std::shared_ptr<Console> console_;
  ContextLimits limits_;
  std::atomic<Failure> failure_ = Failure::None;

  std::mutex streamsMutex_;
  std::vector<std::shared_ptr<Stream>> streams_;
  /// For a tool: the work of blocking streams that have left the list, and that of the others.
  std::array<engine::WorkPointer, 2> bygone_;
  std::shared_ptr<Stream> defaultStream_;

  std::mutex textMutex_;
  std::map<uint64_t, std::string> printedText_;
  uint64_t printedBytes_ = 0;
  std::string failureText_;

  std::mutex heapMutex_;
  std::atomic<uint64_t> heapBytes_ = 8 << 20;
  std::optional<Heap> servedHeap_;
  uint64_t rawHeap_ = 0;

  std::jthread watchdog_;
};

}  // namespace lockstep::device
