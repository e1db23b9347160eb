// Recognizes tensor contractions by how their operands move along the loops (Gareev, Grosser and
// Kruse, 2018). In `c[i][j] += a[i][k] * b[k][j]`, `i` is the row, `j` the column and `k` the
// depth.
#include "parcc/Transform/Contraction.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
using namespace ir;
namespace {

/// Each takes registers from the tile.
constexpr std::size_t mostOperands = 2;

/// A body as one assignment under a condition.
struct Update {
  Expr target, value, guard;
};

std::optional<Update> flatten(const Block &block, Substitution temporaries, const Expr &guard) {
  if (block.empty())
    return std::nullopt;
  for (const Stmt &stmt : llvm::drop_end(block)) {
    if (!stmt.is<Assign>())
      return std::nullopt;
    temporaries[targetOf(stmt)] = substitute(storedValueOf(stmt), temporaries);
  }
  if (const auto *branch = block.back().as<If>();
      branch && (branch->then.empty() || branch->otherwise.empty())) {
    const Expr condition = substitute(branch->condition, temporaries);
    return branch->then.empty()
               ? flatten(branch->otherwise, temporaries, both(guard, negation(condition)))
               : flatten(branch->then, temporaries, both(guard, condition));
  }
  const Expr target = targetValueOf(block.back());
  if (!target || temporaries.contains(target.var()))
    return std::nullopt;
  return Update{substitute(target, temporaries),
                substitute(storedValueOf(block.back()), temporaries), guard};
}

class Matcher {
public:
  Matcher(const Model &model, Contraction &result)
      : model(model), statement(model.statements[result.statement]), result(result) {}

  bool movesWith(const Expr &expr, unsigned loop) const {
    return reads(expr, model.loops[statement.loops[loop]].dimension);
  }

  /// The expression in the names of its operands; null if it does not split into such.
  Expr split(const Expr &expr) {
    if (expr == result.target.value)
      return result.target.name;
    if (expr.type() != result.target.value.type())
      return {};
    if (!contains(expr, result.target.value) &&
        !(movesWith(expr, result.row) && movesWith(expr, result.column)))
      return operandFor(expr);
    if (expr.is(Op::Select))
      return splitChoice(expr);
    static constexpr std::array lanewise = {Op::Add, Op::Sub,    Op::Mul,   Op::Min,
                                            Op::Max, Op::BitAnd, Op::BitOr, Op::BitXor};
    if (!llvm::is_contained(lanewise, expr.op()))
      return {};
    const Expr first = split(expr[0]), second = split(expr[1]);
    return first && second ? binary(expr.op(), first, second) : Expr();
  }

private:
  const Model &model;
  const Statement &statement;
  Contraction &result;

  Expr operandFor(const Expr &expr) {
    const bool isFixed = !hasLoad(expr) && llvm::none_of(statement.loops, [&](LoopIndex loop) {
      return reads(expr, model.loops[loop].dimension);
    });
    if (isFixed && (isFloat(expr.type()) || expr.operands().empty()))
      return expr;
    const bool isRight = movesWith(expr, result.column);
    std::vector<Contraction::Operand> &operands = isRight ? result.right : result.left;
    const auto known = llvm::find_if(
        operands, [&](const Contraction::Operand &each) { return each.value == expr; });
    if (known != operands.end())
      return known->name;
    return operands.emplace_back(makeVar(isRight ? "right" : "left", expr.type()), expr).name;
  }

  /// Only between the two values that are compared, so that nothing new is evaluated.
  Expr splitChoice(const Expr &choice) {
    const Expr &test = choice[0];
    if ((!test.is(Op::Less) && !test.is(Op::LessEqual)) ||
        !std::ranges::is_permutation(test.operands(), choice.operands().drop_front()))
      return {};
    const Expr first = split(test[0]), second = split(test[1]);
    if (!first || !second)
      return {};
    return choice[1] == test[0] ? select(binary(test.op(), first, second), first, second)
                                : select(binary(test.op(), first, second), second, first);
  }
};

/// Whether the domain is the product of its projections on and off the dimension.
bool isBoxAlong(const isl::set &instances, unsigned dimension, unsigned firstFree) {
  const unsigned count = instances.tuple_dim();
  isl_set *own = isl_set_eliminate(instances.copy(), isl_dim_set, firstFree, dimension - firstFree);
  own = isl_set_eliminate(own, isl_dim_set, dimension + 1, count - dimension - 1);
  return isl::manage(own)
      .intersect(isl::manage(isl_set_eliminate(instances.copy(), isl_dim_set, dimension, 1)))
      .is_subset(instances);
}

bool usesOtherScalars(const Model &model, const ContractionSite &site, const Statement &statement,
                      const Expr &target) {
  return llvm::any_of(statement.accesses, [&](const Access &access) {
    const Array &array = model.arrays[access.array];
    return array.kind == Array::Kind::Scalar && array.source != target.var() &&
           llvm::any_of(site.statements, [&](StatementId other) {
             return assignedVars(model.statements[other].body).contains(array.source);
           });
  });
}

} // namespace

