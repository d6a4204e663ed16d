get_property(stand_ins GLOBAL PROPERTY LOCKSTEP_STAND_INS)
set(libraries lockstep_cuda lockstep_cudart ${stand_ins})
list(TRANSFORM libraries REPLACE ".+" "$<TARGET_SONAME_FILE:\\0>" OUTPUT_VARIABLE files)
set(exports ${CMAKE_CURRENT_BINARY_DIR}/exports.inc)
add_custom_command(OUTPUT ${exports}
  COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} "-DLIBRARIES=${files}" -DOUTPUT=${exports}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/ListExports.cmake
  DEPENDS ${libraries} ListExports.cmake VERBATIM)

add_library(lockstep_forwarder SHARED forwarder.cpp ${exports})
target_include_directories(lockstep_forwarder SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(lockstep_forwarder PRIVATE lockstep_support)
target_link_options(lockstep_forwarder PRIVATE
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
add_dependencies(lockstep_forwarder lockstep_cublasLt)
# Without a soname, a program that any linker makes keeps its path, and needs no rpath.
set_target_properties(lockstep_forwarder PROPERTIES
  OUTPUT_NAME lockstep-cuda NO_SONAME ON LIBRARY_OUTPUT_DIRECTORY ${LOCKSTEP_PRIVATE_LIB_DIR}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
