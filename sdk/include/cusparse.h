// Only the types that PyTorch's headers name. lockstep has none of cuSPARSE's functions.
#pragma once

#include "cuComplex.h"
#include "library_types.h"

typedef struct cusparseContext* cusparseHandle_t;
typedef enum { CUSPARSE_STATUS_SUCCESS = 0 } cusparseStatus_t;
