#include "Domain.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {

Domain::Domain(Lowering &lowering, const Phase &phase, const Contraction &contraction,
               const std::vector<Window> &windows)
    : context(contextOf(lowering, phase, windows)), fixed(contraction.batch), lowering(lowering),
      contraction(contraction), statement(lowering.model.statements[contraction.statement]),
      depth(phase.depth) {
  std::vector<isl::id> ids;
  for (const LoopIndex loop : statement.loops)
    ids.push_back(lowering.model.loops[loop].id);
  const isl::set within =
      instancesWithin(lowering, phase, contraction.statement, limitsOf(phase, windows));
  instances =
      within.bind(isl::multi_id(within.space(), poly::tuple(context.ctx(), "S", ids).list()))
          .coalesce();
}

isl::set Domain::onto(const std::vector<unsigned> &loops) const {
  isl::set projection = instances;
  for (unsigned loop = depth; loop < statement.loops.size(); ++loop)
    if (!llvm::is_contained(loops, loop) && !llvm::is_contained(fixed, loop))
      projection = projection.project_out_param(idOf(loop));
  return projection;
}

std::pair<Expr, Expr> Domain::boundsOf(unsigned loop, const isl::set &values) const {
  const poly::Bounds bounds = poly::boundsOf(
      values.intersect(context).unbind_params(poly::tuple(context.ctx(), "L", {idOf(loop)})));
  return {lowering.symbols.toExpr(bounds.first), lowering.symbols.toExpr(bounds.last)};
}

Range Domain::rangeOf(unsigned loop, Block &block) const {
  const auto [first, last] = boundsOf(loop, onto({loop}));
  const Expr from = let(block, dimensionOf(loop)->name + "_from", first);
  return {from, let(block, dimensionOf(loop)->name + "_count", last - from + i64(1))};
}

Expr Domain::pairExists(unsigned one, unsigned other) const {
  return lowering.symbols.toExpr(onto({one, other}),
                                 onto({one}).intersect(onto({other})).intersect(context));
}

isl::set Domain::slant() const {
  const unsigned along = contraction.depth.front();
  return onto({contraction.row, contraction.column, along})
      .gist(
          onto({contraction.row, contraction.column}).intersect(onto({along})).intersect(context));
}

bool Domain::isContiguousAlong(unsigned loop, unsigned otherSide) const {
  return llvm::any_of(statement.accesses, [&](const Access &access) {
    return !access.isWrite && access.strides[loop] == sizeOf(access.type) &&
           access.strides[otherSide] == 0;
  });
}

} // namespace parcc::lowering
