// cuProfilerStart and cuProfilerStop are declared with the rest of the driver API.
#include "cuda.h"
