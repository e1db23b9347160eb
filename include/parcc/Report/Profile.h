// What a run under PARCC_PROFILE measured.
#pragma once
#include "parcc/Support/Settings.h"
#include "llvm/Support/Error.h"
#include <map>
#include <string>
#include <vector>

namespace parcc::report {

struct NestProfile {
  std::string id;
  std::int64_t runs = 0, parallelRuns = 0, fallbacks = 0, bytesCopied = 0;
  double seconds = 0;
  double busySeconds = 0; ///< of all threads together, without their waits
  double imbalance = 0;   ///< how much longer than the average the busiest thread worked
  std::vector<std::string> fallbackReasons;
  std::map<std::string, std::int64_t> trips; ///< by the place of each loop
};

struct Profile {
  double seconds = 0;             ///< of the whole run
  std::vector<NestProfile> nests; ///< hottest first

  /// The share of the run that no thread but one could use.
  double serialShare() const;
  /// Amdahl's bound on the speed-up over one core.
  double speedUpOn(unsigned cores) const;
  /// All nests are hot but the coldest, which together take under a hundredth of the run.
  std::map<std::string, NestUse> uses() const;
};

llvm::Expected<Profile> parseProfile(llvm::StringRef json);

} // namespace parcc::report
