// The functions of cuBLAS and cuBLASLt that the stand-in lacks.
#include "interfaces/libraries/blas/status.h"

#define UNSUPPORTED(name) LOCKSTEP_UNSUPPORTED(lockstep::libraries::blas::kBlas, name)
#include "interfaces/libraries/blas/unsupported.inc"
