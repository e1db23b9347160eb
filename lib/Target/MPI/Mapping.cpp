// Each rank runs its part of a phase on threads, so the plans are those of the threads target, less
// the ones that ranks cannot share.
#include "../Copies.h"
#include "../Problem.h"
#include "Distribution.h"
#include "parcc/Transform/Stores.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
namespace {

bool anyRoundedUpdate(const Model &model, llvm::function_ref<bool(const Access &)> test) {
  return llvm::any_of(model.statements, [&](const Statement &statement) {
    return llvm::any_of(statement.accesses, [&](const Access &access) {
      return access.isWrite && access.update && rounds(*access.update, access.type) && test(access);
    });
  });
}

/// Whether it adds one term to an element in each step of the outermost loop, and the loop also
/// reads those elements, as with the fields of a leapfrog. No plan can regroup such a sum.
bool advancesInTime(const Model &model, const Access &update) {
  if (!update.isAffine || model.top.size() != 1 || !model.top.front().isLoop)
    return false;
  bool isRead = false;
  for (const Statement &statement : model.statements)
    for (const Access &other : statement.accesses) {
      if (other.array != update.array || &other == &update)
        continue;
      if (other.isWrite && other.update)
        return false;
      isRead |= !other.isWrite && !other.update &&
                !other.elements.range().is_disjoint(update.elements.range());
    }
  const isl::map step =
      isl::multi_aff::identity_on_domain(update.elements.domain().space()).at(0).as_map();
  return isRead && update.elements.range_product(step).is_injective();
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
    if (Phase &plain = phases.front();
        chain.hyperplanes.size() == 3 &&
        (!runsOnHost() || anyRoundedUpdate(model, [](const Access &) { return true; })))
      plain.axes.push_back({chain.hyperplanes.back()});
    return phases;
  }
  std::vector<Phase> mapBand(const Model &model, const std::vector<StatementId> &statements,
                             unsigned depth, const Edges &edges, const Band &band) const override {
    std::vector<Phase> phases = threads().mapBand(model, statements, depth, edges, band);
    const auto mayRegroup = [&](const Access &update) { return !advancesInTime(model, update); };
    if (!runsOnHost() || anyRoundedUpdate(model, mayRegroup))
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
  void joinPhases(const Dependences &dependences, Steps &steps) const override {
    tileRoundedSums(dependences, steps);
  }

private:
  static const Target &threads() { return threadsTarget(); }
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
