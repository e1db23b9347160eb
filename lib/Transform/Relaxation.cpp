#include "Relaxations.h"
#include "parcc/Analysis/Unchecked.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
using namespace ir;
namespace {

/// Distances cost isl time, and nobody reads more than this.
constexpr std::size_t mostListedDependences = 64;

bool isInside(const Dependence &dependence, const std::vector<StatementId> &statements) {
  return std::ranges::binary_search(statements, dependence.source.statement) &&
         std::ranges::binary_search(statements, dependence.sink.statement);
}

/// Scalars come first: a compaction needs to know the scans.
using CarriedByArray = std::map<ArrayId, Carried, std::greater<>>;

CarriedByArray carriedBy(const Dependences &dependences, const LoopPart &part) {
  CarriedByArray carried;
  for (const Dependence &dependence : dependences.all)
    if (dependence.isCarried && dependence.level == dependences.model.loops[part.loop].depth &&
        isInside(dependence, part.statements))
      carried[dependence.array].push_back(&dependence);
  return carried;
}

Refusal keptInOrder(const Note &update, const Relaxation &relaxation, FloatMode mode) {
  const std::string name = "'" + update.message + "' is ";
  if (mode == FloatMode::Strict)
    return {Reason::Dependence,
            update.place,
            name + "accumulated in floating point, whose order --fp=strict keeps",
            {},
            Cause::FloatOrder};
  return {Reason::Dependence,
          update.place,
          name + (relaxation.fold == Fold::Sum ? "a running sum" : "a product") +
              " in floating point, which only --fp=fast regroups",
          {},
          Cause::FloatOrder};
}

std::optional<Relaxation> findVouched(const Model &model, const LoopPart &part, ArrayId array,
                                      const Carried &carried) {
  // Each iteration has such an array to itself in the source, and needs a copy to keep it so.
  const std::optional<LoopIndex> scope = model.arrays[array].scope;
  if (scope && model.loops[*scope].depth >= model.loops[part.loop].depth)
    return std::nullopt;
  // Iterations that set different bits are independent to the user, and yet share words.
  const auto isReal = [&](const Dependence *each) {
    return isAffine(model, *each) || setsBits(model, each->source);
  };
  if (model.loops[part.loop].source.vouchedFor && llvm::none_of(carried, isReal))
    return Relaxation{array, Relaxation::Kind::Vouched};
  return std::nullopt;
}

std::optional<Relaxation> relaxOne(const Model &model, const LoopPart &part, ArrayId array,
                                   const Carried &carried, const Relaxations &found,
                                   FloatMode mode) {
  const std::optional<Relaxation> vouched = findVouched(model, part, array, carried);
  if (std::optional<Relaxation> reduction = findReduction(model, part, array, carried))
    // Another pointer would not see the updates of a copy.
    return vouched && (!isAllowed(model, *reduction, mode) ||
                       UncheckedOverlaps(model).mayBeReached(array))
               ? vouched
               : reduction;
  if (vouched)
    return vouched;
  if (std::optional<Relaxation> relaxation = privatize(model, part, array))
    return relaxation;
  if (std::optional<Relaxation> relaxation = findScan(model, part, array))
    return relaxation;
  return findCompaction(model, part, array, found);
}

/// A scan loads its terms ahead of the iteration's stores, and a deferred companion after them.
std::optional<Refusal> findMovedLoad(const Model &model, const LoopPart &part,
                                     const Relaxations &relaxations) {
  const UncheckedOverlaps overlaps(model);
  for (const Relaxation &relaxation : relaxations) {
    if (relaxation.kind != Relaxation::Kind::Scan && !relaxation.isDeferred)
      continue;
    const Block body = bodiesOf(model, part);
    const Var &var = model.arrays[relaxation.array].source;
    VarSet own;
    own.insert(var);
    Block assignments;
    forEachStmt(body, [&](const Stmt &stmt) {
      if (targetOf(stmt) == var)
        assignments.push_back(stmt);
    });
    if (const Expr load = relaxation.isDeferred ? overlaps.firstChangedBy(body, assignments)
                                                : overlaps.firstAfterStore(sliceFor(body, own)))
      return changedWithinIteration(model, load);
  }
  return std::nullopt;
}

std::vector<DependenceRemark> dependencesIn(const Dependences &dependences, const AffineLoop &loop,
                                            std::map<std::size_t, DistanceVector> &knownDistances) {
  const Model &model = dependences.model;
  std::vector<DependenceRemark> remarks;
  for (const auto &[index, dependence] : llvm::enumerate(dependences.all)) {
    const Array &array = model.arrays[dependence.array];
    const bool isTemporary =
        array.scope || (array.kind == Array::Kind::Scalar && !loop.exposed.contains(array.source) &&
                        !loop.liveAfter.contains(array.source));
    if (dependence.level < loop.depth || !isInside(dependence, loop.statements) || isTemporary ||
        remarks.size() == mostListedDependences)
      continue;
    // Within one statement, a read before the write says nothing beside a dependence that is
    // carried.
    if (!dependence.isCarried && dependence.source.statement == dependence.sink.statement &&
        llvm::any_of(dependences.all, [&](const Dependence &other) {
          return other.isCarried && other.level >= loop.depth && other.source == dependence.sink &&
                 other.sink == dependence.source;
        }))
      continue;
    if (!knownDistances.contains(index))
      knownDistances[index] = distancesAsWritten(model, dependence);
    const DistanceVector &all = knownDistances[index];
    // What passes between the turns of one iteration is carried by the loop as written.
    const bool isCarried = dependence.isCarried || (!all.empty() && all.back() != Distance());
    const unsigned level = dependence.isCarried ? dependence.level : all.size() - 1;
    remarks.push_back({dependence.kind, array.name, accessAt(model, dependence.source).where,
                       accessAt(model, dependence.sink).where,
                       DistanceVector(all.begin() + loop.depth, all.end()),
                       isCarried ? level - loop.depth + 1 : 0});
  }
  return remarks;
}

} // namespace

