parcc_add_library(Lower USES parccTarget PRECOMPILE <parcc/Target/Plan.h>)
