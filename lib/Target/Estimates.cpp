#include "Problem.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
using namespace ir;
namespace {

double cyclesOfCall(const std::string &name, const OperationCosts &costs) {
  if (name.starts_with("sqrt"))
    return costs.squareRoot;
  return name.starts_with("f") && !name.starts_with("fmod") ? costs.inlineMath : costs.libraryMath;
}

double cyclesOf(const Expr &expr, const OperationCosts &costs) {
  if (expr.is(Op::Load))
    return costs.load + (hasLoad(expr[0]) ? costs.indirection : 0);
  double cycles = 0;
  if (expr.is(Op::Call))
    cycles = cyclesOfCall(expr.name(), costs);
  else if (expr.is(Op::Div) || expr.is(Op::Rem))
    cycles = isFloat(expr.type())  ? costs.floatDivision
             : expr[1].asInteger() ? costs.divisionByConstant
                                   : costs.integerDivision;
  else if (!expr.operands().empty() && !expr.is(Op::Cast))
    cycles = costs.arithmetic;
  for (const Expr &operand : expr.operands())
    cycles += cyclesOf(operand, costs);
  return cycles;
}

double cyclesOf(const Block &block, double unknownTrips, const OperationCosts &costs) {
  double cycles = 0;
  for (const Stmt &stmt : block) {
    if (const auto *store = stmt.as<Store>()) {
      cycles += costs.store + cyclesOf(store->value, costs);
      continue;
    }
    double trips = stmt.is<For>() || stmt.is<ir::Loop>() ? unknownTrips : 1;
    if (const auto *loop = stmt.as<For>(); loop && loop->begin.asInteger() && loop->end.asInteger())
      trips = std::max(1.0, (static_cast<double>(*loop->end.asInteger()) -
                             static_cast<double>(*loop->begin.asInteger())) /
                                static_cast<double>(loop->step));
    for (const Expr &expr : exprsOf(stmt))
      cycles += cyclesOf(expr, costs);
    for (const Block *inner : blocksOf(stmt))
      cycles += trips * cyclesOf(*inner, unknownTrips, costs);
  }
  return cycles;
}

std::optional<double> tripsSeen(const Settings &settings, const Model &model,
                                const AffineLoop &loop) {
  if (!settings.workload)
    return std::nullopt;
  const auto nest = settings.workload->nests.find(Workload::keyOf(model.region.id));
  if (nest == settings.workload->nests.end())
    return std::nullopt;
  const auto seen = nest->second.trips.find(Workload::keyOf(loop.source.place.str()));
  return seen == nest->second.trips.end() ? std::nullopt
                                          : std::optional(std::max(double(seen->second), 2.0));
}

} // namespace

double cyclesOf(const Statement &statement, const Machine &machine) {
  return std::max(cyclesOf(statement.body, machine.sizes.tripsOfDataLoop, machine.operations),
                  machine.operations.leastStatement);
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

std::vector<StatementCost> statementCostsOf(const Dependences &dependences,
                                            const Machine &machine) {
  const Model &model = dependences.model;
  std::vector<StatementCost> costs;
  for (const auto &[id, statement] : llvm::enumerate(model.statements)) {
    const double fixed = std::max(cyclesOf(statement.body, 0, machine.operations),
                                  machine.operations.leastStatement);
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
    costs.push_back(
        {isVector ? fixed * static_cast<double>(widest) / machine.core.vectorBytes : fixed,
         std::max(cyclesOf(statement, machine) - fixed, 0.0) / machine.sizes.tripsOfDataLoop});
  }
  return costs;
}

Sizes::Sizes(const Model &model, const Settings &settings) {
  const TypicalSizes &typical = settings.machine.sizes;
  for (const AffineLoop &loop : model.loops) {
    std::size_t deepest = 1;
    for (const StatementId id :
         loop.statements.empty()
             ? loop.statements
             : model.loops[model.statements[loop.statements.front()].loops.front()].statements)
      deepest = std::max(deepest, model.statements[id].loops.size());
    const double guess =
        tripsSeen(settings, model, loop)
            .value_or(typical.tripsByDepth[std::min(deepest, std::size(typical.tripsByDepth)) - 1]);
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
    trips.push_back((most && *most < INT32_MAX / 2 ? static_cast<double>(*most + 1) : guess) /
                    (isTriangular ? 2 : 1));
    if (mayExitEarly(model, loop.statements))
      trips.back() = std::min(trips.back(), double(typical.tripsUntilEarlyExit));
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
