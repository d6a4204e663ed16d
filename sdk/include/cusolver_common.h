// Only the types that PyTorch's headers name. lockstep has none of cuSOLVER's functions.
#pragma once

typedef enum { CUSOLVER_STATUS_SUCCESS = 0, CUSOLVER_STATUS_INVALID_VALUE = 3 } cusolverStatus_t;
