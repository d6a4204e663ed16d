#include "virtual_gpu/device/context.h"

#include <algorithm>
#include <utility>

#include "virtual_gpu/device/scheduling/watchdog.h"

namespace lockstep::device {
namespace {

/// A program that runs far ahead of the device waits, as on hardware, instead of filling memory:
/// a stream holds up to twice this many commands.
constexpr uint64_t kCommandsPerMilestone = 2048;

constexpr auto kBetweenPolls = std::chrono::milliseconds(50);
constexpr auto kGraceAfterInterrupt = std::chrono::milliseconds(500);

}  // namespace

Context::Context(Device& device, std::shared_ptr<Console> console, unsigned gpu)
    : device_(device),
      gpu_(gpu),
      reachableMemory_(device.memory(), gpu),
      console_(std::move(console)),
      defaultStream_(createStream(engine::StreamKind::Default)),
      watchdog_(startWatchdog(*this)) {}

Context::~Context() {
  synchronize();
  device_.memory().releaseAllOf(*this);
}

std::shared_ptr<Stream> Context::createStream(engine::StreamKind kind) {
  const std::scoped_lock lock(streamsMutex_);
  // Only when the list is full, so that making many streams takes linear time.
  if (streams_.size() == streams_.capacity()) {
    std::erase_if(streams_, [&](const std::shared_ptr<Stream>& stream) {
      if (stream.use_count() != 1 || (stream->last_ && !stream->last_->done())) return false;
      if (engine::DeviceObserver* tool = device_.follower(); tool != nullptr && stream->last_) {
        engine::WorkPointer& bygone = bygone_[stream->blocking() ? 0 : 1];
        bygone = tool->submitted({engine::WorkKind::Marker},
                                 std::array{bygone, stream->last_->observer()});
      }
      return true;
    });
    streams_.reserve(2 * streams_.size());
  }
  return streams_.emplace_back(std::make_shared<Stream>(kind));
}

JobPointer Context::enqueue(Stream& stream, std::unique_ptr<Command> command,
                            JobPointer alsoAfter) {
  std::unique_lock lock(streamsMutex_);
  const bool isWork = command != nullptr;
  engine::WorkPointer observer = tellTool(
      isWork ? command->facts() : engine::WorkFacts{engine::WorkKind::Marker}, &stream, alsoAfter);
  // A tool can tell what the host must keep away from only once the work has run.
  const bool isEager = observer && isWork && !command->mayBlock() && !Scheduler::isInTurn();
  std::vector<JobPointer> after = unfinishedIn(&stream);
  if (alsoAfter) after.push_back(std::move(alsoAfter));
  if (stream.blocking() && &stream != defaultStream_.get()) after.push_back(defaultStream_->last_);
  const auto isHeldUp = [&](const JobPointer& earlier) {
    return earlier && !earlier->done() && earlier != stream.last_;
  };
  const bool waitsForOthers = std::ranges::any_of(after, isHeldUp);
  const bool isBrief = isWork && command->isBrief();
  const bool runsHere =
      isBrief && !waitsForOthers && (!stream.lastSlow_ || stream.lastSlow_->done());
  JobPointer job = device_.scheduler().submit(std::move(command), after, this, runsHere || isEager,
                                              std::move(observer));
  stream.last_ = job;
  if (runsHere) {
    lock.unlock();
    if (device_.scheduler().runBrief(*job)) return job;
    lock.lock();
  }
  if (!isBrief || waitsForOthers || runsHere) stream.lastSlow_ = job;

  if (isWork && ++stream.submitted_ % kCommandsPerMilestone == 0) {
    const JobPointer earlier = std::exchange(stream.milestone_, job);
    lock.unlock();
    if (earlier) block(*earlier);
  }
  if (lock) lock.unlock();
  if (isEager) help(*job, Scheduler::Until::DoneOrStalled);
  return job;
}

/// The last jobs that a wait for `stream` is a wait for; for null, those of all streams.
std::vector<JobPointer> Context::unfinishedIn(const Stream* stream) const {
  std::vector<JobPointer> jobs;
  const auto add = [&](const Stream& from) {
    if (from.last_ && !from.last_->done()) jobs.push_back(from.last_);
  };
  if (stream != nullptr && stream != defaultStream_.get()) {
    add(*stream);
    return jobs;
  }
  for (const std::shared_ptr<Stream>& other : streams_) {
    if (stream == nullptr || other->blocking()) add(*other);
  }
  return jobs;
}

/// What a command in `stream` comes after, done or not; for null, the work of all streams.
engine::WorkPointer Context::tellTool(engine::WorkFacts facts, const Stream* stream,
                                      const JobPointer& alsoAfter) const {
  engine::DeviceObserver* tool = device_.follower();
  if (tool == nullptr) return nullptr;
  std::vector<engine::WorkPointer> after;
  const auto add = [&](const JobPointer& job) { after.push_back(job ? job->observer() : nullptr); };
  if (stream != nullptr) {
    facts.stream = stream->kind_;
    add(stream->last_);
  }
  add(alsoAfter);
  if (stream == nullptr || stream == defaultStream_.get()) {
    for (const std::shared_ptr<Stream>& other : streams_) {
      if (other.get() != stream && (stream == nullptr || other->blocking())) add(other->last_);
    }
    after.insert(after.end(), bygone_.begin(), bygone_.end() - (stream != nullptr ? 1 : 0));
  } else if (stream->blocking()) {
    add(defaultStream_->last_);
  }
  return tool->submitted(facts, after);
}

JobPointer Context::mark(const Stream* stream) {
  const std::scoped_lock lock(streamsMutex_);
  std::vector<JobPointer> jobs = unfinishedIn(stream);
  engine::WorkPointer observer = tellTool({engine::WorkKind::Marker}, stream);
  if (!observer && jobs.size() == 1) return jobs.front();
  // The tool takes the marker to come after this too.
  if (observer && stream != nullptr && stream->blocking()) jobs.push_back(defaultStream_->last_);
  return device_.scheduler().submit(nullptr, jobs, nullptr, false, std::move(observer));
}

bool Context::idle(const Stream& stream) {
  if (device_.follower() != nullptr) return isDone(*mark(&stream));
  const std::scoped_lock lock(streamsMutex_);
  return unfinishedIn(&stream).empty();
}

bool Context::isDone(const Job& job) {
  if (!job.done()) return false;
  if (engine::DeviceObserver* tool = device_.follower()) tool->hostLearns(job.observer());
  return true;
}

JobPointer Context::markWork(const Stream& stream) { return mark(&stream); }
JobPointer Context::markAllWork() { return mark(nullptr); }

void Context::block(Job& job) {
  engine::DeviceObserver* observer = device_.observer();
  if (observer != nullptr) observer->hostWaits(true);
  help(job, Scheduler::Until::Done);
  if (observer != nullptr) observer->hostWaits(false);
}

void Context::help(Job& job, Scheduler::Until until) {
  Scheduler& scheduler = device_.scheduler();
  const InterruptPoll isInterrupted = interruptPoll();
  if (isInterrupted == nullptr) return scheduler.wait(job, until);
  while (!scheduler.helpUntil(job, until, Clock::now() + kBetweenPolls)) {
    if (!isInterrupted()) continue;
    if (scheduler.waitUntil(job, Clock::now() + kGraceAfterInterrupt)) return;
    // The caller is about to get an exception, and may well go on after it.
    fail(Failure::Stopped);
    scheduler.wait(*markAllWork());
    failure_ = Failure::None;
    const std::scoped_lock lock(textMutex_);
    failureText_.clear();
  }
}

void Context::wait(Job& job) {
  block(job);
  isDone(job);
  flushPrintedText();
}

void Context::fail(Failure failure) {
  Failure none = Failure::None;
  failure_.compare_exchange_strong(none, failure);
  device_.scheduler().cancel(this);
}

void Context::reportFailure(std::string_view message, std::string_view failedAssertions) {
  console_->reportFailure(message, failedAssertions);
  const std::scoped_lock lock(textMutex_);
  if (failureText_.empty()) failureText_.append(failedAssertions).append(message);
}

std::string Context::recover() {
  synchronize();
  if (failure_ != Failure::Stopped) failure_ = Failure::None;
  const std::scoped_lock lock(textMutex_);
  return std::exchange(failureText_, {});
}

void Context::addPrintedText(uint64_t launchId, std::string_view text) {
  std::unique_lock lock(textMutex_);
  printedBytes_ += text.size();
  printedText_[launchId] += text;
  if (printedBytes_ < limits_.printBytes) return;
  lock.unlock();
  flushPrintedText();
}

void Context::flushPrintedText() {
  const std::scoped_lock lock(textMutex_);
  if (printedText_.empty()) return;
  std::string all;
  for (const auto& [launchId, text] : printedText_) all += text;
  console_->print(all);
  printedText_.clear();
  printedBytes_ = 0;
}

bool Context::setHeapBytes(uint64_t bytes) {
  const std::scoped_lock lock(heapMutex_);
  if (servedHeap_ || rawHeap_ != 0) return false;
  heapBytes_ = bytes;
  return true;
}

uint64_t Context::allocateHeap() {
  return device_.memory().allocate({.size = std::max<uint64_t>(heapBytes_, 1),
                                    .kind = engine::MemoryKind::Internal,
                                    .owner = this,
                                    .name = "device heap",
                                    .gpu = static_cast<uint8_t>(gpu_)});
}

Heap& Context::servedHeap() {
  const std::scoped_lock lock(heapMutex_);
  if (!servedHeap_) servedHeap_.emplace(allocateHeap(), heapBytes_);
  return *servedHeap_;
}

uint64_t Context::rawHeap() {
  const std::scoped_lock lock(heapMutex_);
  if (rawHeap_ == 0) rawHeap_ = allocateHeap();
  return rawHeap_;
}

}  // namespace lockstep::device
