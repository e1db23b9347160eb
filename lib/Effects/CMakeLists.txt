parcc_add_library(Effects USES parccIR parcc-llvm PRECOMPILE Llvm.h)
