parcc_add_library(Poly USES parcc-isl)
