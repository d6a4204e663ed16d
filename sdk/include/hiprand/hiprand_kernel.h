// hipRAND's device API, for the generators XORWOW and Philox.
#pragma once

#include "../lockstep/device/config.h"
#include "hiprand.h"

#include <lockstep/hip/rand_device.h>
