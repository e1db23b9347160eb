parcc_add_library(Effects USES parccSupport parcc-llvm PRECOMPILE Llvm.h)
