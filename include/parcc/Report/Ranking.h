// Where the time of a run went: the few loops that hold it, and what each could still give.
#pragma once
#include "parcc/Report/Report.h"

namespace parcc::report {

struct HotLoop {
  std::size_t loop; ///< its index in the remarks
  double share;
  bool isShared;      ///< most of its time was on several threads
  std::string status; ///< what became of it
  /// Of the whole program over this run, if the loop were parallel, on each of `Ranking::cores`.
  /// Empty if it is parallel already, or has too little work.
  std::vector<double> gains = {};
  std::vector<Note> details = {}; ///< a place of line 0 is that of the loop
};

struct Ranking {
  std::vector<double> shares; ///< for each loop of the remarks, with all that it holds and calls
  std::vector<HotLoop> loops; ///< the hottest first; no time counts for two of them
  std::vector<std::int64_t> cores;
  std::vector<double> gainsAsBuilt, gainsOfAll; ///< the latter with all that have `gains`
  std::vector<std::string> opening, closing;    ///< sentences about the run, and about the rest
};

/// Finds the loops of each of the profile's samples, in the line tables of its modules.
void locateSamples(Report &report);

/// The report has a profile. Without located samples, only the clocks of its nests count.
Ranking rank(const Report &report);

} // namespace parcc::report
