// The verdicts that a build keeps: in the record of each object, and at the end of each program.
#pragma once
#include "Unit.h"
#include "parcc/Support/Remarks.h"

namespace parcc::driver {

/// All that a report needs, but for sketches and kernels.
std::string encodeVerdicts(Remarks remarks);
Remarks decodeVerdicts(llvm::StringRef bytes);

/// Leaves out the units that hide their paths. Throws `Failure`.
void keepVerdicts(const std::string &program, std::vector<Unit> units);
/// Empty if the program has none that this version of parcc can read.
std::vector<Unit> unitsOf(const std::string &program);

} // namespace parcc::driver
