find_library(LOCKSTEP_ZSTD zstd REQUIRED)
find_library(LOCKSTEP_LZ4 lz4 REQUIRED)
find_package(ZLIB REQUIRED)

lockstep_component(images USES lockstep_ptx ${LOCKSTEP_ZSTD} ${LOCKSTEP_LZ4} ZLIB::ZLIB)
