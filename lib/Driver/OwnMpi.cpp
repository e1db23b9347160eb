#include "OwnMpi.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"

namespace parcc {

bool startsMpi(llvm::StringRef bitcode) {
  llvm::LLVMContext context;
  const auto module = llvm::expectedToOptional(llvm::getLazyBitcodeModule({bitcode, ""}, context));
  return module && llvm::any_of(std::array{"MPI_Init", "MPI_Init_thread", "MPI_Session_init"},
                                [&](const char *name) { return (*module)->getFunction(name); });
}

} // namespace parcc
