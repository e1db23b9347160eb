parcc_add_library(Target USES parccTransform PRECOMPILE <parcc/Analysis/Dependences.h>)
