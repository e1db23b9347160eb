// The verdict on every loop, for people and for programs.
#pragma once
#include "parcc/Support/Remarks.h"
#include "llvm/Support/raw_ostream.h"

namespace parcc::report {

/// One remark for each loop, with notes, in the form of Clang's diagnostics.
void printText(llvm::raw_ostream &out, const Remarks &remarks);
void printJson(llvm::raw_ostream &out, const Remarks &remarks);
/// As in "parallelized 2 nests, covering 5 of 9 loops".
std::string summarize(const Remarks &remarks);

} // namespace parcc::report
