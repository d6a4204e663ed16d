// Of the types of the driver's functions, only the one that libraries' headers name.
#pragma once

#include "cuda.h"

typedef __typeof__(&cuTensorMapEncodeTiled) PFN_cuTensorMapEncodeTiled_v12000;
