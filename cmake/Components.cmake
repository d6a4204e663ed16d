# Each folder of src is one target that names what it may use, so a wrong dependency fails to link.

# lockstep_component(NAME [USES target...] [EXCLUDE file...])
# The static library lockstep_NAME, from the .cpp files in and below the current folder.
function(lockstep_component name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;EXCLUDE")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  if(arg_EXCLUDE)
    list(REMOVE_ITEM sources ${arg_EXCLUDE})
  endif()
  add_library(lockstep_${name} STATIC ${sources})
  target_include_directories(lockstep_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(lockstep_${name} PUBLIC ${arg_USES})
endfunction()

# lockstep_plugin(NAME SOURCES file... USES target... [GUEST])
# The shared object that support's loadPlugin("NAME", ...) opens on first use. For GUEST, see
# support/guest/guest.cpp.
function(lockstep_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "GUEST" "" "SOURCES;USES")
  add_library(lockstep_${name}_plugin MODULE ${arg_SOURCES})
  target_link_libraries(lockstep_${name}_plugin PRIVATE ${arg_USES})
  if(arg_GUEST)
    target_sources(lockstep_${name}_plugin PRIVATE ${PROJECT_SOURCE_DIR}/src/support/guest/guest.cpp)
    target_link_options(lockstep_${name}_plugin PRIVATE
                        LINKER:--wrap=__cxa_atexit LINKER:--wrap=sigaction)
  endif()
  set_target_properties(lockstep_${name}_plugin PROPERTIES
    OUTPUT_NAME lockstep-${name} LIBRARY_OUTPUT_DIRECTORY ${LOCKSTEP_PRIVATE_LIB_DIR})
endfunction()

# lockstep_unit_tests(NAME USES target...)
# The GoogleTest program build/tests/NAME_tests, from the current folder's *_test.cpp files.
function(lockstep_unit_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
  file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
  add_executable(${name}_tests ${sources} ${arg_SOURCES})
  target_include_directories(${name}_tests PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  # Test bodies run once; optimising them would only cost build time.
  target_compile_options(${name}_tests PRIVATE -O0)
  target_link_libraries(${name}_tests PRIVATE ${arg_USES} GTest::gmock GTest::gtest_main)
  set_target_properties(${name}_tests PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_dependencies(unit_tests ${name}_tests)
  add_test(NAME ${name} COMMAND ${name}_tests --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES
    LABELS unit TIMEOUT 900 ENVIRONMENT LOCKSTEP_CACHE=${PROJECT_BINARY_DIR}/test-cache)
endfunction()

# lockstep_cuda_library(TARGET NAME name VERSION n EXPORTS file [NO_LINK_NAME] SOURCES ... USES ...)
# lib/lockstep/libname.so.n, which stands in for NVIDIA's library of that name. It exports only what
# the version script lists, calls only its own functions, and stays loaded, since it has threads.
function(lockstep_cuda_library target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "NO_LINK_NAME" "NAME;VERSION;EXPORTS" "SOURCES;USES")
  cmake_path(ABSOLUTE_PATH arg_EXPORTS)
  add_library(${target} SHARED ${arg_SOURCES})
  target_include_directories(${target} SYSTEM PUBLIC ${PROJECT_SOURCE_DIR}/sdk/include)
  target_link_libraries(${target} PRIVATE ${arg_USES})
  target_link_options(${target} PRIVATE LINKER:--version-script=${arg_EXPORTS}
                                        LINKER:-Bsymbolic LINKER:-z,nodelete)
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${arg_NAME} LIBRARY_OUTPUT_DIRECTORY ${LOCKSTEP_PRIVATE_LIB_DIR}
    LINK_DEPENDS ${arg_EXPORTS})
  if(arg_NO_LINK_NAME)
    set_target_properties(${target} PROPERTIES SUFFIX .so.${arg_VERSION})
  else()
    set_target_properties(${target} PROPERTIES SOVERSION ${arg_VERSION})
  endif()
endfunction()
