lockstep_component(interpreter USES lockstep_engine EXCLUDE simd/handlers.cpp)

# The handlers are built once for each SIMD level, and always optimised: a header's function that
# was not inlined could be linked from the AVX-512 copy into code that runs on any host.
function(lockstep_handlers level architecture)
  add_library(lockstep_handlers_${level} OBJECT simd/handlers.cpp)
  target_link_libraries(lockstep_handlers_${level} PRIVATE lockstep_engine)
  target_compile_definitions(lockstep_handlers_${level} PRIVATE LOCKSTEP_HANDLERS=${level}Handlers)
  target_compile_options(lockstep_handlers_${level} PRIVATE
    -march=${architecture} -mtune=generic -O2 -fno-strict-aliasing -Wno-psabi ${ARGN})
  target_sources(lockstep_interpreter PRIVATE $<TARGET_OBJECTS:lockstep_handlers_${level}>)
endfunction()

lockstep_handlers(baseline x86-64)
lockstep_handlers(avx2 x86-64-v3)
lockstep_handlers(avx512 x86-64-v4 -mprefer-vector-width=512)
