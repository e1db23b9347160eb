parcc_add_library(IR USES parccSupport)
