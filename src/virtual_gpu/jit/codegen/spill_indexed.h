#pragma once

namespace llvm {
class Function;
}

namespace lockstep::jit {

/// LLVM stores a whole vector each time that it reads a lane by a variable index. This stores it
/// once, where it is made, which takes the store out of a loop over the lanes.
void spillIndexedVectors(llvm::Function& function);

}  // namespace lockstep::jit