std::optional<Contraction> matchContraction(const Model &model, const ContractionSite &site,
                                            StatementId id, unsigned row, unsigned column) {
  const Statement &statement = model.statements[id];
  std::optional<Update> update = flatten(statement.body, {}, boolean(true));
  if (!update || statement.loops.size() < site.depth + 3 ||
      usesOtherScalars(model, site, statement, update->target))
    return std::nullopt;
  const Expr &target = update->target;
  const Type type = target.type();
  const bool isScalar = target.is(Op::Read);
  if (!vectorOf(type) || (isScalar && site.privateDepth == 0))
    return std::nullopt;
  if (contains(update->guard, target)) {
    update->value = select(update->guard, update->value, target);
    update->guard = boolean(true);
  }

  Contraction result{
      .statement = id, .row = row, .column = column, .target = {makeVar("total", type), target}};
  Matcher matcher(model, result);
  for (unsigned loop = site.depth; loop < statement.loops.size(); ++loop) {
    const bool movesTarget = isScalar ? loop < site.privateDepth : matcher.movesWith(target, loop);
    if (loop != row && loop != column)
      (movesTarget ? result.batch : result.depth).push_back(loop);
    else if (!movesTarget)
      return std::nullopt;
  }
  if (update->guard.asInteger() != 1) {
    if (!isScalar || matcher.movesWith(update->guard, column))
      return std::nullopt;
    result.guard = update->guard;
  }
  result.update = matcher.split(update->value);
  const auto fits = [&](const std::vector<Contraction::Operand> &operands, unsigned loop) {
    return operands.size() <= mostOperands &&
           llvm::any_of(operands, [&](const Contraction::Operand &each) {
             return matcher.movesWith(each.value, loop);
           });
  };
  if (!result.update || !reads(result.update, result.target.name) || result.depth.empty() ||
      !fits(result.left, row) || !fits(result.right, column))
    return std::nullopt;

  const isl::set instances = instancesAt(model, id, site.depth).coalesce();
  const bool isBox = result.depth.size() == 1 || llvm::all_of(result.depth, [&](unsigned loop) {
                       return isBoxAlong(instances, loop, site.depth);
                     });
  // If one row passes the guard, the right operands of all columns are evaluated.
  const bool evaluatesMore = result.guard && !isBoxAlong(instances, column, site.depth);
  return instances.n_basic_set() == 1 && !instances.involves_locals() && isBox && !evaluatesMore
             ? std::optional(result)
             : std::nullopt;
}

Edges violationsOf(const Model &model, const Contraction &contraction, const Edges &edges) {
  const Statement &statement = model.statements[contraction.statement];
  const auto written =
      llvm::find_if(statement.accesses, [](const Access &access) { return access.isWrite; });
  const auto isTarget = [&](AccessId id) {
    const Access &access = accessAt(model, id);
    return access.array == written->array && access.isAffine &&
           access.strides == written->strides &&
           (access.elements.is_subset(written->elements) ||
            written->elements.is_subset(access.elements));
  };
  std::vector<unsigned> places = contraction.batch;
  places.insert(places.end(), {contraction.row, contraction.column});
  Edges violations;
  for (Dependence edge : edgesAmong(edges, {contraction.statement})) {
    if (isTarget(edge.source) && isTarget(edge.sink)) {
      isl::map onOneTarget = edge.pairs;
      for (const unsigned loop : places) {
        const isl::aff counter = poly::coordinate(statement.domain.space(), loop);
        onOneTarget = poly::ordered(onOneTarget, counter, poly::Order::Equal, counter);
      }
      edge.pairs = edge.pairs.subtract(onOneTarget);
    }
    if (!edge.pairs.is_empty())
      violations.push_back(edge);
  }
  return violations;
}

} // namespace parcc
