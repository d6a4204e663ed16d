# About two minutes of the search that `./dev random` makes.
function(add_random_test name)
  add_test(NAME random_${name}
           COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/search.py --jobs 1
                   --lockstep ${LOCKSTEP_BIN_DIR}/lockstep ${ARGN})
  set_tests_properties(random_${name} PROPERTIES
    TIMEOUT 1800 ENVIRONMENT LOCKSTEP_CACHE=${PROJECT_BINARY_DIR}/test-cache)
endfunction()

add_random_test(optimised --seed 1 --kernels 50)
add_random_test(unoptimised --seed 101 --kernels 3 -- -O0)
add_random_test(compiled --seed 111 --kernels 3 -- --engine jit)

add_test(NAME random_shaders
         COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/search_shaders.py --shaders 2
                 --lockstep ${LOCKSTEP_BIN_DIR}/lockstep)
set_tests_properties(random_shaders PROPERTIES
  TIMEOUT 600 ENVIRONMENT LOCKSTEP_CACHE=${PROJECT_BINARY_DIR}/test-cache)
