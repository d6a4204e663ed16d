// Temporary anchor.
#include "engine/wave_memory.h"
#include "engine/kernel.h"
