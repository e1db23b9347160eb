// All that the planner and the pipeline know of a target. A new one implements this, and a
// `Backend` in `Lower`.
#pragma once
#include "parcc/Target/Plan.h"

namespace parcc {

struct Chain;
struct Problem;

class Target {
public:
  virtual ~Target() = default;

  /// As in "a GPU".
  virtual std::string_view name() const = 0;
  /// Whether it works on the program's own memory. Only then can it run a kept body, or a loop
  /// whose input is its output. Any other target must copy the arrays for each run of a nest.
  virtual bool runsOnHost() const = 0;
  /// Whether its workers are threads of processors like the host's.
  virtual bool runsOnCpus() const { return true; }
  /// What runs the nests that this target cannot, or should not at their size; or null.
  virtual const Target *fallback() const { return nullptr; }
  /// Why it cannot run the model, whatever the plan.
  virtual std::optional<Refusal> findObstacle(const Model &, FloatMode) const {
    return std::nullopt;
  }
  /// Why one of its own plans gains nothing on it. Its fallback can then run that very plan.
  virtual std::optional<Refusal> findObstacleToPlan(const Plan &) const { return std::nullopt; }

  /// Whether the order of the loops within one worker matters, for its caches and vectors.
  virtual bool ordersInnerLoops() const = 0;
  /// The phases that it can make of perfectly nested parallel loops.
  virtual std::vector<Phase> mapChain(const Model &model, const Chain &chain) const = 0;
  /// The same for a permutable band.
  virtual std::vector<Phase> mapBand(const Model &model, const std::vector<StatementId> &statements,
                                     unsigned depth, const Edges &edges,
                                     const Band &band) const = 0;
  /// The same for a loop that has neither.
  virtual std::vector<Phase> mapRecurrence(const Dependences &, const LoopPart &) const {
    return {};
  }
  /// In cycles, for one run of the phase at typical sizes.
  virtual double costOf(const Problem &problem, const Phase &phase) const = 0;
  /// Decides how a phase that has been chosen runs its inner loops, or which kernel it becomes.
  /// `edges` are those that the order within one worker must respect.
  virtual void refine(const Problem &problem, Phase &phase, const Edges &edges) const = 0;
  /// Decides what neighbouring phases do together, once the barriers between them are known.
  virtual void joinPhases(const Dependences &, Steps &) const {}
};

const Target &threadsTarget();
const Target &cudaTarget();
const Target &mpiTarget();
const Target &targetOf(TargetKind kind);

} // namespace parcc
