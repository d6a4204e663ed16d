// Linked into a plugin that holds its own LLVM, in place of two functions of the C library. The
// plugin is a guest in a program that owns its signals and may exit at any time.
#include <csignal>

/// Static objects are never destroyed, since another thread may be compiling when exit() is called.
extern "C" int __wrap___cxa_atexit(void (* /*destroy*/)(void*), void* /*object*/,
                                   void* /*library*/) {
  return 0;
}

/// LLVM's crash recovery would take over SIGSEGV. We use it only for fatal errors.
extern "C" int __wrap_sigaction(int /*signal*/, const struct sigaction* /*action*/,
                                struct sigaction* /*old*/) {
  return 0;
}
