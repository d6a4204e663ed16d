#pragma once

#include <cstdint>

namespace lockstep {

/// What the API has returned an error for.
enum class RefusalKind : uint8_t { Launch, Registers, Copy, SymbolOverrun };

// What the virtual GPU's libcuda exports for our runtime to tell a tool.
using TellRefusal = void(RefusalKind kind, int error, const char* why);
constexpr const char* kTellRefusal = "cuLockstepRefused";
using TellErrorRead = void();
constexpr const char* kTellErrorRead = "cuLockstepErrorRead";

}  // namespace lockstep
