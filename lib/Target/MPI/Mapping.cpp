// Each rank runs its part of a phase on threads, so the plans are those of the threads target, less
// the ones that ranks cannot share.
#include "../Copies.h"
#include "../Problem.h"
#include "Distribution.h"
#include "parcc/Transform/Stores.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
namespace {

bool hasRoundedSum(const Model &model) {
  return llvm::any_of(model.statements, [](const Statement &statement) {
    return llvm::any_of(statement.accesses, [](const Access &access) {
      return access.update && rounds(*access.update, access.type);
    });
  });
}

/// The threads of rank 0. A sum must keep its bits for any number of ranks, so a nest that has one
/// gets the same plan here as on the ranks.
class RootTarget : public Target {
public:
  std::string_view name() const override { return threads().name(); }
  bool runsOnHost() const override { return true; }
  bool ordersInnerLoops() const override { return true; }
  std::vector<Phase> mapChain(const Model &model, const Chain &chain) const override {
    std::vector<Phase> phases = threads().mapChain(model, chain);
    // Ranks may cut a third loop, which threads leave whole.
    if (Phase &plain = phases.front(); plansForRanks(model) && chain.hyperplanes.size() == 3)
      plain.axes.push_back({chain.hyperplanes.back()});
    return phases;
  }
  std::vector<Phase> mapBand(const Model &model, const std::vector<StatementId> &statements,
                             unsigned depth, const Edges &edges, const Band &band) const override {
    std::vector<Phase> phases = threads().mapBand(model, statements, depth, edges, band);
    if (plansForRanks(model))
      std::erase_if(phases, [](const Phase &each) { return each.kind == Phase::Kind::Trapezoids; });
    return phases;
  }
  std::vector<Phase> mapRecurrence(const Dependences &dependences,
                                   const LoopPart &part) const override {
    return threads().mapRecurrence(dependences, part);
  }
  double costOf(const Problem &problem, const Phase &phase) const override {
    return threads().costOf(problem, phase);
  }
  void refine(const Problem &problem, Phase &phase, const Edges &edges) const override {
    threads().refine(problem, phase, edges);
  }

private:
  static const Target &threads() { return threadsTarget(); }
  bool plansForRanks(const Model &model) const { return !runsOnHost() || hasRoundedSum(model); }
};

class MpiTarget final : public RootTarget {
public:
  std::string_view name() const override { return "a team of ranks"; }
  bool runsOnHost() const override { return false; }
  const Target *fallback() const override { return &root; }

  std::optional<Refusal> findObstacle(const Model &model, FloatMode) const override {
    if (hasUncheckedArrays(model))
      return Refusal{Reason::Target, model.region.place, "its arrays may overlap one another"};
    return findUncopyable(model, "other ranks");
  }

  std::optional<Refusal> findObstacleToPlan(const Plan &plan) const override {
    std::string reason;
    for (const Phase *phase : phasesOf(plan.steps)) {
      if (!phase->distribution || phase->distribution->isShared())
        return std::nullopt;
      reason = reason.empty() ? phase->distribution->reason : reason;
    }
    return Refusal{Reason::Target, plan.model.region.place, reason};
  }

  void joinPhases(const Dependences &dependences, Steps &steps) const override {
    distribute(dependences, steps);
  }

private:
  RootTarget root;
};

} // namespace

const Target &mpiTarget() {
  static const MpiTarget target;
  return target;
}

} // namespace parcc
