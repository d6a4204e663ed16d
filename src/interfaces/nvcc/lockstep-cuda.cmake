# find_package(lockstep) gives the targets lockstep::cudart and lockstep::cuda, and:
#
#   lockstep_target_sources(TARGET SOURCES file... [ARCH sm_NN|gfx1100] [RELOCATABLE]
#                           [OPTIONS option...])
#
# It compiles CUDA or HIP sources into TARGET, with the target's include folders and definitions,
# and links the runtime. RELOCATABLE lets the sources of this call share device code. OPTIONS are
# nvcc's. The project needs only the language CXX.
cmake_policy(VERSION 3.21...3.25)

get_filename_component(lockstep_root ${CMAKE_CURRENT_LIST_DIR}/../../.. ABSOLUTE)
if(NOT TARGET lockstep::cudart)
  add_executable(lockstep::nvcc IMPORTED)
  set_target_properties(lockstep::nvcc PROPERTIES
    IMPORTED_LOCATION ${lockstep_root}/bin/lockstep-nvcc)
  add_library(lockstep::cudart SHARED IMPORTED)
  set_target_properties(lockstep::cudart PROPERTIES
    IMPORTED_LOCATION ${lockstep_root}/lib/lockstep/runtime/libcudart.so.13
    IMPORTED_SONAME libcudart.so.13
    INTERFACE_INCLUDE_DIRECTORIES ${lockstep_root}/share/lockstep/include)
  add_library(lockstep::cuda SHARED IMPORTED)
  set_target_properties(lockstep::cuda PROPERTIES
    IMPORTED_LOCATION ${lockstep_root}/lib/lockstep/runtime/liblockstep-cuda.so
    IMPORTED_NO_SONAME ON
    INTERFACE_INCLUDE_DIRECTORIES ${lockstep_root}/share/lockstep/include)
endif()
unset(lockstep_root)

# Sets `result` to a generator expression for a target's list property, with `flag` before each item.
function(_lockstep_flags result target property flag)
  set(items "$<TARGET_PROPERTY:${target},${property}>")
  set(${result} "$<$<BOOL:${items}>:${flag}$<JOIN:${items},$<SEMICOLON>${flag}>>" PARENT_SCOPE)
endfunction()

function(lockstep_target_sources target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "RELOCATABLE" "ARCH" "SOURCES;OPTIONS")
  if(arg_UNPARSED_ARGUMENTS OR NOT arg_SOURCES)
    message(FATAL_ERROR "usage: lockstep_target_sources(TARGET SOURCES file... [ARCH name] "
                        "[RELOCATABLE] [OPTIONS option...])")
  endif()
  _lockstep_flags(folders ${target} INCLUDE_DIRECTORIES -I)
  _lockstep_flags(macros ${target} COMPILE_DEFINITIONS -D)
  set(standard "$<TARGET_PROPERTY:${target},CXX_STANDARD>")
  set(options
    "${folders}" "${macros}" "$<$<BOOL:${standard}>:-std=c++${standard}>"
    "$<$<CONFIG:Debug,RelWithDebInfo>:-g>" "$<$<CONFIG:Release,RelWithDebInfo,MinSizeRel>:-O3>"
    "$<$<CONFIG:Release,RelWithDebInfo,MinSizeRel>:-DNDEBUG>"
    "$<$<BOOL:${arg_ARCH}>:-arch=${arg_ARCH}>" "$<$<BOOL:${arg_RELOCATABLE}>:-rdc=true>"
    ${arg_OPTIONS})
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.lockstep)
  file(MAKE_DIRECTORY ${folder})

  set(objects)
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(GET source FILENAME name)
    # Sources in different folders may have the same name.
    string(MD5 hash ${source})
    string(SUBSTRING ${hash} 0 8 hash)
    set(object ${folder}/${name}.${hash}$<$<BOOL:$<CONFIG>>:.$<CONFIG>>.o)
    add_custom_command(OUTPUT ${object}
      COMMAND lockstep::nvcc -c ${options} -MD -MF ${object}.d ${source} -o ${object}
      DEPENDS ${source} DEPFILE ${object}.d
      COMMENT "Building ${name} with lockstep" COMMAND_EXPAND_LISTS VERBATIM)
    list(APPEND objects ${object})
  endforeach()

  if(arg_RELOCATABLE)
    set(linked ${folder}/device_link$<$<BOOL:$<CONFIG>>:.$<CONFIG>>.o)
    add_custom_command(OUTPUT ${linked}
      COMMAND lockstep::nvcc -dlink ${options} ${objects} -o ${linked}
      DEPENDS ${objects}
      COMMENT "Linking the device code of ${target}" COMMAND_EXPAND_LISTS VERBATIM)
    list(APPEND objects ${linked})
  endif()

  target_sources(${target} PRIVATE ${objects})
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)
  # Set directly, this goes with either form of target_link_libraries.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES lockstep::cudart)
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES lockstep::cudart)
endfunction()
