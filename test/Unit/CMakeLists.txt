find_package(GTest)
if(NOT GTest_FOUND)
  message(STATUS "GoogleTest is not installed: the unit tests are left out")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX /VerifierTest.cpp$)
add_executable(RuntimeTests ${sources} ${PROJECT_SOURCE_DIR}/runtime/mpi/ByteSet.cpp
                            ${PROJECT_SOURCE_DIR}/runtime/mpi/Lattice.cpp)
target_include_directories(RuntimeTests PRIVATE ${PROJECT_SOURCE_DIR}/runtime)
target_link_libraries(RuntimeTests PRIVATE parcc-runtime parccPoly GTest::gtest_main)
parcc_set_warnings(RuntimeTests)

add_executable(CompilerTests VerifierTest.cpp)
target_link_libraries(CompilerTests PRIVATE parccTarget GTest::gtest_main)
# LLVM's headers may hold libc++'s cxxabi.h, which clashes with libstdc++.
target_compile_definitions(CompilerTests PRIVATE GTEST_HAS_CXXABI_H_=0)
parcc_set_warnings(CompilerTests)
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
