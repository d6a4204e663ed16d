#pragma once

#include "compiler/spirv/builder.h"

namespace lockstep::compiler::spirv {

/// Of its lowest or highest set bit, and -1 for zero.
Scalar lowestBit(Builder& code, const Scalar& x);
Scalar highestBit(Builder& code, const Scalar& x);

/// `count` ones, which may be all.
Scalar lowOnes(Builder& code, const Scalar& count, Kind kind);

}  // namespace lockstep::compiler::spirv
