# The CMake package, the manual page, and CPack's archives.
include(CMakePackageConfigHelpers)

set(package_folder ${PROJECT_BINARY_DIR}/lib/cmake/parcc)
configure_file(${CMAKE_CURRENT_LIST_DIR}/parccConfig.cmake ${package_folder}/parccConfig.cmake
               COPYONLY)
write_basic_package_version_file(${package_folder}/parccConfigVersion.cmake
                                 COMPATIBILITY AnyNewerVersion)
install(DIRECTORY ${package_folder} DESTINATION lib/cmake)
install(FILES docs/parcc.1 DESTINATION share/man/man1)
install(FILES README.md LICENSE DESTINATION share/doc/parcc)
install(DIRECTORY docs DESTINATION share/doc/parcc PATTERN parcc.1 EXCLUDE)

if(NOT PROJECT_IS_TOP_LEVEL)
  # Under FetchContent or add_subdirectory, the build folder stands in for an installation.
  include(${package_folder}/parccConfig.cmake)
  add_dependencies(parcc::parcc parcc)
  return()
endif()

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_CONTACT "parcc")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
# Clang's own headers come with its compiler.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "clang-${LLVM_VERSION_MAJOR}, libclang-cpp${LLVM_VERSION_MAJOR}, libgmp10, g++")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libboost-context-dev, libhwloc15")
include(CPack)
