// Runs commands, each after those that it depends on, on a pool of threads.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <thread>
#include <vector>
#include "virtual_gpu/engine/work_observer.h"

namespace lockstep::device {

using Clock = std::chrono::steady_clock;

class Scheduler;

/// A thread's turn at a command. The scheduler is locked, except inside unlocked().
class Turn {
 public:
  Turn(Scheduler& scheduler, std::unique_lock<std::mutex>& lock)
      : scheduler_(scheduler), lock_(lock) {}

  /// Lets other threads take what is on offer while this one does `work`, which must not throw.
  template <class Work>
  void unlocked(Work work) {
    release();
    work();
    lock_.lock();
  }

  /// If no other turn is being taken, none will be until this one ends.
  bool keepOthersOut();

 private:
  void release();

  Scheduler& scheduler_;
  std::unique_lock<std::mutex>& lock_;
};

/// Work that is done in short turns, by several threads at once if it offers enough. Commands take
/// turns in rotation, so one that waits for another cannot starve it.
class Command {
 public:
  virtual ~Command() = default;

  /// Whether one more thread could take a turn now. The scheduler is locked.
  virtual bool offersWork() const = 0;

  /// True, once and after all other turns have ended, when the command is complete.
  virtual bool takeTurn(Turn& turn) = 0;

  /// Asks it to complete soon. The scheduler is locked.
  virtual void cancel() {}

  /// Whether a turn may last until the command is cancelled.
  virtual bool mayBeEndless() const { return false; }

  /// It is likely to take less time than waking another thread would. See Scheduler::runBrief().
  virtual bool isBrief() const { return false; }

  /// Such a command calls the program's own code, and runs on a thread that is kept for that.
  virtual bool mayBlock() const { return false; }

  // The rest matter only under a tool.

  virtual engine::WorkFacts facts() const { return {}; }

  /// Whether several threads may take its turns at once.
  virtual bool isParallel() const { return false; }

  /// It may be waiting for later commands, or for the host. The scheduler is locked.
  virtual bool isStalled() const { return false; }
};

/// A submitted command.
class Job {
 public:
  bool done() const { return done_.load(std::memory_order_acquire); }

  /// Valid once it is done.
  Clock::time_point finishedAt() const { return finishedAt_; }

  /// Null unless a tool follows it.
  const engine::WorkPointer& observer() const { return observer_; }

 private:
  friend class Scheduler;

  std::unique_ptr<Command> command_;
  engine::WorkPointer observer_;
  const void* group_ = nullptr;
  uint64_t sequence_ = 0;
  size_t unmetDependencies_ = 0;
  std::vector<std::shared_ptr<Job>> dependents_;
  Clock::time_point finishedAt_;
  bool awaited_ = false;
  std::atomic<bool> done_ = false;
};

using JobPointer = std::shared_ptr<Job>;

class Scheduler {
 public:
  /// No more than `threads` threads work at once, counting those that help while they wait.
  explicit Scheduler(unsigned threads);
  ~Scheduler();

  /// Without a command, the job only marks the moment at which `after` are all done.
  JobPointer submit(std::unique_ptr<Command> command, std::span<const JobPointer> after,
                    const void* group = nullptr, bool callerRunsIt = false,
                    engine::WorkPointer observer = nullptr);

  /// For a brief job whose caller runs it, and which waits only for other such. Runs those on this
  /// thread. False if it has been left to the workers after all.
  bool runBrief(Job& job);

  enum class Until : uint8_t { Done, DoneOrStalled };

  /// Meanwhile the caller works on jobs that are no younger than `job`, if a core is free.
  void wait(Job& job, Until until = Until::Done) { help(job, until, std::nullopt); }

  /// Helps only with turns that are sure to end. False if the deadline came first.
  bool helpUntil(Job& job, Until until, Clock::time_point deadline) {
    return help(job, until, deadline);
  }

  /// Whether this thread is taking a turn.
  static bool isInTurn();

  /// Does not help. False if the deadline came first.
  bool waitUntil(Job& job, Clock::time_point deadline);

  /// Cancels the commands of `group` that could run now.
  void cancel(const void* group);

  unsigned threads() const { return threads_; }

  /// For tools: one command at a time runs, and the oldest goes first unless some are stalled.
  void runInOrder(bool inOrder);

 private:
  friend class Turn;
  using Lock = std::unique_lock<std::mutex>;

  void runWorker();
  void runBlockingCommands();
  bool help(Job& job, Until until, std::optional<Clock::time_point> deadline);
  bool hasStalledJob() const;
  bool takeTurn(Lock& lock, Job& job);
  JobPointer pickInOrder();
  JobPointer pickInRotation(uint64_t youngest, bool mustEnd);
  JobPointer pick(uint64_t youngest, bool mustEnd = false);
  void work(Lock& lock, const JobPointer& job);
  void finish(JobPointer job);
  void makeReady(JobPointer job);
  void recruit();
  void spinUntilChange(Lock& lock);
  bool hasFreeCore() const { return busy_ + spinningHelpers_ < threads_ && !isExclusive_; }

  const unsigned threads_;
  bool inOrder_ = false;
  JobPointer current_;  ///< The one that had the last turn, while they run in order.
  std::mutex mutex_;
  std::condition_variable workOffered_;
  std::condition_variable blockingWorkOffered_;
  std::condition_variable awaitedJobDone_;
  std::deque<JobPointer> ready_;
  std::deque<JobPointer> readyBlocking_;
  uint64_t lastSequence_ = 0;
  unsigned busy_ = 0;
  unsigned sleepingWorkers_ = 0;
  unsigned spinningHelpers_ = 0;
  bool isExclusive_ = false;
  uint64_t offers_ = 0;  ///< The times that work was there for one more thread.
  bool workerSpins_ = false;
  bool stopping_ = false;
  /// Goes up when work is offered or a job is done. Spinning threads watch it without the lock.
  std::atomic<uint64_t> changes_ = 0;
  std::vector<std::jthread> workers_;
  std::jthread blockingWorker_;
};

/// A command that is one call of `action`, which must not throw.
std::unique_ptr<Command> makeAction(std::function<void()> action,
                                    engine::WorkKind kind = engine::WorkKind::Step,
                                    const char* name = nullptr);

}  // namespace lockstep::device
