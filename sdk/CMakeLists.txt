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
add_subdirectory(hip)
add_dependencies(lockstep_sdk lockstep_hip_api)

# Thrust, CUB and libcu++ come from the Python package cuda-cccl, and keep their own licences.
execute_process(
  COMMAND ${Python_EXECUTABLE} -c "import sys; print(';'.join(sys.path), end='')"
  OUTPUT_VARIABLE python_folders COMMAND_ERROR_IS_FATAL ANY)
find_path(LOCKSTEP_CCCL_HEADERS cuda/std/__cccl/version.h PATHS ${python_folders} NO_DEFAULT_PATH
  PATH_SUFFIXES cuda/cccl/headers/include REQUIRED DOC "The include folder of CCCL 3")
set(cccl_version ${LOCKSTEP_CCCL_HEADERS}/cuda/std/__cccl/version.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${cccl_version})
file(MAKE_DIRECTORY ${LOCKSTEP_SHARE_DIR}/include/cccl)
foreach(part cub cuda nv thrust)
  file(REMOVE_RECURSE ${LOCKSTEP_SHARE_DIR}/include/${part})
  file(COPY ${LOCKSTEP_CCCL_HEADERS}/${part} DESTINATION ${LOCKSTEP_SHARE_DIR}/include
       PATTERN experimental EXCLUDE PATTERN *.py EXCLUDE PATTERN __pycache__ EXCLUDE)
  # CUDA 13 has them there.
  file(CREATE_LINK ../${part} ${LOCKSTEP_SHARE_DIR}/include/cccl/${part} SYMBOLIC)
endforeach()
configure_file(cccl_licences.txt ${LOCKSTEP_SHARE_DIR}/cccl_licences.txt COPYONLY)

add_subdirectory(lib)
add_dependencies(lockstep_sdk lockstep_device_library)
