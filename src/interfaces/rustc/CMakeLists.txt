add_executable(lockstep-rustc main.cpp)
target_link_libraries(lockstep-rustc PRIVATE lockstep_cli)
set_target_properties(lockstep-rustc PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${LOCKSTEP_BIN_DIR})
add_dependencies(lockstep lockstep-rustc)
