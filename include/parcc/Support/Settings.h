#pragma once
#include "parcc/Support/Machine.h"
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace parcc {

enum class TargetKind : std::uint8_t { Threads, Cuda, Mpi };
enum class FloatMode : std::uint8_t { Strict, Reproducible, Fast };

/// What a profile shows of a nest.
struct NestUse {
  bool isHot = false;
  std::map<std::string, std::int64_t> trips = {}; ///< typical ones, by the `keyOf` each loop
};

/// What a profile shows of a program. A place counts without its folder, which builds spell in
/// many ways.
struct Workload {
  std::string path;                     ///< of the profile
  std::map<std::string, NestUse> nests; ///< by the `keyOf` their ids

  static std::string keyOf(const std::string &place) { return place.substr(place.rfind('/') + 1); }
};

/// What the steps after the frontend may know of the user's options.
struct Settings {
  TargetKind target = TargetKind::Threads;
  FloatMode floatMode = FloatMode::Reproducible;
  /// How many isl operations each step may spend on one region.
  unsigned long islBudget = 1'500'000;
  bool wantsSketches = false;
  /// Without a report, a loop that cannot become a nest of its own needs no verdict.
  bool wantsVerdicts = true;
  /// Off in the tests of why a loop is not rewritten.
  bool keepsBodies = true;
  /// 90 for `--cuda-arch=sm_90`; 0 if the user named none.
  unsigned cudaArch = 0;
  Machine machine = typicalMachine;
  /// If set, only the nests that are hot in it are translated.
  std::shared_ptr<const Workload> workload = {};
  /// If set, only the loops with these ids are.
  std::optional<std::set<unsigned>> chosenLoops = {};
  /// As `-ffile-prefix-map` gives them: what a path starts with, and what takes its place.
  std::vector<std::pair<std::string, std::string>> prefixMaps = {};

  /// As the built program may show it.
  std::string mapped(const std::string &path) const;
};

} // namespace parcc
