#pragma once
#include "parcc/IR/Stmt.h"

namespace parcc::ir {

/// What is known of the memory that a pointer input points to.
enum class Provenance : std::uint8_t {
  Unknown,
  Parameter, ///< a parameter of the function, never reassigned, as `this` and references are
  Restrict,  ///< such a parameter, declared `restrict`
  Object,    ///< a named object or a fresh allocation, distinct from every other
  Unaliased, ///< a local scalar whose address the program never lets out
};

/// The source shows a pointer to lie so many bytes from another, which has this name.
struct Origin {
  std::string name;
  std::int64_t bytes = 0;
};

/// A value that the launch site passes. The region never assigns it.
struct Input {
  Var var;
  Provenance provenance = Provenance::Unknown;
  std::int64_t readableBytes = 0; ///< how much may be loaded from it, whatever the region does
  bool deadAfter = false;         ///< `Unaliased` only: nothing reads what the region leaves there
  std::optional<Origin> origin = {}; ///< a hint, which only a run-time check can confirm
};

/// A scalar in memory at a fixed address, which the region keeps in `var`: loaded before the body,
/// and stored after it if the body assigns it. Right only if no other access overlaps a promoted
/// scalar that either of them writes; Analysis makes that a run-time check.
struct PromotedScalar {
  Var var;
  Expr address; ///< free of loads; reads inputs, and the first values of earlier promoted scalars
  Expr guard;   ///< likewise. It implies that the load is safe; if false, the original loop runs
  AccessRef access;
  /// If set, it too receives the loaded value, but is never assigned. Anything may read it.
  Var first = {};
};

/// All accesses through `base` stay within its first `bytes` bytes: a named array, a container.
struct Extent {
  Expr base;  ///< after normalization, a variable or the load of a row pointer
  Expr bytes; ///< `I64`. Evaluating it is safe wherever evaluating `base` is
};

/// An `Exit` to `label` ends the region, and sets `hasEnded` just before. It stands in at most one
/// loop, which is then run one iteration after another.
struct EarlyExit {
  Label label;
  Var hasEnded;
  /// The counters of the loops that only such an `Exit` ends. Nothing reads them, and their bounds
  /// stand for any number of iterations.
  std::vector<Var> endless = {};
};

/// Consecutive statements of one function that parcc may replace, with calls inlined.
struct Region {
  std::string id;   ///< of the nest: the place of its first loop
  std::string name; ///< unique in the file, and a valid C name, as in `parcc_heat_12`
  Place place;
  std::vector<Input> inputs;
  std::vector<PromotedScalar> promotedScalars; ///< none before normalization
  std::vector<Extent> extents;
  Block body;
  bool strictAliasing = true; ///< accesses of unrelated types cannot overlap
  /// Runs on the host after every other check, and stores nothing. If a `Require` in it fails, the
  /// original loop runs. The body may take the size of an `Allocate` from a variable that it sets.
  Block inspection = {};
  std::optional<EarlyExit> earlyExit = {};
  /// It runs some iterations of a loop ahead of the loop's own text, which it does not replace.
  bool isPrelude = false;
  /// The inputs that come straight from the allocator, each with a further input for its size.
  /// Unlike the `extents`, they need not be readable: the allocation may have failed or ended.
  std::vector<Extent> allocations = {};
};

} // namespace parcc::ir
