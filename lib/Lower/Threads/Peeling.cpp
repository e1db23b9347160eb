// Writes a loop whose middle runs without its tests of the border. Both borders share one copy of
// the body.
#include "Team.h"
#include "parcc/Transform/Borders.h"
#include "parcc/Transform/Stores.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {
namespace {

constexpr std::int64_t mostUnrolledPoints = 64, mostUnrolledTrips = 32;

std::int64_t pointsIn(const For &loop) {
  const std::optional<std::int64_t> trips = (loop.end - loop.begin).asInteger();
  if (!trips || loop.step != 1 || *trips > mostUnrolledTrips)
    return mostUnrolledPoints + 1;
  std::int64_t inner = 1;
  for (const Stmt &stmt : loop.body)
    inner = std::max(inner, stmt.is<For>() ? pointsIn(*stmt.as<For>()) : 1);
  return *trips * inner;
}

/// A compiler vectorizes only a loop that holds no other.
Block withWindowUnrolled(const Block &body) {
  return rewriteStmts(body, [](const Stmt &stmt) -> Block {
    const auto *window = stmt.as<For>();
    if (!window || pointsIn(*window) > mostUnrolledPoints || allocates(window->body))
      return {stmt};
    Block copies;
    for (std::int64_t trip = 0; trip < (window->end - window->begin).asInteger(); ++trip)
      append(copies,
             substitute(window->body, {{window->counter,
                                        window->begin + constant(window->counter->type, trip)}}));
    return copies;
  });
}

/// The body with variables for the elements of an array. Nothing unless it stores each of those
/// before it reads it, at a constant index.
std::optional<Block> inVariables(const Block &body, const Array &array) {
  std::map<std::int64_t, Var> elements;
  const auto variableAt = [&](const Expr &address, Type type) -> Var {
    const auto [base, bytes] = peelConstants(address);
    if (base.var() != array.pointer || bytes % sizeOf(type) != 0 ||
        (!elements.empty() && elements.begin()->second->type != type))
      return nullptr;
    return elements.try_emplace(bytes, makeVar(array.name, type)).first->second;
  };
  const Block withReads = rewriteExprs(body, [&](const Expr &expr) {
    const Var element = expr.is(Op::Load) ? variableAt(expr[0], expr.type()) : nullptr;
    return element ? Expr(element) : expr;
  });
  const Block result = rewriteStmts(withReads, [&](const Stmt &stmt) -> Block {
    const auto *store = stmt.as<Store>();
    const Var element = store ? variableAt(store->address, store->value.type()) : nullptr;
    return {element ? Stmt(Assign{element, store->value}) : stmt};
  });
  const VarSet exposed = flowOf(result).exposed;
  const bool isWhole = !exposed.contains(array.pointer) &&
                       llvm::none_of(llvm::make_second_range(elements),
                                     [&](const Var &each) { return exposed.contains(each); });
  return isWhole ? std::optional(result) : std::nullopt;
}

/// Of a shared loop whose iterations have only scalars and their own declared arrays in common,
/// makes one that is independent through memory.
void keepInRegisters(const Model &model, const Phase &phase, const ScheduleTree &tree, For &loop) {
  const std::vector<LoopIndex> &around =
      model.statements[tree.hyperplane.values.begin()->first].loops;
  const auto own = llvm::find_if(llvm::ArrayRef(around).slice(phase.depth, phase.relaxedLoops),
                                 [&](LoopIndex each) {
                                   return poly::coefficient(tree.hyperplane.values.begin()->second,
                                                            model.loops[each].depth) != 0;
                                 });
  if (phase.kind != Phase::Kind::Forall || !phase.transforms.empty() || !phase.expanded.empty() ||
      own == around.data() + phase.depth + phase.relaxedLoops ||
      statementsOf(tree.children) != model.loops[*own].statements || hasLoop(loop.body) ||
      allocates(loop.body) || hasUncheckedArrays(model))
    return;
  std::optional<Block> body = loop.body;
  for (const Relaxation &relaxation : phase.relaxations)
    if (const Array &array = model.arrays[relaxation.array]; array.kind != Array::Kind::Scalar)
      body = body && array.scope == *own ? inVariables(*body, array) : std::nullopt;
    else if (relaxation.kind != Relaxation::Kind::Private)
      return;
  if (body)
    loop.body = *body, loop.independent = true;
}

} // namespace

std::optional<Block> peelBorders(const Model &model, const Phase &phase, const ScheduleTree &tree,
                                 const For &loop) {
  const std::optional<Interior> interior = findInterior(loop);
  if (!interior)
    return std::nullopt;
  Block block;
  const Expr begin = let(block, "begin", loop.begin), end = let(block, "end", max(loop.end, begin));
  const Expr from = let(block, "inner_begin", limited(interior->begin, begin, end)),
             to = let(block, "inner_end", limited(interior->end, from, end));
  block.push_back(repeat("side", i64(0), i64(2), [&](const Var &side) {
    const Expr isFirst = equal(side, i64(0));
    For border = loop, middle = loop;
    border.begin = select(isFirst, begin, to), border.end = select(isFirst, from, end);
    border.independent = false;
    middle.begin = from, middle.end = to, middle.body = withWindowUnrolled(interior->body);
    keepInRegisters(model, phase, tree, middle);
    Block each{border};
    append(each, when(isFirst, {middle}));
    return each;
  }));
  return block;
}

} // namespace parcc::lowering
