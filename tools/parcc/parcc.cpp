#include "parcc/Driver/Driver.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/PrettyStackTrace.h"

int main(int argc, char **argv) {
  const llvm::InitLLVM llvm(argc, argv);
  llvm::setBugReportMsg("This is a bug in parcc. Please report it, with the input file.\n");
  return parcc::runDriver({argv, argv + argc});
}
