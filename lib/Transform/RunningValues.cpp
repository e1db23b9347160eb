// Gives a prefix sum in place a running scalar, which makes it a scan:
//
//   for (i …)                          s = a[first - 1];
//     a[i] = a[i - 1] + x[i];    to    for (i …) a[i] = s = s + x[i];
#include "SourceLoops.h"
#include "parcc/Transform/Schedule.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
using namespace ir;
namespace {

std::optional<Block> withRunningValue(const Model &model, const Dependence &flow, const For &loop,
                                      FloatMode mode) {
  const Access &write = accessAt(model, flow.source), &read = accessAt(model, flow.sink);
  const auto isWrite = [&](const Stmt &stmt) {
    return stmt.is<Store>() && stmt.as<Store>()->access == write.info;
  };
  if (mayBeSkipped(loop.body) || llvm::count_if(loop.body, isWrite) != 1)
    return std::nullopt;
  const Store &store = *llvm::find_if(loop.body, isWrite)->as<Store>();
  std::vector<Expr> previous;
  bool addsData = false;
  forEachExpr(store.value, [&](const Expr &part) {
    if (part.is(Op::Load) && part.access() == read.info)
      previous.push_back(part);
    else
      addsData = addsData || (part.is(Op::Load) && part.type() != Type::Ptr);
  });
  const std::optional<Fold> fold = previous.size() == 1 && isSteady(previous[0][0], loop)
                                       ? matchUpdate(previous[0], store.value)
                                       : std::nullopt;
  if (!fold || !addsData || (mode == FloatMode::Strict && rounds(*fold, write.type)))
    return std::nullopt;

  const Var running = makeVar(model.arrays[flow.array].name, write.type);
  For result = loop;
  result.body.clear();
  for (const Stmt &stmt : loop.body)
    append(result.body, !isWrite(stmt) ? Block{stmt}
                                       : Block{Assign{running,
                                                      rewrite(store.value,
                                                              [&](const Expr &part) {
                                                                return part == previous[0]
                                                                           ? Expr(running)
                                                                           : part;
                                                              }),
                                                      write.where.place},
                                               Store{store.address, running, store.access}});
  const Expr begin = cast(loop.end.type(), loop.begin),
             runs = loop.step > 0 ? less(begin, loop.end) : less(loop.end, begin);
  return Block{Assign{running,
                      select(runs, substitute(previous[0], {{loop.counter, loop.begin}}),
                             constant(write.type, 0)),
                      read.where.place},
               result};
}

/// The one flow from each iteration to the next, if the array has no other carried dependence.
const Dependence *findRecurrence(const Dependences &dependences, ArrayId array) {
  const Model &model = dependences.model;
  std::vector<const Dependence *> carried;
  for (const Dependence &dependence : dependences.all)
    if (dependence.array == array && dependence.isCarried)
      carried.push_back(&dependence);
  if (carried.size() != 1 || carried[0]->kind != DependenceKind::True ||
      carried[0]->source.statement != carried[0]->sink.statement)
    return nullptr;
  const Dependence &flow = *carried[0];
  const Statement &statement = model.statements[flow.sink.statement];
  const Access &write = accessAt(model, flow.source), &read = accessAt(model, flow.sink);
  if (flow.level + 1 != statement.loops.size() || !write.isCertain || !read.isCertain ||
      !write.info || !read.info || write.type != read.type)
    return nullptr;
  isl::multi_aff next = statement.domain.space().identity_multi_aff_on_domain();
  next = next.set_at(static_cast<int>(flow.level),
                     next.at(static_cast<int>(flow.level)).add_constant(1));
  const bool isWrittenOnce = llvm::none_of(dependences.all, [&](const Dependence &other) {
    return other.array == array && other.kind == DependenceKind::Output;
  });
  // The first value is loaded before the loop. So the first iteration must load it too, and none of
  // its stores may supply it.
  if (!statement.domain.is_subset(read.elements.domain()))
    return nullptr;
  const bool isFedWithinIteration = llvm::any_of(dependences.all, [&](const Dependence &other) {
    return other.sink == flow.sink && other.level > flow.level;
  });
  const isl::map neighbours = next.as_map()
                                  .intersect_domain(statement.domain)
                                  .intersect_range(statement.domain)
                                  .intersect_params(contextAt(model, flow.sink.statement, 0));
  // A load that only overlaps the last store has another value.
  const bool readsLastStore = neighbours.apply_range(read.elements)
                                  .is_equal(write.elements.intersect_domain(neighbours.domain()));
  return isWrittenOnce && !isFedWithinIteration && readsLastStore ? &flow : nullptr;
}

} // namespace

std::optional<Rewritten> exposeScans(const Dependences &dependences, FloatMode mode) {
  const Model &model = dependences.model;
  std::optional<Rewritten> result;
  for (ArrayId array = 0; array < model.arrays.size(); ++array) {
    const Dependence *flow = findRecurrence(dependences, array);
    if (!flow)
      continue;
    const AffineLoop &loop = model.loops[model.statements[flow->sink.statement].loops.back()];
    if (mayExitEarly(model, loop.statements))
      continue;
    const Region &region = result ? result->region : model.region;
    const std::optional<For> source = findLoop(region.body, loop);
    if (const std::optional<Block> scanned =
            source ? withRunningValue(model, *flow, *source, mode) : std::nullopt) {
      result = Rewritten{region};
      result->region.body =
          rewriteLoop(result->region.body, loop, [&](const For &) { return *scanned; });
    }
  }
  return result;
}

} // namespace parcc
