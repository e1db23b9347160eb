parcc_add_library(Analysis USES parccIR parccPoly PRECOMPILE <parcc/Poly/Isl.h>)
