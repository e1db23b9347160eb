parcc_add_library(Emit USES parccIR PRECOMPILE <parcc/Emit/Emit.h> <llvm/ADT/StringExtras.h>)
