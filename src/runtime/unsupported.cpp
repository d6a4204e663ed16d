#include "runtime/unsupported.h"

#include "runtime/unsupported.inc"
