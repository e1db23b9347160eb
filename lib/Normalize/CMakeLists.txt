parcc_add_library(Normalize USES parccIR PRECOMPILE Algebra.h)
