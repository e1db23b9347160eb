parcc_add_library(Report USES parccSupport)
