#include "parcc/Target/InPlace.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
namespace {

std::optional<AccessId> firstAccess(const Model &model, StatementId statement, ArrayId array) {
  for (const auto &[index, access] : llvm::enumerate(model.statements[statement].accesses))
    if (access.array == array)
      return AccessId{statement, static_cast<unsigned>(index)};
  return std::nullopt;
}

/// The dependences from the loads to the stores. Nothing if a load may follow its store.
std::optional<Edges> antiDependencesOf(const Model &model, const SharedBase &shared) {
  Edges edges;
  for (const auto &[reader, writer, pairs, mayFollow] : shared.meetings) {
    const auto add = [&](const isl::map &some, unsigned level, bool isCarried) {
      if (!some.is_empty())
        edges.push_back({firstAccess(model, reader, shared.read).value(),
                         firstAccess(model, writer, shared.written).value(), shared.read,
                         DependenceKind::Anti, level, isCarried, std::nullopt, some});
    };
    isl::map rest = model.context ? pairs.intersect_params(*model.context) : pairs;
    const unsigned depth = commonDepth(model, reader, writer);
    for (unsigned level = 0; level < depth; ++level) {
      if (!poly::laterIn(rest.reverse(), level).is_empty())
        return std::nullopt;
      add(poly::laterIn(rest, level), level, true);
      rest = poly::equalOn(rest, level + 1);
    }
    if (reader < writer)
      add(rest, depth, false);
    else if (mayFollow && !rest.is_empty())
      return std::nullopt;
  }
  return edges;
}

/// Whether the statements store to `shared.written`, and compute `result` from `shared.read`.
bool overwritesInputOf(const Model &model, const std::vector<StatementId> &statements,
                       ArrayId result, const SharedBase &shared) {
  ir::Block bodies;
  bool stores = false, loads = false;
  for (const StatementId id : statements) {
    ir::append(bodies, model.statements[id].body);
    stores |= firstAccess(model, id, shared.written).has_value();
  }
  ir::VarSet wanted;
  wanted.insert(rootVariableOf(model, result));
  ir::forEachExpr(sliceFor(bodies, wanted, *wanted.begin()), [&](const ir::Expr &expr) {
    loads |= expr.var() == rootVariableOf(model, shared.read);
  });
  return stores && loads;
}

/// A floating-point sum in lanes is taken again if it cancels, after the stores of its loop.
bool mayRepeatALoop(const Model &model, const ScheduleForest &forest, const SharedBase &shared) {
  return llvm::any_of(forest, [&](const ScheduleTree &tree) {
    if (!tree.mayRegroup)
      return mayRepeatALoop(model, tree.children, shared);
    const std::vector<StatementId> inside = statementsOf(tree.children);
    return llvm::any_of(inside, [&](StatementId id) {
      return llvm::any_of(model.statements[id].accesses, [&](const Access &access) {
        return access.update && rounds(*access.update, access.type) &&
               overwritesInputOf(model, inside, access.array, shared);
      });
    });
  });
}

/// So is the sum of a whole phase. A deferred companion is computed only after the phase.
bool mayLoadAfterwards(const Model &model, const Phase &phase, const SharedBase &shared) {
  return llvm::any_of(phase.relaxations, [&](const Relaxation &each) {
    const bool isLate =
        each.isDeferred || (each.fold && rounds(*each.fold, elementTypeOf(model, each.array)));
    return isLate && overwritesInputOf(model, phase.statements, each.array, shared);
  });
}

/// Whether each load and each store happens once, on the array itself, and where the plan says.
bool runsAsPlanned(const Model &model, const Phase &phase, const SharedBase &shared) {
  const auto packsIt = [&](const Contraction &contraction) {
    return firstAccess(model, contraction.statement, shared.read).has_value();
  };
  return !relaxationOf(phase, shared.written) && !mayLoadAfterwards(model, phase, shared) &&
         !mayRepeatALoop(model, phase.body, shared) &&
         !(phase.contracted && (llvm::any_of(phase.contracted->contractions, packsIt) ||
                                mayRepeatALoop(model, phase.contracted->body, shared)));
}

/// What stands for the array in any model of the region: its base, and the levels of rows.
std::pair<ir::Var, unsigned> identityOf(const Model &model, ArrayId array) {
  unsigned levels = 0;
  for (; model.arrays[array].rows; ++levels)
    array = model.arrays[array].rows->table;
  return {model.arrays[array].source, levels};
}

bool areCompared(const AliasChecks &checks, const SharedBase &shared) {
  const auto areaOf = [&](ArrayId array) -> unsigned {
    return std::ranges::find(checks.areas, array, &Area::array) - checks.areas.begin();
  };
  const unsigned read = areaOf(shared.read), written = areaOf(shared.written);
  if (written < checks.areas.size() && !checks.areas[written].base)
    return llvm::is_contained(checks.swept, read) && llvm::is_contained(checks.swept, written);
  return llvm::is_contained(checks.pairs,
                            std::pair<unsigned, unsigned>(std::minmax(read, written)));
}

} // namespace

std::vector<const SharedBase *> findInPlacePairs(const Model &written, const Model &model,
                                                 const AliasChecks &checks,
                                                 llvm::ArrayRef<Plan> plans) {
  std::vector<const SharedBase *> pairs;
  for (const SharedBase &shared : model.sharedBases) {
    if (checks.isIncomplete || !areCompared(checks, shared))
      continue;
    // A rewrite may have moved a load ahead of the store that it follows in the source.
    const auto loadsFirstAsWritten = [&](const SharedBase &other) {
      return identityOf(written, other.read) == identityOf(model, shared.read) &&
             identityOf(written, other.written) == identityOf(model, shared.written) &&
             other.isLaidOutAlike == shared.isLaidOutAlike && antiDependencesOf(written, other);
    };
    const std::optional<Edges> edges = antiDependencesOf(model, shared);
    if (!edges || (&written != &model && llvm::none_of(written.sharedBases, loadsFirstAsWritten)))
      continue;
    const auto isAsPlanned = [&](const Phase *phase) {
      return runsAsPlanned(model, *phase, shared);
    };
    const auto allowsIt = [&](const Plan &plan) {
      return !plan.target->runsOnCpus() ||
             (llvm::all_of(phasesOf(plan.steps), isAsPlanned) && respects(plan, *edges));
    };
    if (llvm::all_of(plans, allowsIt))
      pairs.push_back(&shared);
  }
  return pairs;
}

} // namespace parcc
