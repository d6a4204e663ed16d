# What users' code compiles against: share/lockstep/include, lib and rust. Also check's
# suppressions.

file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} include/*
     rust/src/*.rs rust/macros/src/*.rs)
list(APPEND headers check.supp rust/Cargo.toml rust/macros/Cargo.toml)
foreach(header IN LISTS headers)
  add_custom_command(OUTPUT ${LOCKSTEP_SHARE_DIR}/${header}
    COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/${header}
            ${LOCKSTEP_SHARE_DIR}/${header}
    DEPENDS ${header} COMMENT "Copying ${header}" VERBATIM)
endforeach()
list(TRANSFORM headers PREPEND ${LOCKSTEP_SHARE_DIR}/)
add_custom_target(lockstep_sdk ALL DEPENDS ${headers})

# Thrust, CUB and libcu++ are an optional dependency, which the include folder links to.
find_path(LOCKSTEP_CCCL cuda/std/__cccl/version.h
  PATHS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES cccl include/cccl include
  DOC "The include folder of CCCL 3")
if(LOCKSTEP_CCCL)
  file(MAKE_DIRECTORY ${LOCKSTEP_SHARE_DIR}/include)
  foreach(part cub cuda nv thrust)
    file(CREATE_LINK ${LOCKSTEP_CCCL}/${part} ${LOCKSTEP_SHARE_DIR}/include/${part} SYMBOLIC)
  endforeach()
  file(CREATE_LINK ${LOCKSTEP_CCCL} ${LOCKSTEP_SHARE_DIR}/include/cccl SYMBOLIC)
endif()

add_subdirectory(lib)
add_dependencies(lockstep_sdk lockstep_device_library)
