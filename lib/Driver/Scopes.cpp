#include "Scopes.h"
#include "UniqueName.h"
#include "parcc/Lower/Lower.h"
#include "parcc/Normalize/Normalize.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
namespace {

Refusable<ir::Program> footprintOf(const ir::Region &source, const Settings &settings) {
  const poly::Context context(settings.islBudget);
  const NormalRegion normal =
      PARCC_TRY(normalize(source, Generators::Leave, Tracer({}, llvm::nulls())));
  const auto write = [&]() -> Refusable<ir::Program> {
    const Model model = PARCC_TRY(buildModel(context, normal.region, Precision::Coarse));
    const AliasChecks checks = PARCC_TRY(planAliasChecks(model));
    if (checks.isIncomplete || !checks.watched.empty())
      return Refusal{Reason::Uncheckable, source.place, "an overlap cannot be ruled out"};
    return lowerFootprint(model, checks, settings);
  };
  return context.withinBudget(write).value_or(Refusal{Reason::Limit, source.place, "too costly"});
}

std::optional<Replacement> makeFootprint(const SourceFile &file, const Candidate &candidate,
                                         const std::string &origin, const Settings &settings) try {
  Refusable<Extraction> extraction = file.extract(candidate, candidate);
  if (!extraction || !extraction->site)
    return std::nullopt;
  ir::Region &region = extraction->region;
  region.name = uniqueName(region.name + "_fetch", origin);
  region.id = settings.mapped(region.id);
  Refusable<ir::Program> program = footprintOf(region, settings);
  return program ? std::optional(Replacement{*extraction->site, std::move(*program)})
                 : std::nullopt;
} catch (const InternalError &) {
  return std::nullopt; // The loop then gets a guard for all memory.
}

} // namespace

void addScopes(const SourceFile &file, llvm::ArrayRef<PlacedNest> nests, const std::string &origin,
               const Settings &settings, Watchdog &watchdog, Translation &translation) {
  const Watchdog::Try watched(watchdog);
  if (watched.refusal())
    return;
  std::map<unsigned, std::optional<Replacement>> footprints;
  ScopePlan plan = file.planScopes(nests, [&](const Candidate &candidate) {
    const auto [known, isNew] = footprints.try_emplace(candidate.statement);
    if (isNew)
      known->second = makeFootprint(file, candidate, origin, settings);
    return known->second ? &known->second->site : nullptr;
  });
  for (std::optional<Replacement> &footprint : llvm::make_second_range(footprints))
    if (footprint && llvm::any_of(plan.scopes, [&](const ir::DataScope &scope) {
          return scope.file == footprint->site.file &&
                 scope.sites.contains({footprint->site.begin, footprint->site.end});
        }))
      translation.footprints.push_back(std::move(*footprint));
  for (ir::DataScope &scope : plan.scopes)
    scope.name = uniqueName(scope.name, origin);
  translation.scopes = std::move(plan.scopes);
  translation.remarks.scopes = std::move(plan.remarks);
}

} // namespace parcc
