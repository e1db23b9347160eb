# Defines the targets parcc-llvm, parcc-clang and parcc-isl.
find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
add_library(parcc-llvm INTERFACE)
target_include_directories(parcc-llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(parcc-llvm INTERFACE LLVM)

find_library(PARCC_CLANG_LIBRARY clang-cpp HINTS ${LLVM_LIBRARY_DIRS} NO_DEFAULT_PATH REQUIRED)
add_library(parcc-clang INTERFACE)
target_link_libraries(parcc-clang INTERFACE ${PARCC_CLANG_LIBRARY} parcc-llvm)

# libLLVM exports Polly's private copy of isl. Ours is linked whole and hidden, so neither wins a
# symbol of the other.
find_library(PARCC_ISL_LIBRARY libisl.a REQUIRED)
find_library(PARCC_GMP_LIBRARY gmp REQUIRED)
add_library(parcc-isl INTERFACE)
target_link_libraries(parcc-isl INTERFACE "$<LINK_LIBRARY:WHOLE_ARCHIVE,${PARCC_ISL_LIBRARY}>"
                                          ${PARCC_GMP_LIBRARY})
set(hidden ALL)
if(PARCC_SANITIZE)
  set(hidden libisl.a) # LLVM must see the sanitizer's `malloc`
endif()
target_link_options(parcc-isl INTERFACE LINKER:--exclude-libs,${hidden})