/// A regrouped scan starts each chunk from a value that the last one did not end on. Its values
/// can then fall where the serial ones rise, and their differences are not the terms.
bool isAllowed(const Model &model, const Relaxation &relaxation, FloatMode mode) {
  if (!relaxation.fold)
    return true;
  const bool keepsOrder = relaxation.kind == Relaxation::Kind::Scan && mode != FloatMode::Fast;
  return isRegroupable(*relaxation.fold, elementTypeOf(model, relaxation.array),
                       keepsOrder ? FloatMode::Strict : mode);
}

Block bodiesOf(const Model &model, const LoopPart &part) {
  Block all;
  for (const StatementId id : part.statements)
    append(all, model.statements[id].body);
  return all;
}

Type elementTypeOf(const Model &model, ArrayId array) {
  for (const Statement &statement : model.statements)
    for (const Access &access : statement.accesses)
      if (access.array == array && access.isWrite)
        return access.type;
  throw InternalError("an array that is never written needs no copy");
}

Refusable<Relaxations> relax(const Dependences &dependences, const LoopPart &part, FloatMode mode,
                             bool explains) {
  const Model &model = dependences.model;
  const AffineLoop &loop = model.loops[part.loop];
  if (mayExitEarly(model, loop.statements))
    return Refusal{Reason::ControlFlow, loop.source.place,
                   "each iteration decides, from what it computes, whether there is a next one"};
  const CarriedByArray carried = carriedBy(dependences, part);
  // Workers cannot share a variable, even if the loop has too few iterations to carry it.
  for (const StatementId statement : part.statements)
    for (const Access &access : model.statements[statement].accesses)
      if (access.isWrite && model.arrays[access.array].kind == Array::Kind::Scalar &&
          !carried.contains(access.array))
        return Refusal{Reason::Unprofitable, access.where.place,
                       "at most one iteration of " + loop.name + " assigns '" +
                           access.where.message + "'"};

  Relaxations found;
  std::optional<Refusal> obstacle, disallowed;
  const auto note = [](std::optional<Refusal> &first, const Refusal &next) {
    first ? first->add(next) : void(first = next);
  };
  for (const auto &[array, own] : carried)
    llvm::append_range(found, findSelection(model, part, array));
  for (const auto &[array, own] : carried) {
    if (llvm::is_contained(
            llvm::map_range(found, [](const Relaxation &each) { return each.array; }), array))
      continue;
    const std::optional<Relaxation> relaxation = relaxOne(model, part, array, own, found, mode);
    if (!relaxation)
      note(obstacle, obstacleAmong(model, loop, own, explains));
    // Under the pragma, a load that cannot move is the reason that no mode would remove.
    else if (!isAllowed(model, *relaxation, mode))
      note(loop.source.vouchedFor ? disallowed : obstacle,
           keptInOrder(accessAt(model, own.front()->sink).where, *relaxation, mode));
    if (obstacle && !explains)
      break;
    if (relaxation)
      found.push_back(*relaxation);
  }
  if (obstacle)
    return *obstacle;
  std::ranges::sort(found, {}, &Relaxation::array);
  found = PARCC_TRY(withSafeSpeculation(model, part, found));
  if (std::optional<Refusal> refusal = findMovedLoad(model, part, found))
    return *refusal;
  if (disallowed)
    return *disallowed;
  return found;
}

