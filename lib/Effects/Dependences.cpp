#include "Dependences.h"
#include "Cursors.h"
#include "IndexFlow.h"
#include "LeadingSlice.h"
#include "SlicePrinter.h"
#include "Words.h"
#include "WorkArrays.h"

using namespace llvm;

namespace parcc::effects {
namespace {

/// A recurrence is worth running alone if an iteration has so many cycles, and so many times its
/// own.
constexpr double leastCycles = 60, leastRatio = 4;
/// For an inspector, whose loops over neighbours are far shorter than they are guessed to be.
constexpr double leastRatioOfInspector = 1.5;

Refusal noted(Refusal refusal, const std::string &why, const Place &place) {
  refusal.notes.push_back({place, "a thread cannot have its own copy, as " + why});
  return refusal;
}

} // namespace

Dependences::Dependences(const Iteration &iteration, const Context &context)
    : iteration(iteration), body(iteration.body), context(context) {
  evaluate();
}

void Dependences::evaluate() {
  const auto varies = [this](const Value &value) {
    const auto *load = dyn_cast<LoadInst>(&value);
    return carried.contains(&value) || (load && isInspected(*load)) ||
           (load && !roots.empty() &&
            any_of(rootsOf(load->getPointerOperand(), body),
                   [&](const Root &root) { return is_contained(roots, root); }));
  };
  symbolic.emplace(body, iteration.function, counterIn(iteration.function, body),
                   Leaves{context.symbolOf,
                          [this](const LoadInst &load) { return iteration.isReadOnly(load); },
                          varies});
}

void Dependences::setCarried(const SmallPtrSet<const Value *, 2> &values) {
  carried = values;
  evaluate();
}

Refusal Dependences::explain(const Conflict &conflict) {
  const Access &write = *conflict.write, &other = *conflict.other;
  const std::string name = iteration.describe(write);
  if (write.node == other.node)
    return iteration.refuse(Reason::Dependence, *write.at, write.writer,
                            name + (conflict.isCertain
                                        ? " is read after another iteration has written it"
                                        : " is written where other iterations may use it"));
  leansOnOutside = true;
  return iteration
      .refuse(Reason::Aliasing, *write.at, write.writer,
              name + " is written, and may overlap " + iteration.describe(other))
      .because(Cause::Overlap);
}

bool Dependences::canRedirect(const Root &root) const {
  const auto *global = dyn_cast<GlobalVariable>(root.base);
  return !is_contained(barredRoots, root) &&
         (!global ||
          (!context.symbolOf(*global).empty() && context.namersOf(*global) != Namers::Elsewhere));
}

bool Dependences::isInspected(const Value &load) const {
  const Summary &summary = *iteration.summary;
  return !inspectedNodes.empty() &&
         any_of(summary.touches.lookup(cast<Instruction>(&load)), [&](const Touch &touch) {
           return inspectedNodes.contains(summary.graph.find(touch.cell).node);
         });
}

Sharing Dependences::sharingOf(const Access &access) const {
  if (inspectedNodes.contains(access.node))
    return Sharing::Inspected;
  return isThroughRoots(access, roots, body) ? Sharing::Private : Sharing::Shared;
}

/// With all that it may meet. Returns whether it is new.
bool Dependences::inspect(NodeId node) {
  if (!inspectedNodes.insert(node))
    return false;
  for (const Access &access : iteration.accesses)
    if ((access.touch.isWrite || iteration.firstWrites.contains(node)) &&
        iteration.mayAlias(node, access.node))
      inspect(access.node);
  return true;
}

/// The arrays in which iterations meet become work arrays, one by one, if they have names.
bool Dependences::separate(std::optional<std::int64_t> step, bool maySlice, Forall &forall) {
  roots.clear();
  for (;;) {
    evaluate();
    std::vector<Check> checks = forall.checks;
    const auto conflict = findConflict(
        iteration, values(), step, [&](const Access &access) { return sharingOf(access); }, checks);
    if (!conflict) {
      forall.checks = checks;
      return true;
    }
    culprit = conflict;
    if (const Refusal cause = explain(*conflict); !firstCause)
      firstCause = cause;
    const std::size_t before = roots.size();
    if (const Value *address = conflict->write->touch.address)
      for (const Root &root : rootsOf(address, body))
        if (canRedirect(root) && !is_contained(roots, root)) {
          causes.emplace(root, *conflict);
          roots.push_back(root);
        }
    if (roots.size() != before)
      continue;
    if (!maySlice || !inspect(conflict->write->node))
      return false;
    roots.clear();
  }
}

/// One that is no plain work array may be state, and failing that, be inspected.
bool Dependences::demote(const Root &root) {
  if (!is_contained(stateRoots, root) && mayBeState(root, iteration, values()))
    stateRoots.push_back(root);
  else if (!is_contained(barredRoots, root))
    barredRoots.push_back(root);
  else
    return false;
  return true;
}

std::optional<Refusal> Dependences::resolve(const Roles &roles, bool maySlice, Forall &forall) {
  firstCause = roles.dependence;
  for (const Forall start = forall;; forall = start) {
    // An earlier conflict may have been in a work array, which is no obstacle.
    if (!separate(roles.step, maySlice, forall))
      return explain(culprit.value());
    const RootUses uses = findUses(roots, iteration);
    copy_if(uses.escapes, std::back_inserter(callsInTheWay), IsaPred<CallBase>);
    if (!uses.escapes.empty()) {
      if (!maySlice || !callsInTheWay.empty())
        return noted(explain(culprit.value()), "this uses its address",
                     refuse(Reason::Dependence, *uses.escapes.front(), "").place);
      append_range(barredRoots, roots);
      continue;
    }
    // There are too many tasks for each to have a copy of some sums.
    const Allowed allowed{context.floatMode,
                          !maySlice || (inspectedNodes.empty() && roles.partlyCarried.empty()),
                          stateRoots};
    const auto shared =
        roots.empty() ? std::nullopt : privatize(roots, uses, iteration, values(), allowed, forall);
    if (!shared)
      break;
    if (!maySlice || !demote(shared->root)) {
      const Refusal cause = explain(culprit.emplace(causes.at(shared->root)));
      return noted(cause, shared->why, cause.place);
    }
  }
  const bool needsSlice = roles.dependence || !inspectedNodes.empty() ||
                          any_of(forall.workArrays, std::mem_fn(&WorkArray::isState));
  return maySlice && needsSlice ? addSlice(roles, forall) : std::nullopt;
}

std::vector<Refusal> Dependences::listConflicts(Roles roles) {
  constexpr std::size_t mostConflicts = 5;
  roles.dependence.reset();
  std::vector<Refusal> found;
  while (found.size() < mostConflicts) {
    Forall forall{.roles = roles.ofVariables};
    causes.clear();
    const std::optional<Refusal> refusal = resolve(roles, false, forall);
    if (!refusal)
      return found;
    found.push_back(*refusal);
    // The range test passes over what is inspected.
    if (!inspectedNodes.insert(culprit.value().write->node) &&
        !inspectedNodes.insert(culprit.value().other->node))
      break;
  }
  found.push_back({Reason::Limit, {}, "there may be more obstacles"});
  return found;
}

std::optional<Refusal> Dependences::addSlice(const Roles &roles, Forall &forall) {
  SliceGoal goal{.recurrences = roles.recurrences,
                 .partlyCarried = roles.partlyCarried,
                 .carried = carried,
                 .workArrays = roots.size()};
  for (const Access &access : iteration.accesses) {
    if (sharingOf(access) == Sharing::Inspected)
      goal.inspected.push_back(&access);
    for (const auto &[number, root] : enumerate(roots))
      if (forall.workArrays[number].isState() && isThroughRoots(access, root, body))
        goal.state[access.at] = number;
  }
  const std::optional<std::int64_t> cursorBytes = findCursors(goal, iteration, values());
  if (cursorBytes)
    goal.inspected.clear();
  else if (!isWorthSlicing(goal, iteration, values()))
    return firstCause;
  const std::optional<Slice> slice = sliceAhead(goal, iteration, values(), callsInTheWay);
  if (!slice || (cursorBytes && !onlyCounts(*slice)))
    return firstCause;
  if (!cursorBytes && (!goal.state.empty() || !goal.recurrences.empty())) {
    const auto isAhead = [&](const Instruction &each) { return slice->values.contains(&each); };
    const double ahead = context.estimator.of(*slice->function, context.calls, isAhead).cycles;
    if (context.estimator.of(*slice->function, context.calls).cycles <
        std::max(leastCycles, (goal.isInspector() ? leastRatioOfInspector : leastRatio) * ahead))
      return firstCause;
  }
  addGuards(forall.checks, slice->inputs);
  LeadingSlice &made = forall.slice.emplace(printSlice(*slice));
  for (const Access *access : goal.inspected)
    if (access->touch.isWrite && !is_contained(made.inspected, iteration.describe(*access)))
      made.inspected.push_back(iteration.describe(*access));
  for (const Recurrence &each : goal.partlyCarried)
    made.inspected.push_back(quoted(each.variable));
  seesAllStops = goal.isInspector();
  const bool onlyStores = goal.state.empty() && !roles.dependence &&
                          all_of(goal.inspected, [](auto *each) { return each->touch.isWrite; });
  if (cursorBytes) {
    WorkArray &cursors = forall.workArrays[goal.state.begin()->second];
    cursors.use = WorkArray::Use::Cursors;
    cursors.elementBytes = *cursorBytes;
  } else if (!onlyStores) {
    made.dependence = firstCause;
  }
  return std::nullopt;
}

bool Dependences::isKnownInBounds(const Access &access, const Forall &forall) const {
  std::vector<Root> inspected;
  for (const auto &[root, array] : zip(roots, forall.workArrays))
    if (array.use == WorkArray::Use::Inspected || array.isState())
      inspected.push_back(root);
  return seesAllStops || isThroughRoots(access, inspected, body);
}

} // namespace parcc::effects
