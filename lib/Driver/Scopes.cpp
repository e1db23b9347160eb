#include "Scopes.h"
#include "UniqueName.h"
#include "parcc/Lower/Lower.h"
#include "parcc/Normalize/Normalize.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
namespace {

struct Footprint {
  std::optional<Replacement> fetch = {};
  std::optional<bool> isPath = {};
};

/// One loop can touch only a line through a table. A gather from a vector may well touch all of it.
bool followsPath(const Model &model) {
  unsigned loops = 0;
  ir::forEachStmt(model.region.body, [&](const ir::Stmt &stmt) {
    loops += stmt.is<ir::For>() || stmt.is<ir::Loop>();
  });
  return loops == 1 && llvm::any_of(model.statements, [&](const Statement &statement) {
           return llvm::any_of(statement.accesses, [&](const Access &access) {
             const Array &array = model.arrays[access.array];
             return !access.isAffine && (model.loops.empty() || array.rows || !array.sizes.empty());
           });
         });
}

Refusable<ir::Program> fetchFor(const ir::Region &source, const Settings &settings,
                                std::optional<bool> &isPath) {
  const poly::Context context(settings.islBudget);
  const NormalRegion normal =
      PARCC_TRY(normalize(source, Generators::Leave, Tracer({}, llvm::nulls())));
  const auto write = [&]() -> Refusable<ir::Program> {
    const Model model = PARCC_TRY(buildModel(context, normal.region, Precision::Coarse));
    isPath = followsPath(model);
    const AliasChecks checks = PARCC_TRY(planAliasChecks(model));
    if (checks.isIncomplete || !checks.watched.empty())
      return Refusal{Reason::Uncheckable, source.place, "an overlap cannot be ruled out"};
    return lowerFootprint(model, checks, settings);
  };
  return context.withinBudget(write).value_or(Refusal{Reason::Limit, source.place, "too costly"});
}

Footprint makeFootprint(const SourceFile &file, const Candidate &candidate,
                        const std::string &origin, const Settings &settings) try {
  Refusable<Extraction> extraction = file.extract(candidate, candidate);
  Footprint footprint;
  if (!extraction || !extraction->site)
    return footprint;
  ir::Region &region = extraction->region;
  region.name = uniqueName(region.name + "_fetch", origin);
  region.id = settings.mapped(region.id);
  if (Refusable<ir::Program> program = fetchFor(region, settings, footprint.isPath))
    footprint.fetch = {*extraction->site, std::move(*program)};
  return footprint;
} catch (const InternalError &) {
  return {}; // The loop then gets a guard for all memory.
}

} // namespace

void addScopes(const SourceFile &file, llvm::ArrayRef<PlacedNest> nests, const std::string &origin,
               const Settings &settings, Watchdog &watchdog, Translation &translation) {
  const Watchdog::Try watched(watchdog);
  if (watched.refusal())
    return;
  std::map<unsigned, Footprint> footprints;
  ScopePlan plan = file.planScopes(nests, [&](const Candidate &candidate) {
    const auto [known, isNew] = footprints.try_emplace(candidate.statement);
    if (isNew)
      known->second = makeFootprint(file, candidate, origin, settings);
    const auto &[fetch, isPath] = known->second;
    return SerialFootprint{fetch ? &fetch->site : nullptr, isPath};
  });
  for (Footprint &footprint : llvm::make_second_range(footprints))
    if (std::optional<Replacement> &fetch = footprint.fetch;
        fetch && llvm::any_of(plan.scopes, [&](const ir::DataScope &scope) {
          return scope.file == fetch->site.file &&
                 scope.sites.contains({fetch->site.begin, fetch->site.end});
        }))
      translation.footprints.push_back(std::move(*fetch));
  for (ir::DataScope &scope : plan.scopes)
    scope.name = uniqueName(scope.name, origin);
  for (ScopeRemark &remark : plan.remarks)
    remark.device = settings.target == TargetKind::Mpi ? "the other ranks" : "the GPU";
  translation.scopes = std::move(plan.scopes);
  translation.remarks.scopes = std::move(plan.remarks);
}

} // namespace parcc
