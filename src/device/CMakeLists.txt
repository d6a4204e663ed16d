find_library(LOCKSTEP_ZSTD zstd REQUIRED)
find_library(LOCKSTEP_LZ4 lz4 REQUIRED)

lockstep_component(device USES lockstep_engine lockstep_interpreter lockstep_ptx lockstep_target
                               ${LOCKSTEP_ZSTD} ${LOCKSTEP_LZ4})
