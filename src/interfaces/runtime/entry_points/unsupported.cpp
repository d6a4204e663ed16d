#include "interfaces/runtime/entry_points/unsupported.h"

#include "interfaces/runtime/entry_points/unsupported.inc"
