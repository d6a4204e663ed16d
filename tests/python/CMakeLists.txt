set(packages PYTHONPATH=${LOCKSTEP_PRIVATE_LIB_DIR}/python PYTEST_PLUGINS=pytest_lockstep)

add_test(NAME python COMMAND ${Python_EXECUTABLE} -B -m pytest -q --ignore frameworks
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
add_test(NAME python_frameworks COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/frameworks/run)
set_tests_properties(python python_frameworks PROPERTIES TIMEOUT 1800 SKIP_RETURN_CODE 77
  ENVIRONMENT "${packages};LOCKSTEP_DEVICE=virtual;LOCKSTEP_CACHE=${PROJECT_BINARY_DIR}/test-cache"
  ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${LOCKSTEP_BIN_DIR})
