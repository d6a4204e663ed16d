// Device memory that is exported to, or imported from, another process.
#pragma once

#include "interfaces/driver/interprocess/files.h"

namespace lockstep::driver {

bool canBeExported(const engine::Allocation& allocation);

/// Such memory is freed like the pool's own.
bool isImportedFromPool(CUdeviceptr address);
void closeImported(CUdeviceptr address);

}  // namespace lockstep::driver
