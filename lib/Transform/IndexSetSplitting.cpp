// Index-set splitting (Griebl, Feautrier and Lengauer, 2000), for a loop whose carried dependences
// all start or end in one iteration, the pivot:
//
//   for (i …)                          for (i < k)  d[i] += d[k];
//     d[i] += d[k];              to    d[k] += d[k];
//                                      for (i > k)  d[i] += d[k];
#include "SourceLoops.h"
#include "parcc/Transform/Schedule.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
using namespace ir;
namespace {

/// The value of the loop's dimension, in the outer ones, if the instances have only one.
std::optional<isl::pw_aff> onlyIterationOf(const Model &model, const isl::set &instances,
                                           StatementId id, unsigned depth) {
  // Exact bounds under divisions can take seconds, and a pivot needs none.
  const isl::set own = isl::manage(
      isl_set_remove_divs(instances.intersect(instancesAt(model, id, depth)).release()));
  const poly::Bounds bounds = poly::boundsOf(own, depth);
  const isl::pw_aff value = bounds.first.gist(bounds.first.domain());
  return bounds.first.ne_set(bounds.last).is_empty() && value.isa_aff() ? std::optional(value)
                                                                        : std::nullopt;
}

std::optional<isl::pw_aff> findPivot(const Dependences &dependences, const AffineLoop &loop) {
  const Model &model = dependences.model;
  std::vector<isl::pw_aff> pivots;
  bool isFirst = true;
  for (const Dependence &edge : edgesAmong(dependences.all, loop.statements, loop.depth)) {
    const Array &array = model.arrays[edge.array];
    if (!edge.isCarried || edge.level != loop.depth ||
        (array.kind == Array::Kind::Scalar && !loop.exposed.contains(array.source)))
      continue;
    std::vector<isl::pw_aff> own;
    for (const auto &[instances, id] : {std::pair(edge.pairs.domain(), edge.source.statement),
                                        std::pair(edge.pairs.range(), edge.sink.statement)})
      if (const std::optional<isl::pw_aff> value =
              onlyIterationOf(model, instances, id, loop.depth))
        if (isFirst || llvm::any_of(pivots, [&](const isl::pw_aff &known) {
              return known.ne_set(*value).is_empty();
            }))
          own.push_back(*value);
    if (own.empty())
      return std::nullopt;
    pivots = own;
    isFirst = false;
  }
  return pivots.empty() ? std::nullopt : std::optional(pivots.front());
}

} // namespace

bool hasPivot(const Dependences &dependences, const AffineLoop &loop) {
  return findPivot(dependences, loop).has_value();
}

bool splitAroundPivot(const Dependences &dependences, const AffineLoop &loop, Rewritten &result) {
  const Model &model = dependences.model;
  Substitution counters;
  for (const LoopIndex index :
       llvm::ArrayRef(model.statements[loop.statements.front()].loops).take_front(loop.depth + 1)) {
    const std::optional<For> source = findLoop(model.region.body, model.loops[index]);
    if (!source || std::abs(source->step) != 1)
      return false;
    const Expr counter = cast(Type::I64, source->counter);
    counters[model.loops[index].dimension] = source->step > 0 ? counter : unary(Op::Neg, counter);
  }
  const std::optional<isl::pw_aff> pivot = findPivot(dependences, loop);
  if (!pivot)
    return false;
  const Expr at = substitute(model.symbols.toExpr(*pivot), counters),
             &own = counters[loop.dimension];
  result.region.body = rewriteLoop(result.region.body, loop, [&](const For &whole) {
    Block parts;
    for (const Expr &test : {less(own, at), equal(own, at), less(at, own)}) {
      For part = whole;
      part.body = {If{test, whole.body}};
      parts.push_back(part);
    }
    return parts;
  });
  result.transforms.emplace_back(applied::IndexSetSplitting{loop.name});
  return true;
}

} // namespace parcc
