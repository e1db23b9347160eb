#include "Target.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
using namespace ir;
namespace {

constexpr double vectorBytes = 32;

double cyclesOf(const Expr &expr) {
  if (expr.is(Op::Load))
    return 0.5 + (hasLoad(expr[0]) ? 1 : 0);
  double cycles = 0;
  if (expr.is(Op::Call))
    cycles = expr.name().starts_with("sqrt")                                    ? 5
             : expr.name().starts_with("f") && !expr.name().starts_with("fmod") ? 1
                                                                                : 25;
  else if (expr.is(Op::Div) || expr.is(Op::Rem))
    cycles = isFloat(expr.type()) ? 4 : expr[1].asInteger() ? 2 : 8;
  else if (!expr.operands().empty() && !expr.is(Op::Cast))
    cycles = 0.4;
  for (const Expr &operand : expr.operands())
    cycles += cyclesOf(operand);
  return cycles;
}

double cyclesOf(const Block &block, double unknownTrips) {
  double cycles = 0;
  for (const Stmt &stmt : block) {
    if (const auto *store = stmt.as<Store>()) {
      cycles += 0.5 + cyclesOf(store->value);
      continue;
    }
    double trips = stmt.is<For>() || stmt.is<ir::Loop>() ? unknownTrips : 1;
    if (const auto *loop = stmt.as<For>(); loop && loop->begin.asInteger() && loop->end.asInteger())
      trips = std::max(1.0, (static_cast<double>(*loop->end.asInteger()) -
                             static_cast<double>(*loop->begin.asInteger())) /
                                static_cast<double>(loop->step));
    for (const Expr &expr : exprsOf(stmt))
      cycles += cyclesOf(expr);
    for (const Block *inner : blocksOf(stmt))
      cycles += trips * cyclesOf(*inner, unknownTrips);
  }
  return cycles;
}

} // namespace

double cyclesOf(const Statement &statement) {
  return std::max(cyclesOf(statement.body, tripsOfUnknownLoop), 0.5);
}

bool isSingleInstruction(const Expr &call) {
  return call.name().starts_with("fabs") || call.name().starts_with("sqrt");
}

bool hasLoop(const Block &block) {
  bool found = false;
  forEachStmt(block,
              [&](const Stmt &stmt) { found = found || stmt.is<For>() || stmt.is<ir::Loop>(); });
  return found;
}

bool canVectorize(const Statement &statement) {
  bool can = !hasLoop(statement.body);
  forEachExpr(statement.body, [&](const Expr &expr) {
    const bool divides =
        (expr.is(Op::Div) || expr.is(Op::Rem)) && isInteger(expr.type()) && !expr[1].asInteger();
    can = can && !(expr.is(Op::Call) && !isSingleInstruction(expr)) && !divides;
  });
  return can;
}

std::vector<StatementCost> statementCostsOf(const Dependences &dependences) {
  const Model &model = dependences.model;
  std::vector<StatementCost> costs;
  for (const auto &[id, statement] : llvm::enumerate(model.statements)) {
    const double fixed = std::max(cyclesOf(statement.body, 0), 0.5);
    const bool isCarried = llvm::any_of(dependences.all, [&](const Dependence &each) {
      const bool isExact = each.fold && !isFloat(accessAt(model, each.sink).type) &&
                           model.arrays[each.array].kind == Array::Kind::Scalar;
      return each.sink.statement == id && each.isCarried &&
             each.level + 1 == statement.loops.size() && each.kind == DependenceKind::True &&
             !isExact;
    });
    bool isVector = !statement.loops.empty() && !isCarried && canVectorize(statement);
    std::int64_t widest = 1;
    for (const Access &access : statement.accesses) {
      isVector =
          isVector && std::abs(access.strides.back().value_or(INT64_MAX)) <= sizeOf(access.type);
      widest = std::max(widest, sizeOf(access.type));
    }
    forEachExpr(statement.body, [&](const Expr &expr) {
      widest = std::max(widest, isFloat(expr.type()) ? sizeOf(expr.type()) : 1);
    });
    costs.push_back({isVector ? fixed * static_cast<double>(widest) / vectorBytes : fixed,
                     std::max(cyclesOf(statement) - fixed, 0.0) / tripsOfUnknownLoop});
  }
  return costs;
}

Sizes::Sizes(const Model &model) {
  for (const AffineLoop &loop : model.loops) {
    std::size_t deepest = 1;
    for (const StatementId id :
         loop.statements.empty()
             ? loop.statements
             : model.loops[model.statements[loop.statements.front()].loops.front()].statements)
      deepest = std::max(deepest, model.statements[id].loops.size());
    const double typical = deepest == 1 ? 1e6 : deepest == 2 ? 3000 : deepest == 3 ? 1000 : 200;
    const poly::Bounds bounds = boundsOf(loop);
    const isl::set reach =
        poly::valuesOf(bounds.last.sub(bounds.first), poly::universe(loop.id.ctx()))
            .project_out_all_params();
    const std::optional<std::int64_t> most = poly::integerOf(reach.dim_max_val(0));
    const bool isTriangular =
        !loop.statements.empty() &&
        llvm::any_of(
            llvm::ArrayRef(model.statements[loop.statements.front()].loops).take_front(loop.depth),
            [&](LoopIndex outer) {
              const isl::pw_aff count = bounds.last.sub(bounds.first);
              return poly::slopeOf(count.gist(count.domain()), model.loops[outer].id).value_or(0) !=
                     0;
            });
    trips.push_back((most && *most < INT32_MAX / 2 ? static_cast<double>(*most + 1) : typical) /
                    (isTriangular ? 2 : 1));
    if (mayExitEarly(model, loop.statements))
      trips.back() = std::min<double>(trips.back(), tripsUntilEarlyExit);
  }
}

double Sizes::instancesOf(const Statement &statement, unsigned depth) const {
  double count = 1;
  for (const LoopIndex loop : llvm::drop_begin(statement.loops, depth))
    count *= trips[loop];
  return count;
}

double Sizes::extentOf(const Model &model, const Hyperplane &hyperplane, unsigned depth) const {
  double widest = 1;
  for (const auto &[id, value] : hyperplane.values) {
    const std::vector<LoopIndex> &loops = model.statements[id].loops;
    double extent = 1;
    for (unsigned dimension = depth; dimension < loops.size(); ++dimension)
      extent += static_cast<double>(std::abs(poly::coefficient(value, dimension))) *
                (trips[loops[dimension]] - 1);
    widest = std::max(widest, extent);
  }
  return widest;
}

std::optional<std::int64_t> strideAlong(const Access &access,
                                        const NullSpace::Direction &direction) {
  std::int64_t bytes = 0;
  for (const auto &[stride, steps] : llvm::zip(access.strides, direction)) {
    if (steps != 0 && !stride)
      return std::nullopt;
    bytes += steps * stride.value_or(0);
  }
  return std::abs(bytes);
}

} // namespace parcc
