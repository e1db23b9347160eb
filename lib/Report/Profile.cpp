#include "Wording.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace parcc::report {

// Found by argument-dependent lookup.
static bool fromJSON(const llvm::json::Value &value, NestProfile &nest, llvm::json::Path path) {
  llvm::json::ObjectMapper map(value, path);
  return map && map.map("id", nest.id) && map.map("runs", nest.runs) &&
         map.map("parallel_runs", nest.parallelRuns) && map.map("fallbacks", nest.fallbacks) &&
         map.map("seconds", nest.seconds) && map.mapOptional("busy_seconds", nest.busySeconds) &&
         map.mapOptional("imbalance", nest.imbalance) &&
         map.mapOptional("bytes_copied", nest.bytesCopied) &&
         map.mapOptional("fallback_reasons", nest.fallbackReasons) &&
         map.mapOptional("trips", nest.trips);
}

static bool fromJSON(const llvm::json::Value &value, Profile &profile, llvm::json::Path path) {
  llvm::json::ObjectMapper map(value, path);
  return map && map.map("nests", profile.nests) && map.mapOptional("seconds", profile.seconds);
}

namespace {

struct Split {
  double serial, divisible; ///< in seconds of one core
};

Split split(const Profile &profile) {
  Split result{profile.seconds, 0};
  for (const NestProfile &nest : profile.nests)
    if (nest.busySeconds > 0) {
      result.serial -= nest.seconds;
      result.divisible += nest.busySeconds;
    }
  result.serial = std::max(result.serial, 0.0);
  return result;
}

std::string percent(double share) { return llvm::formatv("{0:P0}", share); }

} // namespace

llvm::Expected<Profile> parseProfile(llvm::StringRef json) {
  auto profile = llvm::json::parse<Profile>(json, "profile");
  if (profile)
    llvm::sort(profile->nests, [](const NestProfile &a, const NestProfile &b) {
      return std::tie(b.seconds, a.id) < std::tie(a.seconds, b.id);
    });
  return profile;
}

double Profile::serialShare() const { return seconds > 0 ? split(*this).serial / seconds : 0; }

std::map<std::string, NestUse> Profile::uses() const {
  constexpr double coldShare = 0.01;
  std::map<std::string, NestUse> found;
  double cold = 0;
  for (const NestProfile &nest : llvm::reverse(nests)) {
    NestUse &use = found[Workload::keyOf(nest.id)];
    cold += std::max(nest.seconds, nest.busySeconds);
    use.isHot = nest.runs > 0 && cold >= coldShare * seconds;
    for (const auto &[place, trips] : nest.trips)
      use.trips[Workload::keyOf(place)] = trips;
  }
  return found;
}

double Profile::speedUpOn(unsigned cores) const {
  const auto [serial, divisible] = split(*this);
  return divisible > 0 ? (serial + divisible) / (serial + divisible / cores) : 1;
}

std::string describe(const NestProfile &nest, const Profile &whole) {
  std::string text = llvm::formatv("{0:F3} s", nest.seconds);
  if (whole.seconds > 0)
    text += " (" + percent(nest.seconds / whole.seconds) + ')';
  text += " in " + counted(nest.runs, "run") + ", " + std::to_string(nest.parallelRuns) +
          " in parallel";
  if (nest.parallelRuns > 0 && nest.busySeconds > 0)
    text += "; imbalance " + percent(nest.imbalance);
  if (nest.bytesCopied > 0)
    text += "; " + counted(nest.bytesCopied, "byte") + " copied";
  if (nest.fallbacks > 0)
    text += "; " + counted(nest.fallbacks, "fallback") + " (" +
            llvm::join(nest.fallbackReasons, "; ") + ')';
  return text;
}

std::vector<std::string> describe(const Profile &profile) {
  if (profile.seconds <= 0)
    return {};
  std::vector<std::string> bounds;
  for (unsigned cores = 2; cores <= 256; cores *= 2)
    bounds.push_back(llvm::formatv("{0:F1}x on {1}", profile.speedUpOn(cores), cores));
  return {llvm::formatv("the run took {0:F3} s, of which {1} was serial", profile.seconds,
                        percent(profile.serialShare())),
          "Amdahl's law allows " + llvm::join(bounds, ", ") + " cores"};
}

} // namespace parcc::report
