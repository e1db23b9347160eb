#pragma once
#include "Algebra.h"

namespace parcc::normal {

/// With new labels, and with other variables both read and assigned.
Block rename(const Block &block, const Substitution &names);

/// Makes copies of loop bodies that can stand beside one another in a region.
class Copier {
public:
  explicit Copier(const Region &region);

  /// With `counter` for the loop's own, and new labels, inner counters and temporaries.
  Block bodyOf(const For &loop, const Expr &counter);
  Block copyOf(const Block &body, Substitution names = {});

private:
  Counts readCounts;
};

} // namespace parcc::normal
