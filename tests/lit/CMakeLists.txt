# Tests that drive the real command. To run some: lit-22 -v build/tests/lit --filter NAME
find_program(LOCKSTEP_LIT NAMES lit-22 lit HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
add_test(NAME lit COMMAND ${LOCKSTEP_LIT} --succinct --verbose --no-progress-bar
                          ${CMAKE_CURRENT_BINARY_DIR})
set_tests_properties(lit PROPERTIES TIMEOUT 3600)
