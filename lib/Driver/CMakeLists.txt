# The driver may use every other library.
file(GLOB uses CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/lib ../*/CMakeLists.txt)
list(TRANSFORM uses REPLACE "(.*)/CMakeLists.txt" "parcc\\1")
list(REMOVE_ITEM uses parccDriver)
parcc_add_library(Driver USES ${uses} PRECOMPILE <parcc/Driver/Translate.h> <llvm/Support/FileSystem.h>
                                                 <llvm/ADT/StringExtras.h> <filesystem>)
set_property(SOURCE Driver.cpp PROPERTY COMPILE_DEFINITIONS PARCC_VERSION="${PROJECT_VERSION}")
