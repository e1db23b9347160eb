// Translating again, with knowledge of the whole program, the files that gain from it.
#pragma once
#include "Toolchain.h"
#include "Unit.h"
#include "parcc/Effects/Program.h"

namespace parcc::driver {

/// The findings for each file. Throws `Failure` if the files do not link.
std::vector<effects::Findings> judgeProgram(llvm::ArrayRef<std::string> bitcodes,
                                            const effects::Outside &outside, FloatMode floatMode);

/// The bitcode of each unit, from the cache or from its sources. It is empty where Clang cannot
/// read them, or they are no longer those of the object.
std::vector<std::string> bitcodesOf(llvm::ArrayRef<Unit> units, const Options &options);

/// A new object for each unit that gains, by the unit's index. They hold only together. The units
/// get the verdicts that go with them. Throws `Failure` if any step fails, crashes or runs out of
/// time.
std::map<std::size_t, std::string> rebuild(std::vector<Unit> &units,
                                           llvm::ArrayRef<std::string> bitcodes,
                                           const effects::Outside &outside, const Options &options);

/// The unit's object without nests. Throws `Failure`.
std::string rebuildAsWritten(const Unit &unit);

} // namespace parcc::driver
