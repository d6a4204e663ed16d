#include "virtual_gpu/device/scheduling/scheduler.h"

#include <algorithm>
#include <cfenv>
#include <limits>
#include <utility>

#include "virtual_gpu/device/scheduling/threads.h"
#include "virtual_gpu/host/host.h"

namespace lockstep::device {
namespace {

/// About what it costs to sleep and be woken. A thread that expects work spins no longer than this.
constexpr auto kSpinTime = std::chrono::microseconds(50);

constexpr uint64_t kAnyJob = std::numeric_limits<uint64_t>::max();

thread_local bool inTurn = false;

/// The program may round differently or flush denormals; kernels must not inherit that.
class DefaultFloatingPoint {
 public:
  DefaultFloatingPoint() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatingPoint() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_{};
};

class Action final : public Command {
 public:
  Action(std::function<void()> action, engine::WorkKind kind, const char* name)
      : action_(std::move(action)), kind_(kind), name_(name) {}

  bool offersWork() const override { return !started_; }
  bool mayBlock() const override { return kind_ == engine::WorkKind::HostFunction; }
  engine::WorkFacts facts() const override { return {.kind = kind_, .name = name_}; }

  bool takeTurn(Turn& turn) override {
    started_ = true;
    turn.unlocked([this] { std::exchange(action_, nullptr)(); });
    return true;
  }

