# Language level, warnings and the shape of the build tree, which mirrors an installed tree.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_LINK_DEPENDS_NO_SHARED ON)

# Contraction is off because the virtual GPU must give the same bits on every host.
add_compile_options(-Wall -Wextra -Werror -Wno-missing-designated-field-initializers
                    -ffp-contract=off -fno-math-errno -ffunction-sections -fdata-sections)
add_link_options(-fuse-ld=lld LINKER:--gc-sections LINKER:--as-needed LINKER:--build-id)

set(LOCKSTEP_SANITIZE "" CACHE STRING "What to give -fsanitize=, as in address,undefined")
if(LOCKSTEP_SANITIZE)
  # The checks of C++ types need type information, which hidden visibility splits between plugins.
  set(options -O1 -gline-tables-only -fsanitize=${LOCKSTEP_SANITIZE} -fno-sanitize=vptr,function
              -fno-sanitize-recover=all -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS)
  # A target with this property is built as usual, and so is found in ccache.
  set(is_sanitized $<NOT:$<BOOL:$<TARGET_PROPERTY:LOCKSTEP_UNSANITIZED>>>)
  add_compile_options("$<${is_sanitized}:${options}>")
  add_link_options($<${is_sanitized}:-fsanitize=${LOCKSTEP_SANITIZE}>)
else()
  # Not with a sanitizer, whose runtime a shared object finds in the program.
  add_link_options(LINKER:-z,defs)
endif()

find_program(LOCKSTEP_CCACHE ccache)
if(LOCKSTEP_CCACHE)
  # With a base folder, every clone shares one cache.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR})
  # ccache splits its prefix at spaces.
  if(CMAKE_CXX_COMPILER_ID STREQUAL Clang AND NOT PROJECT_SOURCE_DIR MATCHES " ")
    list(APPEND CMAKE_CXX_COMPILER_LAUNCHER CCACHE_PREFIX=${PROJECT_SOURCE_DIR}/scripts/with_prelude.sh)
  endif()
  list(APPEND CMAKE_CXX_COMPILER_LAUNCHER ${LOCKSTEP_CCACHE})
endif()

set(LOCKSTEP_BIN_DIR ${PROJECT_BINARY_DIR}/bin)
set(LOCKSTEP_PRIVATE_LIB_DIR ${PROJECT_BINARY_DIR}/lib/lockstep)
set(LOCKSTEP_SHARE_DIR ${PROJECT_BINARY_DIR}/share/lockstep)
