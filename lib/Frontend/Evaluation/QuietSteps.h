#pragma once
#include "../TimeLoop.h"
#include "Part.h"

namespace parcc::frontend {

/// The iterations of a time loop, from the present one on, that skip all of its rare tests.
class QuietSteps : Part {
public:
  QuietSteps(Evaluator &whole, const TimeLoop &form) : Part(whole), form(form) {}
  void run();

private:
  /// An integer of the source, and its `I64` value in the first of those iterations.
  struct Operand {
    const clang::Expr *expr;
    ir::Expr first;
    bool moves;
  };
  using Operands = std::vector<Operand>;

  const TimeLoop &form;

  ir::Expr valueOf(const clang::Expr *expr);
  ir::Expr watch(const clang::Expr *expr, Operands &operands, std::optional<int> lead = {});
  void require(const Operands &operands, const ir::Expr &step);
  void iteration(const std::vector<Operands> &ofTests, const ir::Expr &step);
};

} // namespace parcc::frontend
