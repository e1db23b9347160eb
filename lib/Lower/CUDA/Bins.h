#pragma once
#include "Session.h"

namespace parcc::lowering {

/// An array to which the threads of a one-dimensional grid add atomically, such as a histogram. If
/// it fits, each block adds to a copy in shared memory, and adds that to the array at its end.
class Bins {
public:
  /// Whether the order of the additions may be left to chance.
  static bool suit(const Model &model, const Relaxation &relaxation, FloatMode mode);

  /// Takes the shared memory that it needs from `freeBytes`.
  Bins(Lowering &lowering, const Copied &array, std::int64_t threads, std::int64_t &freeBytes);

  /// The body with its updates of the array made atomic.
  Block redirect(const Block &body) const;
  /// What every thread runs before its first update, and after its last.
  Block open() const;
  Block close() const;

private:
  const Model &model;
  Copied array;
  std::int64_t threads, capacity;
  Expr count, fits;
  Var shared;

  Stmt forEachBin(llvm::function_ref<Block(const Var &)> code) const;
};

} // namespace parcc::lowering
