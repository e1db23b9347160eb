#include "parcc/Analysis/FarOffsets.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
namespace {

/// The parameters that move the elements of an access, but do not decide when it is made. One that
/// does, as `k` in a loop from `k` over `a[i - k]`, is meant to make the ranges meet.
std::vector<isl::id> offsetsOf(const Access &first, const Access &second, const isl::set &when) {
  std::vector<isl::id> offsets;
  for (isl_size index = 0; index < isl_set_dim(when.get(), isl_dim_param); ++index) {
    const isl::id id = isl::manage(isl_set_get_dim_id(when.get(), isl_dim_param, index));
    if (!poly::involves(first.elements.domain(), id) &&
        !poly::involves(second.elements.domain(), id))
      offsets.push_back(id);
  }
  return offsets;
}

} // namespace

std::optional<Dependences> assumeFarOffsets(const Dependences &dependences) {
  const Model &model = dependences.model;
  if (llvm::count_if(model.top, [](Node node) { return node.isLoop; }) != 1)
    return std::nullopt;
  std::map<ArrayId, isl::set> meetings;
  for (const Dependence &dependence : dependences.all) {
    const Access &source = accessAt(model, dependence.source),
                 &sink = accessAt(model, dependence.sink);
    if (!dependence.isCarried || dependence.level > 0 || !source.isAffine || !sink.isAffine ||
        model.arrays[dependence.array].kind == Array::Kind::Scalar)
      continue;
    // However large the loop is, some offsets must avoid the dependence.
    const isl::set when = dependence.pairs.domain().params().coalesce();
    const isl::set otherwise = model.context ? model.context->subtract(when) : when.complement();
    const isl::set avoidable = poly::projectOut(otherwise, offsetsOf(source, sink, when));
    if (!when.is_subset(avoidable))
      continue;
    const auto [known, isNew] = meetings.try_emplace(dependence.array, when);
    known->second = known->second.unite(when).coalesce();
  }
  if (meetings.empty())
    return std::nullopt;
  Dependences remaining = dependences;
  for (const auto &[array, when] : meetings)
    remaining.assumptions.push_back(
        {ir::negation(model.symbols.toExpr(when)),
         "the offsets keep the iterations apart in '" + model.arrays[array].name + "'"});

  std::erase_if(remaining.all, [&](const Dependence &dependence) {
    const auto found = meetings.find(dependence.array);
    return found != meetings.end() && dependence.pairs.domain().params().is_subset(found->second);
  });
  return remaining;
}

} // namespace parcc
