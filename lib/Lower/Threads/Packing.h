// Copies the operands of a strip side by side, as the plan asks.
#pragma once
#include "Team.h"

namespace parcc::lowering {

class Packing {
public:
  Packing(Team &team, const Phase &phase, const std::vector<Window> &strips);

  /// Sets what `fits` and `copies` need.
  Block sizes;
  Expr fits = boolean(true);
  Block copies;

  /// The statement's body, reading from the copies.
  Block apply(StatementId statement, const Block &body) const;

private:
  const Phase &phase;
  std::vector<Expr> elements; ///< for each operand

  void pack(Team &team, const PackedOperand &operand, const std::vector<Window> &strips);
};

} // namespace parcc::lowering
