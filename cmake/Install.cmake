# The build tree has the shape of an installed one, and all of its links and search paths to itself
# are relative. So installing is copying, and the tests run the very files that users get.

install(DIRECTORY ${PROJECT_BINARY_DIR}/bin ${PROJECT_BINARY_DIR}/include
                  ${PROJECT_BINARY_DIR}/lib ${PROJECT_BINARY_DIR}/share
        DESTINATION . USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)
install(DIRECTORY docs examples DESTINATION share/doc/lockstep USE_SOURCE_PERMISSIONS
        PATTERN target EXCLUDE PATTERN Cargo.lock EXCLUDE)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/lockstep)
install(FILES LICENSE DESTINATION share/doc/lockstep RENAME copyright)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The lockstep maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "compiler, virtual GPU and checker for GPU kernels")
set(CPACK_PACKAGE_DESCRIPTION
  "lockstep compiles CUDA, HIP, Rust, MLIR and LLVM IR kernels to PTX and RDNA3
code without a vendor SDK. It runs them with or without a GPU, finds their
bugs, and explains what the hardware would do.")
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/TidyPackage.cmake)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${LOCKSTEP_PRIVATE_LIB_DIR})
# The programs that lockstep runs. clang's package brings the C and C++ libraries' headers.
# dpkg-shlibdeps may miss libLLVM, which the plugins reach through a link.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-22, lld-22, llvm-22, libllvm22, libclang-cpp22")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "rustc-web, glslang-tools, libvulkan1, libomp-22-dev, cmake, bash-completion")
include(CPack)
