#pragma once

#include "tools/debug/expression.h"
#include "tools/debug/values.h"

namespace lockstep::debug {

/// By C's rules. Fails for an unknown name, a wrong type, or memory that is not there.
Value evaluate(const Scene& scene, const Expression& expression);

bool isTrue(const Scene& scene, const Expression& condition);

}  // namespace lockstep::debug
