// Statements that are shaped like the update in a matrix product.
#pragma once
#include "parcc/Transform/Schedule.h"

namespace parcc {

/// `target = update(target, left…, right…)`, where the target stays the same along the depth, each
/// left operand along the columns, and each right operand along the rows. The update need not be
/// associative: every target sees the depth in the order of the source.
struct Contraction {
  struct Operand {
    ir::Var name; ///< stands for it in the update
    ir::Expr value;
  };

  StatementId statement;
  /// Positions among the statement's loops. Several depth loops form a box.
  unsigned row, column;
  std::vector<unsigned> depth = {}, batch = {};
  Operand target = {};
  std::vector<Operand> left = {}, right = {};
  /// Of the target's type throughout. Its other leaves are the same for all instances.
  ir::Expr update = {};
  ir::Expr guard = {}; ///< if set, of a scalar target: the same along the columns
};

/// Where a statement is to be matched.
struct ContractionSite {
  const std::vector<StatementId> &statements; ///< all that run along with it
  unsigned depth;                             ///< of the loops that are fixed
  /// If not 0: each iteration of so many loops has its own copy of a scalar target.
  unsigned privateDepth;
};

std::optional<Contraction> matchContraction(const Model &model, const ContractionSite &site,
                                            StatementId statement, unsigned row, unsigned column);

/// The pairs within the statement that are not just one target's updates.
Edges violationsOf(const Model &model, const Contraction &contraction, const Edges &edges);

} // namespace parcc
