#include "virtual_gpu/device/code/background_compiler.h"

#include "virtual_gpu/device/scheduling/threads.h"

namespace lockstep::device {

void BackgroundCompiler::submit(Task task) {
  const std::scoped_lock lock(mutex_);
  if (stopped_) return;
  tasks_.push_back(std::move(task));
  if (!thread_.joinable()) thread_ = startThread("lockstep jit", [this] { run(); });
  changed_.notify_one();
}

void BackgroundCompiler::stop() {
  std::jthread joinedOnReturn;
  const std::scoped_lock lock(mutex_);
  stopped_ = true;
  changed_.notify_one();
  joinedOnReturn = std::move(thread_);
}

void BackgroundCompiler::run() {
  while (true) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return stopped_ || !tasks_.empty(); });
    if (stopped_) return;
    const Task task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    task(stopped_);
  }
}

}  // namespace lockstep::device
