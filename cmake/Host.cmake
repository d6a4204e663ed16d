# What depends on the processor that lockstep runs on comes from one folder.

set(LOCKSTEP_HOST virtual_gpu/host/${CMAKE_SYSTEM_PROCESSOR})
if(NOT EXISTS ${PROJECT_SOURCE_DIR}/src/${LOCKSTEP_HOST})
  message(FATAL_ERROR "lockstep does not run on ${CMAKE_SYSTEM_PROCESSOR}: src/${LOCKSTEP_HOST} is missing")
endif()
include(src/${LOCKSTEP_HOST}/host.cmake)

# lockstep_simd_builds(TARGET SOURCE)
# Adds SOURCE to TARGET once for each SIMD level, which LOCKSTEP_SIMD_LEVEL tells it. It is always
# optimised: a header's function that was not inlined could be linked from the widest copy into code
# that runs on any host.
function(lockstep_simd_builds target source)
  cmake_path(GET source STEM stem)
  set(level 0)
  foreach(options IN LISTS LOCKSTEP_SIMD_OPTIONS)
    set(build ${target}_${stem}_${level})
    add_library(${build} OBJECT ${source})
    target_link_libraries(${build} PRIVATE lockstep_host)
    target_compile_definitions(${build} PRIVATE LOCKSTEP_SIMD_LEVEL=${level})
    target_compile_options(${build} PRIVATE "SHELL:${options}" -mtune=generic -O2
                           -fno-strict-aliasing -Wno-psabi)
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:${build}>)
    math(EXPR level "${level} + 1")
  endforeach()
endfunction()