bool isValid(const Dependences &dependences, const LoopPart &part, FloatMode mode,
             const Relaxation &relaxation, const Relaxations &all) {
  const Model &model = dependences.model;
  const Carried carried = carriedBy(dependences, part)[relaxation.array];
  Relaxations expected;
  const auto expect = [&](const std::optional<Relaxation> &found) {
    if (found)
      expected.push_back(*found);
  };
  switch (relaxation.kind) {
  case Relaxation::Kind::Private:
    expect(privatize(model, part, relaxation.array));
    break;
  case Relaxation::Kind::Reduction:
    expect(carried.empty() ? std::nullopt : findReduction(model, part, relaxation.array, carried));
    break;
  case Relaxation::Kind::Selection:
  case Relaxation::Kind::Companion:
    expected = findSelection(model, part, relaxation.leader.value_or(relaxation.array));
    break;
  case Relaxation::Kind::Scan:
    expect(findScan(model, part, relaxation.array));
    break;
  case Relaxation::Kind::Compaction:
    expect(findCompaction(model, part, relaxation.array, all));
    break;
  case Relaxation::Kind::Vouched:
    expect(findVouched(model, part, relaxation.array, carried));
    break;
  }
  const Refusable<Relaxations> safe = withSafeSpeculation(model, part, expected);
  return safe && llvm::is_contained(*safe, relaxation) && isAllowed(model, relaxation, mode) &&
         llvm::all_of(*safe, [&](const Relaxation &each) { return llvm::is_contained(all, each); });
}

std::string describe(const Model &model, const Relaxation &relaxation) {
  const std::string &name = model.arrays[relaxation.array].name;
  switch (relaxation.kind) {
  case Relaxation::Kind::Private:
    return "private " + name;
  case Relaxation::Kind::Reduction:
    return "reduction " + std::string(nameOf(*relaxation.fold)) + " on " + name;
  case Relaxation::Kind::Selection:
    return (relaxation.preference->prefersSmaller ? "reduction min on " : "reduction max on ") +
           name;
  case Relaxation::Kind::Companion:
    return name + " follows " + model.arrays[*relaxation.leader].name;
  case Relaxation::Kind::Scan:
    return "scan " + std::string(nameOf(*relaxation.fold)) + " on " + name;
  case Relaxation::Kind::Compaction:
    return "compaction into " + name;
  case Relaxation::Kind::Vouched:
    break;
  }
  return "the pragma's word for " + name;
}

/// A callee's variable may have no name, or that of one of the caller's.
static std::vector<std::string> needsOf(const Model &model, const Relaxations &relaxations) {
  std::vector<std::string> needs;
  for (const Relaxation &relaxation : relaxations) {
    const std::string &name = model.arrays[relaxation.array].name;
    const bool isOutranked =
        relaxation.kind == Relaxation::Kind::Private &&
        llvm::any_of(relaxations, [&](const Relaxation &other) {
          return other.kind != relaxation.kind && model.arrays[other.array].name == name;
        });
    if (const std::string need = describe(model, relaxation);
        !name.empty() && !llvm::is_contained(name, '#') && !isOutranked &&
        !llvm::is_contained(needs, need))
      needs.push_back(need);
  }
  return needs;
}

std::vector<LoopVerdict> judgeLoops(const Dependences &dependences, FloatMode mode) {
  const Model &model = dependences.model;
  std::vector<LoopVerdict> verdicts;
  std::map<std::size_t, DistanceVector> knownDistances;
  for (const auto &[index, loop] : llvm::enumerate(model.loops)) {
    if (!loop.source.id)
      continue;
    LoopVerdict verdict{
        *loop.source.id, Verdict::Parallel, {}, dependencesIn(dependences, loop, knownDistances)};
    if (const Refusable<Relaxations> relaxations =
            relax(dependences, {static_cast<LoopIndex>(index), loop.statements}, mode, true)) {
      verdict.needs = needsOf(model, *relaxations);
    } else {
      verdict.obstacle = relaxations.refusal();
      verdict.verdict =
          verdict.obstacle->reason == Reason::Dependence ? Verdict::Carried : Verdict::Unsupported;
    }
    verdicts.push_back(verdict);
  }
  return verdicts;
}

} // namespace parcc
