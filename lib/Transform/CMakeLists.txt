parcc_add_library(Transform USES parccAnalysis PRECOMPILE <parcc/Analysis/Dependences.h>)
