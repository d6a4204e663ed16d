# lib/lockstep/python: the packages of the folder `python`, with the extension lockstep._core.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module
             OPTIONAL_COMPONENTS Development.SABIModule)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

set(packages ${LOCKSTEP_PRIVATE_LIB_DIR}/python)
# The interpreter supplies its own functions.
get_directory_property(options LINK_OPTIONS)
list(REMOVE_ITEM options LINKER:-z,defs)
set_directory_properties(PROPERTIES LINK_OPTIONS "${options}")

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
nanobind_add_module(lockstep_python NB_SUPPRESS_WARNINGS NOMINSIZE NOSTRIP ${sources})
target_link_libraries(lockstep_python PRIVATE lockstep_cli)
target_link_options(lockstep_python PRIVATE LINKER:--exclude-libs,ALL)
target_compile_definitions(lockstep_python PRIVATE LOCKSTEP_VERSION="${PROJECT_VERSION}")
set_target_properties(lockstep_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${packages}/lockstep)

set(root ${PROJECT_SOURCE_DIR}/python)
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${root} ${root}/*.py ${root}/*.pyi ${root}/*.typed)
foreach(file IN LISTS files)
  add_custom_command(OUTPUT ${packages}/${file}
    COMMAND ${CMAKE_COMMAND} -E copy ${root}/${file} ${packages}/${file}
    DEPENDS ${root}/${file} COMMENT "Copying ${file}" VERBATIM)
endforeach()
list(TRANSFORM files PREPEND ${packages}/)
add_custom_target(lockstep_python_files ALL DEPENDS ${files})
add_dependencies(lockstep_python lockstep_cudart lockstep_cudart12)
add_dependencies(lockstep lockstep_python lockstep_python_files)
