# The tree that goes inside the Python package. A wheel cannot hold links, so each has a stand-in.

set(libraries ${LOCKSTEP_PRIVATE_LIB_DIR})
set(toolkit lib/lockstep-toolkit)


install(DIRECTORY ${LOCKSTEP_BIN_DIR} DESTINATION . USE_SOURCE_PERMISSIONS)
install(DIRECTORY ${LOCKSTEP_SHARE_DIR} DESTINATION share REGEX /include/cccl$ EXCLUDE)
install(DIRECTORY ${libraries} DESTINATION lib USE_SOURCE_PERMISSIONS
        REGEX "/(python|runtime|libcuda\\.so|libcudart\\.so|lib(amd)?hip.*)$" EXCLUDE)
file(GLOB names RELATIVE ${libraries} ${libraries}/libamdhip* ${libraries}/libhip*)
foreach(name libamdhip64.so.6 ${names})
  install(PROGRAMS $<TARGET_FILE:lockstep_amdhip64> DESTINATION lib/lockstep RENAME ${name})
endforeach()
install(FILES $<TARGET_FILE:lockstep_python> DESTINATION .)

# A second copy of the runtime does no harm, since the device's state is the driver's.
foreach(copy lib/lockstep/libcudart.so lib/lockstep/runtime/libcudart.so.13)
  cmake_path(GET copy PARENT_PATH folder)
  cmake_path(GET copy FILENAME name)
  install(PROGRAMS $<TARGET_FILE:lockstep_cudart> DESTINATION ${folder} RENAME ${name})
endforeach()
install(PROGRAMS $<TARGET_FILE:lockstep_forwarder> DESTINATION lib/lockstep/runtime)

# A copy of the driver would be a second device. For dlopen, an empty library leads to it.
set(made ${PROJECT_BINARY_DIR}/wheel)
file(CONFIGURE OUTPUT ${made}/empty.c CONTENT "\n")
add_library(lockstep_cuda_alias MODULE ${made}/empty.c)
target_link_options(lockstep_cuda_alias PRIVATE LINKER:--no-as-needed)
target_link_libraries(lockstep_cuda_alias PRIVATE lockstep_cuda)
set_target_properties(lockstep_cuda_alias PROPERTIES INSTALL_RPATH $ORIGIN BUILD_WITH_INSTALL_RPATH ON)
install(PROGRAMS $<TARGET_FILE:lockstep_cuda_alias> DESTINATION lib/lockstep RENAME libcuda.so)

install(DIRECTORY ${PROJECT_BINARY_DIR}/${toolkit} DESTINATION lib USE_SOURCE_PERMISSIONS
        REGEX "/(include|nvcc)$" EXCLUDE)

file(CONFIGURE OUTPUT ${made}/nvcc @ONLY CONTENT [[#!/bin/sh
exec "$(dirname "$(readlink -f "$0")")/../../../bin/lockstep-nvcc" "$@"
]])
install(PROGRAMS ${made}/nvcc DESTINATION ${toolkit}/bin)
install(DIRECTORY ${LOCKSTEP_SHARE_DIR}/include DESTINATION ${toolkit} REGEX /include/cccl$ EXCLUDE)
# Meson looks here. Its CUDA sources find CCCL through the compiler.
install(DIRECTORY ${LOCKSTEP_SHARE_DIR}/include
        DESTINATION ${toolkit}/targets/${CMAKE_SYSTEM_PROCESSOR}-linux
        REGEX "/include/(cccl|cub|cuda|nv|thrust)$" EXCLUDE)

install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/lockstep-rocm DESTINATION lib USE_SOURCE_PERMISSIONS
        REGEX /include$ EXCLUDE)
install(DIRECTORY ${LOCKSTEP_SHARE_DIR}/include DESTINATION lib/lockstep-rocm
        REGEX "/include/(cccl|cub|cuda|nv|thrust)$" EXCLUDE)

# The licences of what is linked in or copied beside, where Debian keeps them.
foreach(package llvm-22-dev libfmt9 libxxhash0 libzstd1 liblz4-1 libdw1 libelf1 liblzma5 libbz2-1.0
                libopenblas-pthread-dev libkissfft-dev spirv-tools)
  if(EXISTS /usr/share/doc/${package}/copyright)
    file(REAL_PATH /usr/share/doc/${package}/copyright licence)
    install(FILES ${licence} DESTINATION ${SKBUILD_METADATA_DIR}/licenses RENAME ${package}.txt)
  endif()
endforeach()
