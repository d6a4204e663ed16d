#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace lockstep::device {

/// The thread on which the JIT compiles while launches go on in the interpreter.
class BackgroundCompiler {
 public:
  /// It should give up when the flag is set, and must not throw.
  using Task = std::function<void(std::atomic<bool>& abandon)>;

  ~BackgroundCompiler() { stop(); }

  void submit(Task task);

  /// Abandons all tasks, later ones included, and waits for the one in hand to give up.
  void stop();
  bool hasStopped() const { return stopped_; }

 private:
  void run();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Task> tasks_;
  std::atomic<bool> stopped_ = false;
  std::jthread thread_;
};

}  // namespace lockstep::device
