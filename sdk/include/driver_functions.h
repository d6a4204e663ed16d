// make_cudaExtent and its kin are defined with the rest of the runtime API.
#include "cuda_runtime.h"
