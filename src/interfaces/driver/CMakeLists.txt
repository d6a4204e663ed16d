file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
lockstep_cuda_library(lockstep_cuda NAME cuda VERSION 1 EXPORTS exports.map
                      SOURCES ${sources} USES lockstep_device lockstep_images
                      lockstep_tools)
