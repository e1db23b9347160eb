parcc_add_library(Frontend USES parccIR parccEffects parcc-clang PRECOMPILE Clang.h)
# Clang finds its own headers, and the system's, relative to its executable.
target_compile_definitions(parccFrontend PRIVATE PARCC_CLANG_PATH="${LLVM_TOOLS_BINARY_DIR}/clang")
