// Kept for programs that name it: every CUDA source sees its contents without an #include.
#pragma once

#include "vector_types.h"
