#include "Loops.h"
#include "parcc/Transform/Stores.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {
namespace {

constexpr unsigned deepestSchedule = 40;

/// No parameter has such a name.
std::string iteratorAt(unsigned depth) { return '#' + std::to_string(depth); }

poly::Bounds boundsOf(const Phase &phase, const Hyperplane &hyperplane,
                      llvm::function_ref<isl::set(StatementId)> instancesOf) {
  std::optional<isl::set> values;
  for (const StatementId id : phase.statements) {
    const isl::set own = instancesOf(id).apply(isl::multi_aff(hyperplane.values.at(id)).as_map());
    values = values ? values->unite(own).coalesce() : own;
  }
  return poly::boundsOf(values.value());
}

isl::set contextOf(const Model &model, const Phase &phase) {
  return contextAt(model, phase.statements.front(), phase.depth);
}

poly::Bounds boundsOf(const Model &model, const Phase &phase, const Axis &axis) {
  return boundsOf(phase, axis.hyperplane,
                  [&](StatementId id) { return instancesAt(model, id, phase.depth); });
}

/// `2t+i` as `t_i`.
std::string identifierFor(const std::string &hyperplane) {
  std::string name;
  for (const char character : hyperplane)
    if (character == '+' || character == '-')
      name += name.empty() ? "" : "_";
    else if (character < '0' || character > '9' || (!name.empty() && name.back() != '_'))
      name += character;
  return name.empty() ? "step" : name;
}

} // namespace

bool allocates(const Block &block) {
  bool found = false;
  forEachStmt(block, [&](const Stmt &stmt) { found = found || stmt.is<Allocate>(); });
  return found;
}

Expr hasInstances(const Lowering &lowering, const Phase &phase) {
  const isl::set context = contextOf(lowering.model, phase);
  isl::set reached = poly::nothing(context.ctx());
  for (const StatementId id : phase.statements)
    reached = reached.unite(instancesAt(lowering.model, id, phase.depth).params());
  return lowering.symbols.toExpr(reached, context);
}

std::vector<Range> rangesOf(const Lowering &lowering, const Phase &phase, Block &block) {
  std::vector<Range> ranges;
  for (const Axis &axis : phase.axes) {
    const poly::Bounds bounds = boundsOf(lowering.model, phase, axis);
    const std::string name = identifierFor(axis.hyperplane.name);
    const Expr first = let(block, name + "_from", lowering.symbols.toExpr(bounds.first));
    ranges.push_back({first, let(block, name + "_count",
                                 lowering.symbols.toExpr(
                                     bounds.last.sub(bounds.first).add_constant(1).coalesce()))});
  }
  return ranges;
}

Range rangeInNestOf(const Lowering &lowering, const Phase &phase, const Axis &axis) {
  const poly::Bounds bounds = boundsOf(
      phase, axis.hyperplane, [&](StatementId id) { return lowering.model.statements[id].domain; });
  const Expr first = lowering.symbols.toExpr(bounds.first);
  return {first, lowering.symbols.toExpr(bounds.last) - first + i64(1)};
}

std::vector<Expr> coordinatesOf(Expr point, const std::vector<Range> &box) {
  std::vector<Expr> values(box.size());
  for (std::size_t index = box.size(); index-- > 0;) {
    values[index] = box[index].first + (index == 0 ? point : point % box[index].count);
    point = point / box[index].count;
  }
  return values;
}

Expr pointsOf(const std::vector<Range> &box) {
  Expr points = i64(1);
  for (const Range &range : box)
    points = points * range.count;
  return points;
}

Window makeWindow(const Axis &axis, bool isOneValue) {
  const std::string name = identifierFor(axis.hyperplane.name);
  const Var first = makeVar(isOneValue ? name : name + "_first", Type::I64);
  return {first, isOneValue ? first : makeVar(name + "_last", Type::I64)};
}

