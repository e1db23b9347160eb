// The text of the IR, for `--dump`.
#pragma once
#include "parcc/IR/Program.h"
#include "parcc/IR/Region.h"
#include "llvm/Support/raw_ostream.h"

namespace parcc::ir {

std::string toString(const Expr &expr);
void print(llvm::raw_ostream &out, const Block &block, unsigned depth = 0);
void print(llvm::raw_ostream &out, const Region &region);
void print(llvm::raw_ostream &out, const Program &program);

} // namespace parcc::ir
