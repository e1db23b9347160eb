#pragma once
#include "parcc/IR/Region.h"
#include "parcc/IR/Saturating.h"
#include "parcc/IR/Walk.h"

namespace parcc {

/// Inclusive `I64` bounds in inputs and cells; null where there is none. After an overflow they
/// evaluate to `INT64_MIN` and `INT64_MAX`.
struct Range {
  ir::Expr low, high;
  unsigned bits = 64; ///< their magnitudes are at most 2^bits
  explicit operator bool() const { return low && high; }
};

/// Interval arithmetic over a whole region, for the values that isl cannot describe.
class Ranges {
public:
  explicit Ranges(const ir::Region &region);

  /// Whether `expr` has one value throughout the region, known before it starts.
  bool isInvariant(const ir::Expr &expr) const;
  Range of(const ir::Expr &expr);

private:
  struct Definition {
    ir::Stmt stmt;
    std::vector<ir::For> loops; ///< around it
    bool inEndlessLoop;
  };
  void collect(const ir::Block &block, std::vector<ir::For> &loops, bool inEndlessLoop);
  Range ofOperation(const ir::Expr &expr);
  Range ofVariable(const ir::Var &var);
  Range ofCounter(const ir::For &loop);
  Range growthBy(const Definition &definition, const Range &step);

  std::unordered_map<ir::Var, std::vector<Definition>> definitions;
  std::unordered_map<ir::Var, Range> known;
  ir::VarSet readAtEntry;
};

} // namespace parcc
