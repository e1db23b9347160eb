# The runtime needs neither LLVM nor nvcc, and also builds alone: cmake -S runtime -B build
cmake_minimum_required(VERSION 3.25)
if(NOT PROJECT_NAME)
  file(STRINGS VERSION version)
  project(parcc-runtime VERSION ${version} LANGUAGES CXX)
endif()
find_package(Threads REQUIRED)

# It runs inside the user's programs, so it is optimised whatever the build type.
function(parcc_add_runtime target file)
  add_library(${target} STATIC ${ARGN})
  target_compile_features(${target} PRIVATE cxx_std_20)
  target_include_directories(${target} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/include
                                       PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_options(${target} PRIVATE -O2 -Wall -Wextra $<$<BOOL:${PARCC_WERROR}>:-Werror>)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${file} POSITION_INDEPENDENT_CODE ON
                                             ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  install(TARGETS ${target} DESTINATION lib)
endfunction()

# C programs link this one, so it must not need the C++ library, apart from the files in cxx/,
# which only C++ programs call.
file(GLOB sources CONFIGURE_DEPENDS threads/*.cpp scopes/*.cpp cuda/*.cpp)
file(GLOB cxx_sources CONFIGURE_DEPENDS cxx/*.cpp)
parcc_add_runtime(parcc-runtime parcc ${sources} ${cxx_sources})
target_compile_options(parcc-runtime PRIVATE -fno-exceptions -fno-rtti)
set_source_files_properties(${cxx_sources} PROPERTIES COMPILE_OPTIONS "-fexceptions;-frtti")
target_link_libraries(parcc-runtime PUBLIC Threads::Threads m ${CMAKE_DL_LIBS})

find_package(Boost CONFIG COMPONENTS context)
if(Boost_FOUND)
  file(GLOB sources CONFIGURE_DEPENDS emulator/*.cpp)
  parcc_add_runtime(parcc-emulator parcc-emulator ${sources})
  target_link_libraries(parcc-emulator PUBLIC parcc-runtime Boost::context)
else()
  message(STATUS "Boost.Context is not installed: --target=cuda-emu will not link")
endif()

# Its programs link the MPI library of the machine that builds them.
enable_language(C)
find_package(MPI COMPONENTS C)
if(MPI_FOUND)
  file(GLOB sources CONFIGURE_DEPENDS mpi/*.cpp)
  parcc_add_runtime(parcc-mpi parcc-mpi ${sources})
  target_compile_definitions(parcc-mpi PRIVATE OMPI_SKIP_MPICXX)
  target_compile_options(parcc-mpi PRIVATE -fno-exceptions -fno-rtti)
  target_link_libraries(parcc-mpi PUBLIC parcc-runtime MPI::MPI_C)
else()
  message(STATUS "Open MPI is not installed: --target=mpi will not link")
endif()

# The build tree has the layout of an installation.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/include/parcc ${PROJECT_BINARY_DIR}/include/parcc
     SYMBOLIC)
install(DIRECTORY include/parcc DESTINATION include)
configure_file(parcc.pc.in ${PROJECT_BINARY_DIR}/lib/pkgconfig/parcc.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/lib/pkgconfig/parcc.pc DESTINATION lib/pkgconfig)