Reach reachOf(Lowering &lowering, const Phase &phase, const Axis &axis, const Window &rows) {
  Symbols &symbols = lowering.symbols;
  const poly::Bounds bounds = boundsOf(phase, axis.hyperplane, [&](StatementId id) {
    return instancesWithin(lowering, phase, id, limitsOf(phase, {rows}));
  });
  return {symbols.toExpr(bounds.first.domain(), contextOf(lowering.model, phase)),
          symbols.toExpr(bounds.first), symbols.toExpr(bounds.last)};
}

std::vector<Limit> limitsOf(const Phase &phase, const std::vector<Window> &windows) {
  std::vector<Limit> limits;
  for (const auto &[axis, window] : llvm::zip(phase.axes, windows))
    limits.push_back({axis.hyperplane, window});
  return limits;
}

isl::set instancesWithin(Lowering &lowering, const Phase &phase, StatementId statement,
                         const std::vector<Limit> &limits) {
  isl::set instances = instancesAt(lowering.model, statement, phase.depth);
  const auto end = [&](const Var &var) {
    return poly::parameter(lowering.symbols.idOf(var)).insert_domain(instances.space());
  };
  for (const auto &[hyperplane, window] : limits) {
    if (!hyperplane.values.contains(statement))
      continue;
    const isl::pw_aff value = hyperplane.values.at(statement);
    instances = instances.intersect(value.ge_set(end(window.first)))
                    .intersect(value.le_set(end(window.last)));
  }
  return instances;
}

isl::set contextOf(Lowering &lowering, const Phase &phase, const std::vector<Window> &windows) {
  isl::set context = contextOf(lowering.model, phase);
  for (const auto &[axis, window] : llvm::zip(phase.axes, windows)) {
    const poly::Bounds bounds = boundsOf(lowering.model, phase, axis);
    const isl::pw_aff first = poly::parameter(lowering.symbols.idOf(window.first)),
                      last = poly::parameter(lowering.symbols.idOf(window.last));
    const isl::set inside = bounds.first.le_set(first).intersect(last.le_set(bounds.last));
    context = context.intersect(first.le_set(last)).intersect(poly::hullOf(inside));
  }
  return context;
}

Loops::Loops(Lowering &lowering, const Phase &phase, const std::vector<Window> &windows,
             const ScheduleForest &order, const std::vector<Limit> &further)
    : lowering(lowering), phase(phase) {
  const isl::set context = contextOf(lowering, phase, windows);
  std::vector<Limit> limits = limitsOf(phase, windows);
  llvm::append_range(limits, further);
  const isl::ctx ctx = context.ctx();
  isl::id_list iterators(ctx, deepestSchedule);
  for (unsigned depth = 0; depth < deepestSchedule; ++depth)
    iterators = iterators.add(poly::identifier(ctx, iteratorAt(depth)));
  const isl::ast_build build = isl::manage(isl_ast_build_set_iterators(
      isl::ast_build::from_context(context).release(), iterators.release()));
  root = build.node_from(scheduleOf(order, 0, limits));
}

isl::schedule Loops::scheduleOf(const ScheduleForest &forest, unsigned depth,
                                const std::vector<Limit> &limits) {
  std::optional<isl::schedule> sequence;
  for (const ScheduleTree &tree : forest) {
    isl::schedule part;
    if (tree.statement) {
      part = isl::schedule::from_domain(instancesWithin(lowering, phase, *tree.statement, limits));
    } else {
      std::optional<isl::union_pw_aff> counter;
      for (const StatementId id : statementsOf(tree.children))
        counter = counter ? counter->union_add(isl::union_pw_aff(counterOf(tree, id)))
                          : isl::union_pw_aff(counterOf(tree, id));
      const isl::schedule_node inside =
          scheduleOf(tree.children, depth + 1, limits).root().child(0);
      part = inside.insert_partial_schedule(counter.value())
                 .insert_mark(poly::identifier(inside.ctx(), std::to_string(marked.size())))
                 .schedule();
      marked.emplace_back(&tree, depth);
    }
    sequence =
        sequence ? isl::manage(isl_schedule_sequence(sequence->release(), part.release())) : part;
  }
  return sequence.value();
}

