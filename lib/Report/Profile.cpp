#include "Wording.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

namespace parcc::report {

// Found by argument-dependent lookup.
static bool fromJSON(const llvm::json::Value &value, NestProfile &nest, llvm::json::Path path) {
  llvm::json::ObjectMapper map(value, path);
  nest.parallelSeconds = -1;
  const bool isRead =
      map && map.map("id", nest.id) && map.map("runs", nest.runs) &&
      map.map("parallel_runs", nest.parallelRuns) && map.map("fallbacks", nest.fallbacks) &&
      map.map("seconds", nest.seconds) && map.mapOptional("busy_seconds", nest.busySeconds) &&
      map.mapOptional("imbalance", nest.imbalance) &&
      map.mapOptional("bytes_copied", nest.bytesCopied) &&
      map.mapOptional("fallback_reasons", nest.fallbackReasons) &&
      map.mapOptional("trips", nest.trips) && map.mapOptional("unshared", nest.unshared) &&
      map.mapOptional("parallel_seconds", nest.parallelSeconds);
  if (nest.parallelSeconds < 0)
    nest.parallelSeconds = nest.parallelRuns > 0 ? nest.seconds : 0;
  return isRead;
}

static bool fromJSON(const llvm::json::Value &value, Module &module, llvm::json::Path path) {
  llvm::json::ObjectMapper map(value, path);
  return map && map.map("path", module.path) && map.map("modified", module.modified);
}

static bool fromJSON(const llvm::json::Value &value, Sample &sample, llvm::json::Path path) {
  llvm::json::ObjectMapper map(value, path);
  return map && map.map("seconds", sample.seconds) && map.map("stack", sample.stack);
}

static bool fromJSON(const llvm::json::Value &value, Profile &profile, llvm::json::Path path) {
  llvm::json::ObjectMapper map(value, path);
  return map && map.map("nests", profile.nests) && map.mapOptional("seconds", profile.seconds) &&
         map.mapOptional("queued_seconds", profile.queuedSeconds) &&
         map.mapOptional("threads", profile.threads) &&
         map.mapOptional("modules", profile.modules) && map.mapOptional("samples", profile.samples);
}

bool Module::isAsRun() const {
  llvm::sys::fs::file_status status;
  return !llvm::sys::fs::status(path, status) &&
         status.getLastModificationTime().time_since_epoch().count() == modified;
}

llvm::Expected<Profile> parseProfile(llvm::StringRef json) {
  auto profile = llvm::json::parse<Profile>(json, "profile");
  if (profile)
    llvm::sort(profile->nests, [](const NestProfile &a, const NestProfile &b) {
      return std::tie(b.seconds, a.id) < std::tie(a.seconds, b.id);
    });
  return profile;
}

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

std::string whyUnshared(const NestProfile &nest) {
  std::vector<std::pair<std::string, std::int64_t>> counts(nest.unshared.begin(),
                                                           nest.unshared.end());
  std::ranges::sort(counts, {},
                    [](const auto &each) { return std::pair(-each.second, each.first); });
  return counts.empty() ? llvm::join(nest.fallbackReasons, "; ")
                        : llvm::join(llvm::make_first_range(counts), "; ");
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
    text += "; " + counted(nest.fallbacks, "fallback");
  if (const std::string why = whyUnshared(nest); !why.empty())
    text += " (" + why + ')';
  return text;
}

} // namespace parcc::report
