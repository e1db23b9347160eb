#pragma once
#include "Loops.h"

namespace parcc::lowering {

/// Which instances of a contraction exist, as conditions on its loops' dimensions.
class Domain {
public:
  Domain(Lowering &lowering, const Phase &phase, const Contraction &contraction,
         const std::vector<Window> &windows);

  const Var &dimensionOf(unsigned loop) const {
    return lowering.model.loops[statement.loops[loop]].dimension;
  }
  const isl::id &idOf(unsigned loop) const {
    return lowering.model.loops[statement.loops[loop]].id;
  }

  /// In parameters: the values of some loops, and the `fixed` ones, for which the others have any.
  isl::set onto(const std::vector<unsigned> &loops) const;
  Expr isInhabited() const { return lowering.symbols.toExpr(onto({}), context); }
  std::pair<Expr, Expr> boundsOf(unsigned loop, const isl::set &values) const;
  /// Appends its computation to the block.
  Range rangeOf(unsigned loop, Block &block) const;
  /// Whether a pair of values, each within the range of its loop, has instances. Convex.
  Expr pairExists(unsigned one, unsigned other) const;
  /// What else a target that exists, and a step within range, must satisfy to be an instance.
  isl::set slant() const;
  /// Whether neighbours in memory of one side's operands are neighbours along the loop.
  bool isContiguousAlong(unsigned loop, unsigned otherSide) const;

  isl::set context;
  std::vector<unsigned> fixed; ///< the loops of the batch that are around the code

private:
  Lowering &lowering;
  const Contraction &contraction;
  const Statement &statement;
  unsigned depth;
  isl::set instances; ///< with every loop as a parameter
};

} // namespace parcc::lowering
