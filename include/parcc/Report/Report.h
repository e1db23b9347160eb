// The verdict on every loop, for people and for programs.
#pragma once
#include "parcc/Report/Profile.h"
#include "parcc/Support/Remarks.h"
#include "llvm/Support/raw_ostream.h"
#include <map>

namespace parcc::report {

/// All that is known of one file or several.
struct Report {
  Remarks remarks;
  std::map<std::string, std::string> sources = {};        ///< by path
  std::multimap<std::string, std::string> generated = {}; ///< by the id of the nest
  std::optional<Profile> profile = {};
  bool isOnlyRanking = false; ///< as text, it has just the loops that hold the time
  bool listsDependences = false;

  /// Leaves out the loops of a header that an earlier file has reported in the same way.
  void add(const Remarks &more);
};

/// A verdict in words, as every format but JSON gives it.
struct Finding {
  Place place;
  std::string message;
  std::string code; ///< of the reason, or `parallelized`
  std::optional<std::string> nest;
  std::vector<Note> notes;
  std::vector<Advice> advice = {};
};
/// One for each loop, in their order, and then for each nest that stands for no loop of the user's.
std::vector<Finding> explain(const Remarks &remarks, bool listsDependences = false);
/// A sentence for each, without repeats.
std::vector<std::string> describe(const Transforms &transforms);

/// In the form of Clang's diagnostics, in colour if `out` has it enabled. Lines are quoted from the
/// sources that the report holds.
void printText(llvm::raw_ostream &out, const Report &report);
void printJson(llvm::raw_ostream &out, const Report &report);
void printSarif(llvm::raw_ostream &out, const Report &report);
/// One page that needs no other file.
void printHtml(llvm::raw_ostream &out, const Report &report);

/// As in "parallelized 2 nests, covering 5 of 9 loops".
std::string summarize(const Remarks &remarks);

} // namespace parcc::report
