#include "virtual_gpu/jit/fatal_errors.h"

#include <llvm/Support/ErrorHandling.h>

#include <csetjmp>
#include <cstdio>
#include <mutex>

#include "virtual_gpu/jit/graph/graph.h"

namespace lockstep::jit {
namespace {

// LLVM has one handler for the process, and is built without exceptions.
thread_local std::jmp_buf* way = nullptr;
thread_local std::string problem;

void onFatalError(void*, const char* reason, bool) {
  if (way == nullptr) {
    std::fprintf(stderr, "LLVM ERROR: %s\n", reason);
    return;
  }
  problem = reason;
  std::longjmp(*way, 1);
}

/// The handler is in place only while it is needed, since the program may use this LLVM too.
class Handler {
 public:
  Handler() {
    const std::scoped_lock lock(mutex);
    if (users++ == 0) llvm::install_fatal_error_handler(onFatalError);
  }
  Handler(const Handler&) = delete;
  ~Handler() {
    way = nullptr;
    const std::scoped_lock lock(mutex);
    if (--users == 0) llvm::remove_fatal_error_handler();
  }

 private:
  static inline std::mutex mutex;
  static inline unsigned users = 0;
};

}  // namespace

void declineOnFatalError(const std::function<void()>& work) {
  const Handler handler;
  std::jmp_buf back;
  way = &back;
  if (setjmp(back) != 0) throw Declined("LLVM failed: " + problem);
  work();
}

}  // namespace lockstep::jit