Block Loops::write(BodyOf bodyOf, Refine refine) { return write(root, bodyOf, refine); }

Block Loops::write(const isl::ast_node &node, BodyOf bodyOf, Refine refine) {
  if (node.isa<isl::ast_node_for>())
    return writeLoop(node.as<isl::ast_node_for>(), bodyOf, refine);
  if (node.isa<isl::ast_node_mark>()) {
    const auto mark = node.as<isl::ast_node_mark>();
    const auto [tree, depth] = marked.at(std::stoul(mark.id().name()));
    treeOfIterator[iteratorAt(depth)] = tree;
    Block block = write(mark.node(), bodyOf, refine);
    treeOfIterator.erase(iteratorAt(depth));
    return block;
  }
  if (node.isa<isl::ast_node_if>()) {
    const auto branch = node.as<isl::ast_node_if>();
    const If written{cast(Type::Bool, lowering.symbols.toExpr(branch.cond())),
                     write(branch.then_node(), bodyOf, refine),
                     branch.has_else_node() ? write(branch.else_node(), bodyOf, refine) : Block()};
    return written.otherwise.empty() ? when(written.condition, written.then) : Block{written};
  }
  if (node.isa<isl::ast_node_block>()) {
    Block block;
    node.as<isl::ast_node_block>().children().foreach (
        [&](const isl::ast_node &child) { append(block, write(child, bodyOf, refine)); });
    return block;
  }
  const auto instance = node.as<isl::ast_node_user>().expr().as<isl::ast_expr_op>();
  const auto id = static_cast<StatementId>(
      std::stoul(instance.arg(0).as<isl::ast_expr_id>().id().name().substr(1)));
  Substitution dimensions;
  for (const auto &[depth, loop] : llvm::enumerate(lowering.model.statements[id].loops))
    dimensions[lowering.model.loops[loop].dimension] =
        cast(Type::I64, lowering.symbols.toExpr(instance.arg(static_cast<int>(depth) + 1)));
  return substitute(bodyOf(id), dimensions);
}

Block Loops::writeLoop(const isl::ast_node_for &loop, BodyOf bodyOf, Refine refine) {
  Symbols &symbols = lowering.symbols;
  const isl::id iterator = loop.iterator().as<isl::ast_expr_id>().id();
  // isl adds loops of its own, as where it cannot tell that a point holds only one instance.
  const auto found = treeOfIterator.find(iterator.name());
  const ScheduleTree *tree = found == treeOfIterator.end() ? nullptr : found->second;
  const Var counter =
      makeVar(tree ? identifierFor(tree->hyperplane.name) + (tree->tile ? "_tile" : "") : "step",
              Type::I64);
  symbols.bind(iterator, counter);
  const auto test = loop.cond().as<isl::ast_expr_op>();
  const bool isInclusive = test.isa<isl::ast_expr_op_le>();
  invariant(isInclusive || test.isa<isl::ast_expr_op_lt>(),
            "isl produced a loop with no upper bound");
  const auto valueOf = [&](const isl::ast_expr &expr) {
    return cast(Type::I64, symbols.toExpr(expr));
  };
  For result{counter, valueOf(loop.init()), valueOf(test.arg(1)) + i64(isInclusive),
             valueOf(loop.inc()).asInteger().value(), write(loop.body(), bodyOf, refine)};
  if (result.body.empty())
    return {};
  if (!tree)
    return {result};
  // The pragma speaks only for the outermost loop.
  const bool isInDoubt = storesUnchecked(lowering.model, result.body) &&
                         llvm::any_of(statementsOf(tree->children), [&](StatementId id) {
                           return lowering.model.statements[id].loops.size() > 1;
                         });
  result.independent = !tree->carriesMemory && !allocates(result.body) && !isInDoubt;
  return refine ? refine(result, *tree) : Block{result};
}

} // namespace parcc::lowering
