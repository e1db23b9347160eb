parcc_add_library(Support USES parcc-llvm)
