// What a run under PARCC_PROFILE measured.
#pragma once
#include "parcc/Support/Place.h"
#include "parcc/Support/Settings.h"
#include "llvm/Support/Error.h"
#include <map>
#include <string>
#include <vector>

namespace parcc::report {

struct NestProfile {
  std::string id;
  std::int64_t runs = 0, parallelRuns = 0, fallbacks = 0, bytesCopied = 0;
  double seconds = 0, parallelSeconds = 0;
  double busySeconds = 0; ///< of all threads together, without their waits
  double imbalance = 0;   ///< how much longer than the average the busiest thread worked
  std::vector<std::string> fallbackReasons;
  std::map<std::string, std::int64_t> unshared; ///< the calls that were not shared, by their reason
  std::map<std::string, std::int64_t> trips;    ///< by the place of each loop
};

/// The program, or a shared library.
struct Module {
  std::string path;
  std::int64_t modified = 0; ///< in nanoseconds

  bool isAsRun() const;
};

/// The CPU time of the main thread with one call stack.
struct Sample {
  double seconds = 0;
  std::vector<std::vector<std::int64_t>> stack; ///< a module and an address each, innermost first

  // `locateSamples` sets these:
  /// For each function, inlined or not, the indices of the loops that it is in. Outermost first.
  std::vector<std::vector<std::size_t>> loops = {};
  std::string function = {}; ///< the innermost that has a name
};

struct Profile {
  double seconds = 0;             ///< of the whole run
  double queuedSeconds = 0;       ///< in which the main thread waited for a core
  std::int64_t threads = 0;       ///< that could run at once; 0 if that is not known
  std::vector<NestProfile> nests; ///< hottest first
  std::vector<Module> modules;
  std::vector<Sample> samples;

  /// All nests are hot but the coldest, which together take under a hundredth of the run.
  std::map<std::string, NestUse> uses() const;
};

llvm::Expected<Profile> parseProfile(llvm::StringRef json);

} // namespace parcc::report
