#pragma once
#include "parcc/IR/Program.h"
#include "parcc/IR/Region.h"
#include "parcc/Support/Settings.h"
#include "parcc/Support/Tracer.h"

namespace parcc {

/// The parts of a plan that a kept body may do without.
struct PlanShape {
  std::vector<LoopId> steppedLoops = {}; ///< outermost ones that all threads go through together
  bool testsEachRead = false; ///< for an overlap that no check before the loop can rule out
  bool onlyShares = false;    ///< the instances keep the order of the source
  bool tilesTime = false;     ///< an outermost loop runs in trapezoids or in a pipeline
  bool isSearch = false;      ///< a GPU tests all elements, and a kept body suits threads better
};

struct Outcome {
  /// For the loops that the model covers; none if there is no model.
  std::vector<LoopVerdict> verdicts;
  Refusable<Nest> nest;
  PlanShape shape = {};
  /// If set, the nest has code only for a GPU, and this runs where that declines.
  std::optional<ir::Program> onThreads = {};
};

/// Takes a region from the frontend through every later step but the printer. Never throws.
/// Refuses unless each of the region's outermost loops has parallel work. If a pragma says that
/// a loop `isRequired`, even little work is shared.
Outcome parallelize(const ir::Region &source, const Settings &settings, const Tracer &trace,
                    bool isRequired = false);

} // namespace parcc
