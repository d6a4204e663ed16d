// Exports a second name for a C function, which calls it inside some scope.
#pragma once

namespace lockstep {

template <class Scope, auto kFunction>
struct ScopedEntryPoint;

template <class Scope, class Result, class... Parameters, Result (*kFunction)(Parameters...)>
struct ScopedEntryPoint<Scope, kFunction> {
  static Result call(Parameters... arguments) {
    const Scope scope;
    return kFunction(arguments...);
  }
};

}  // namespace lockstep

/// Defines the symbol `name`, which calls `function` while a `Scope` exists. A C function's
/// parameters cannot be deduced, so the symbol is an indirect one that resolves to a template.
#define LOCKSTEP_SCOPED_ENTRY_POINT(Scope, function, name)    \
  extern "C" decltype(&function) resolve_##name() {           \
    return lockstep::ScopedEntryPoint<Scope, function>::call; \
  }                                                           \
  extern "C"                                                  \
      __attribute__((visibility("default"), ifunc("resolve_" #name))) decltype(function) name;