 private:
  std::function<void()> action_;
  engine::WorkKind kind_;
  const char* name_;
  bool started_ = false;
};

}  // namespace

std::unique_ptr<Command> makeAction(std::function<void()> action, engine::WorkKind kind,
                                    const char* name) {
  return std::make_unique<Action>(std::move(action), kind, name);
}

void Turn::release() {
  scheduler_.recruit();
  lock_.unlock();
}

bool Turn::keepOthersOut() { return scheduler_.isExclusive_ = scheduler_.busy_ == 1; }

Scheduler::Scheduler(unsigned threads) : threads_(threads) {
  workers_.push_back(startThread("lockstep worker", [this] { runWorker(); }));
}

Scheduler::~Scheduler() {
  {
    const Lock lock(mutex_);
    stopping_ = true;
  }
  workOffered_.notify_all();
  blockingWorkOffered_.notify_all();
}

JobPointer Scheduler::submit(std::unique_ptr<Command> command, std::span<const JobPointer> after,
                             const void* group, bool callerRunsIt, engine::WorkPointer observer) {
  auto job = std::make_shared<Job>();
  job->command_ = std::move(command);
  job->observer_ = std::move(observer);
  job->group_ = group;

  const Lock lock(mutex_);
  if (job->command_ && job->command_->mayBlock() && !blockingWorker_.joinable()) {
    blockingWorker_ = startThread("lockstep host", [this] { runBlockingCommands(); });
  }
  job->sequence_ = ++lastSequence_;
  for (const JobPointer& earlier : after) {
    if (!earlier || earlier->done()) continue;
    earlier->dependents_.push_back(job);
    ++job->unmetDependencies_;
  }
  if (job->unmetDependencies_ != 0) return job;
  if (job->command_) {
    makeReady(job);
    if (!callerRunsIt) recruit();
  } else {
    finish(job);
  }
  return job;
}

bool Scheduler::runBrief(Job& job) {
  const auto isCandidate = [&](const JobPointer& other) {
    return other->group_ == job.group_ && other->sequence_ <= job.sequence_ &&
           other->command_->isBrief();
  };
  Lock lock(mutex_);
  for (bool hasSpun = false; !job.done();) {
    const auto found = std::ranges::find_if(ready_, isCandidate);
    if (found == ready_.end()) break;
    if (hasFreeCore() && (*found)->command_->offersWork()) {
      // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): the list changes meanwhile.
      const JobPointer next = *found;
      work(lock, next);
      if (!next->done()) break;
      hasSpun = false;
    } else {
      if (std::exchange(hasSpun, true)) break;
      const uint64_t changes = changes_;
      spinUntilChange(lock);
      hasSpun = changes == changes_;
    }
  }
  recruit();
  return job.done();
}

bool Scheduler::isInTurn() { return inTurn; }

void Scheduler::runInOrder(bool inOrder) {
  const Lock lock(mutex_);
  inOrder_ = inOrder;
}

bool Scheduler::hasStalledJob() const {
  return std::ranges::any_of(ready_,
                             [](const JobPointer& job) { return job->command_->isStalled(); });
}

bool Scheduler::help(Job& job, Until until, std::optional<Clock::time_point> deadline) {
  if (job.done()) return true;
  const DefaultFloatingPoint floatingPoint;
  Lock lock(mutex_);
  bool hasSpun = false;
  const auto isOver = [&] {
    return job.done() || (until == Until::DoneOrStalled && (ready_.empty() || hasStalledJob()));
  };
  while (!isOver() && (!deadline || Clock::now() < *deadline)) {
    // With one thread, or with all at stalled jobs, nobody else could run a younger job that this
    // one waits on.
    const uint64_t youngest = threads_ == 1 || hasStalledJob() ? kAnyJob : job.sequence_;
    if (const JobPointer next = hasFreeCore() ? pick(youngest, deadline.has_value()) : nullptr) {
      work(lock, next);
      hasSpun = false;
    } else if (hasFreeCore() && !std::exchange(hasSpun, true)) {
      ++spinningHelpers_;
      spinUntilChange(lock);
      --spinningHelpers_;
    } else {
      recruit();
      job.awaited_ = true;
      if (deadline) {
        awaitedJobDone_.wait_until(lock, *deadline);
      } else {
        awaitedJobDone_.wait(lock);
      }
    }
  }
  recruit();
  return isOver();
}

bool Scheduler::waitUntil(Job& job, Clock::time_point deadline) {
  Lock lock(mutex_);
  job.awaited_ = true;
  return awaitedJobDone_.wait_until(lock, deadline, [&] { return job.done(); });
}

void Scheduler::cancel(const void* group) {
  const Lock lock(mutex_);
  for (const JobPointer& job : ready_) {
    if (job->group_ == group) job->command_->cancel();
  }
  recruit();
}

void Scheduler::runWorker() {
  const DefaultFloatingPoint floatingPoint;
  Lock lock(mutex_);
  uint64_t offersSeen = 0;
  while (!stopping_) {
    if (const JobPointer next = hasFreeCore() ? pick(kAnyJob) : nullptr) {
      work(lock, next);
      offersSeen = offers_ - 1;
    } else if (offersSeen != offers_ && !workerSpins_ && busy_ + 1 < threads_) {
      // Something has just happened, so more is likely to; a core is left for the program.
      offersSeen = offers_;
      workerSpins_ = true;
      spinUntilChange(lock);
      workerSpins_ = false;
    } else {
      ++sleepingWorkers_;
      workOffered_.wait(lock);
      --sleepingWorkers_;
    }
  }
}

void Scheduler::runBlockingCommands() {
  Lock lock(mutex_);
  while (true) {
    blockingWorkOffered_.wait(lock, [this] { return stopping_ || !readyBlocking_.empty(); });
    if (stopping_) return;
    JobPointer job = std::move(readyBlocking_.front());
    readyBlocking_.pop_front();
    while (!takeTurn(lock, *job)) {
    }
    finish(std::move(job));
    recruit();
  }
}

JobPointer Scheduler::pick(uint64_t youngest, bool mustEnd) {
  if (!inOrder_) return pickInRotation(youngest, mustEnd);
  if (busy_ == 0 && hasStalledJob() && (!current_ || current_->command_->isStalled()))
    return pickInRotation(kAnyJob, mustEnd);
  JobPointer job = pickInOrder();
  return job && mustEnd && job->command_->mayBeEndless() ? nullptr : job;
}

JobPointer Scheduler::pickInOrder() {
  const bool goesOn = current_ && current_->command_->offersWork();
  if (busy_ != 0) return goesOn && current_->command_->isParallel() ? current_ : nullptr;
  if (goesOn) return current_;
  JobPointer oldest;
  for (const JobPointer& job : ready_) {
    if (job->command_->offersWork() && (!oldest || job->sequence_ < oldest->sequence_))
      oldest = job;
  }
  return oldest;
}

/// The first job that offers work moves to the back, so that all get their turn.
JobPointer Scheduler::pickInRotation(uint64_t youngest, bool mustEnd) {
  const auto found = std::ranges::find_if(ready_, [&](const JobPointer& job) {
    return job->sequence_ <= youngest && job->command_->offersWork() &&
           !(mustEnd && job->command_->mayBeEndless());
  });
  if (found == ready_.end()) return nullptr;
  std::rotate(found, found + 1, ready_.end());
  return ready_.back();
}

bool Scheduler::takeTurn(Lock& lock, Job& job) {
  Turn turn(*this, lock);
  inTurn = true;
  if (job.observer_) job.observer_->beginTurn();
  const bool complete = job.command_->takeTurn(turn);
  if (job.observer_) job.observer_->endTurn(complete);
  inTurn = false;
  return complete;
}

void Scheduler::work(Lock& lock, const JobPointer& job) {
  ++busy_;
  if (inOrder_) current_ = job;
  const bool complete = takeTurn(lock, *job);
  --busy_;
  isExclusive_ = false;
  // Some may be waiting for Until::DoneOrStalled.
  if (inOrder_ && (complete || job->command_->isStalled())) awaitedJobDone_.notify_all();
  if (!complete) return;
  current_ = nullptr;
  std::erase(ready_, job);
  finish(job);
}

void Scheduler::finish(JobPointer job) {
  const Clock::time_point now = Clock::now();
  std::vector<JobPointer> markers;
  while (true) {
    job->command_.reset();
    job->finishedAt_ = now;
    job->done_.store(true, std::memory_order_release);
    if (job->awaited_) awaitedJobDone_.notify_all();
    for (JobPointer& dependent : std::exchange(job->dependents_, {})) {
      if (--dependent->unmetDependencies_ != 0) continue;
      if (dependent->command_) {
        makeReady(std::move(dependent));
      } else {
        markers.push_back(std::move(dependent));
      }
    }
    if (markers.empty()) break;
    job = std::move(markers.back());
    markers.pop_back();
  }
  ++changes_;
}

void Scheduler::makeReady(JobPointer job) {
  if (job->command_->mayBlock()) {
    readyBlocking_.push_back(std::move(job));
    blockingWorkOffered_.notify_one();
  } else {
    ready_.push_back(std::move(job));
  }
}

/// Gets one more thread to work if there is work and a core for it. That thread does the same.
void Scheduler::recruit() {
  const auto offersWork = [](const JobPointer& job) { return job->command_->offersWork(); };
  if (busy_ >= threads_ || isExclusive_ || std::ranges::none_of(ready_, offersWork)) return;
  if (inOrder_ && busy_ != 0 && !pickInOrder()) return;
  ++offers_;
  ++changes_;
  if (workerSpins_ || !hasFreeCore()) return;
  if (sleepingWorkers_ != 0) {
    workOffered_.notify_one();
  } else if (workers_.size() < threads_ && workers_.size() <= busy_) {
    workers_.push_back(startThread("lockstep worker", [this] { runWorker(); }));
  }
}

void Scheduler::spinUntilChange(Lock& lock) {
  const uint64_t seen = changes_;
  lock.unlock();
  const Clock::time_point deadline = Clock::now() + kSpinTime;
  // The lock is tried rather than awaited, since whoever made the change still holds it.
  while (changes_.load(std::memory_order_relaxed) == seen || !lock.try_lock()) {
    if (Clock::now() >= deadline) return lock.lock();
    host::relaxCore();
  }
}

}  // namespace lockstep::device
