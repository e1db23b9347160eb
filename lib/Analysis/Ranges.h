#pragma once
#include "parcc/IR/Region.h"
#include "parcc/IR/Saturating.h"
#include "parcc/IR/Walk.h"

namespace parcc {

/// Inclusive `I64` bounds in inputs and promoted scalars; null where there is none. After an
/// overflow they evaluate to `INT64_MIN` and `INT64_MAX`.
struct Range {
  ir::Expr low, high;
  unsigned bits = 64; ///< their magnitudes are at most 2^bits
  explicit operator bool() const { return low && high; }
};

/// The values that lie in either, and those between them.
Range hull(const Range &a, const Range &b);
/// The values that lie in both.
Range meet(const Range &a, const Range &b);

/// Interval arithmetic over a whole region, for the values that isl cannot describe.
class Ranges {
public:
  explicit Ranges(const ir::Region &region);

  /// Whether `expr` has one value throughout the region, known before it starts.
  bool isInvariant(const ir::Expr &expr) const;
  Range of(const ir::Expr &expr);

  /// What is known of some expressions at one point of the region.
  using Facts = std::unordered_map<ir::Expr, Range>;
  Range of(const ir::Expr &expr, const Facts &facts);
  /// The facts where the condition holds too.
  Facts given(const ir::Expr &condition, Facts facts);

private:
  struct Definition {
    ir::Stmt stmt;
    std::vector<ir::For> loops; ///< around it
    bool inEndlessLoop;
  };
  void collect(const ir::Block &block, std::vector<ir::For> &loops, bool inEndlessLoop);
  Range withoutOwnFact(const ir::Expr &expr);
  Range ofOperation(const ir::Expr &expr);
  Range ofVariable(const ir::Var &var);
  Range ofCounter(const ir::For &loop);
  Range growthBy(const Definition &definition, const Range &step);

  std::unordered_map<ir::Var, std::vector<Definition>> definitions;
  std::unordered_map<ir::Var, Range> known;
  ir::VarSet readAtEntry;
  const Facts *here = nullptr; ///< of the call in progress
};

} // namespace parcc
