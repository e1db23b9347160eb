parcc_add_library(Emit USES parccIR)
