// The loops that a profile shows not to be worth a translation.
#pragma once
#include "parcc/Frontend/Frontend.h"
#include "parcc/Support/Settings.h"

namespace parcc {

/// None, and a warning, if the file has changed since the profile was taken.
std::set<const Candidate *> findColdCandidates(const SourceFile &file, const Workload &workload,
                                               std::vector<Note> &warnings);

/// All candidates but those loops.
std::set<const Candidate *> findOtherCandidates(const SourceFile &file,
                                                const std::set<LoopId> &loops);

} // namespace parcc
