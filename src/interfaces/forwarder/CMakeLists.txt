get_property(stand_ins GLOBAL PROPERTY LOCKSTEP_STAND_INS)
set(libraries lockstep_cuda lockstep_cudart ${stand_ins})
list(TRANSFORM libraries REPLACE ".+" "$<TARGET_SONAME_FILE:\\0>" OUTPUT_VARIABLE files)
set(exports ${CMAKE_CURRENT_BINARY_DIR}/exports.inc)
add_custom_command(OUTPUT ${exports}
  COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} "-DLIBRARIES=${files}" -DOUTPUT=${exports}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/ListExports.cmake
  DEPENDS ${libraries} ListExports.cmake VERBATIM)

add_library(lockstep_forwarding OBJECT forwarder.cpp hip/blas.cpp hip/rand.cpp hip/rtc.cpp ${exports})
target_include_directories(lockstep_forwarding SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(lockstep_forwarding PUBLIC lockstep_support PRIVATE lockstep_hip_headers)

add_library(lockstep_forwarder SHARED)
target_link_libraries(lockstep_forwarder PRIVATE lockstep_forwarding)
target_link_options(lockstep_forwarder PRIVATE
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
add_dependencies(lockstep_forwarder lockstep_cublasLt)
# Without a soname, a program that any linker makes keeps its path, and needs no rpath.
set_target_properties(lockstep_forwarder PROPERTIES
  OUTPUT_NAME lockstep-cuda NO_SONAME ON LIBRARY_OUTPUT_DIRECTORY ${LOCKSTEP_PRIVATE_LIB_DIR}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# The same under the names of ROCm's libraries, for programs that hipcc built. They ask for versions
# of symbols; the loader needs to find those, and then takes a symbol that has none.
set(script "")
foreach(version 4.2 4.3 4.4 4.5 5.0 5.1 5.2 5.3 5.5 5.6 6.0 6.1 6.2 6.4 6.5 7.0 7.1 7.2)
  string(APPEND script "hip_${version} {};\n")
endforeach()
string(APPEND script "own { local: cu*; __cuda*; nv*; nccl*; _Z*; };\n")
file(CONFIGURE OUTPUT rocm.map CONTENT "${script}")
lockstep_cuda_library(lockstep_amdhip64 NAME amdhip64 VERSION 6 NO_LINK_NAME
                      EXPORTS ${CMAKE_CURRENT_BINARY_DIR}/rocm.map SOURCES rocm_names.cpp
                      USES lockstep_forwarding)
foreach(name amdhip64.so amdhip64.so.7 hiprtc.so.6 hiprtc.so.7 hipblas.so.2 hipblas.so.3 hiprand.so.1)
  file(CREATE_LINK libamdhip64.so.6 ${LOCKSTEP_PRIVATE_LIB_DIR}/lib${name} SYMBOLIC)
endforeach()
add_dependencies(lockstep_forwarder lockstep_amdhip64)
