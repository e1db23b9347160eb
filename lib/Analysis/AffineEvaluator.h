#pragma once
#include "Polynomial.h"
#include "Ranges.h"
#include "parcc/Analysis/Model.h"

namespace parcc {

struct Atom {
  enum class Kind : std::uint8_t {
    Invariant, ///< fixed before the region starts
    Counter,
    Affine,  ///< a quotient, remainder, minimum or choice of affine values
    Bounded, ///< depends on data, but stays within invariant bounds
    Unknown,
  };
  Kind kind;
  ir::Expr expr; ///< `I64`, in the terms of the region
  /// In parameters, loop dimensions among them. A `Bounded` atom is a parameter of its own.
  std::optional<isl::pw_aff> value = {};
  std::optional<isl::id> own = {};
  std::optional<isl::set> bounds = {};
  /// Of half a polynomial that is always even, such as `i * (i + 1) / 2`.
  std::optional<Polynomial> twice = {};
};

/// The parameter values for which a condition may hold, and may fail. They overlap if it depends
/// on data.
struct Outcomes {
  isl::set mayHold, mayFail;
  bool isExact;
};

/// Turns the region's integer expressions into polynomials and isl's terms. Loop dimensions are
/// parameters here, and `where` is the set of parameter values for which an expression is
/// evaluated.
class AffineEvaluator {
public:
  AffineEvaluator(isl::ctx ctx, Model &model) : ctx(ctx), model(model), ranges(model.region) {}

  /// Congruent to an `I64` modulo 2^64, which is all that an address needs. May assume no wrapping.
  Polynomial offset(const ir::Expr &expr, const isl::set &where);
  /// The value of a loop bound, if it is affine. May assume no wrapping.
  std::optional<isl::pw_aff> bound(const ir::Expr &expr, const isl::set &where);
  /// Assumes nothing.
  Outcomes outcomes(const ir::Expr &condition, const isl::set &where);
  /// Makes `condition` a run-time check, if it can.
  bool require(const ir::Expr &condition, const isl::set &where, const std::string &what);
  /// Makes it a run-time check that the parameters are outside `violations`.
  void exclude(const isl::set &violations, const std::string &what);

  /// Whether a bound or a test may have this factor or divisor. isl multiplies them with one
  /// another and with the parameters, and generated code does so in 64 bits.
  bool admitsFactor(std::int64_t factor);
  /// Makes it a run-time check that the parameters are small enough for the admitted factors.
  void limitParameters();

  /// Until `leave`, `counter` has `value`, which involves the parameter `dimension`.
  void enter(const ir::Var &counter, const isl::id &dimension, const isl::pw_aff &value);
  void leave(const ir::Var &counter) { counters.erase(counter); }
  /// The values of the region's parameters for which `set` has a point.
  isl::set parametersOf(const isl::set &set) const { return poly::projectOut(set, variantIds); }
  /// `set` within the limits of the parameters' types.
  isl::set withinLimits(const isl::set &set) const;

  const Atom &atom(AtomId id) const { return atoms[id]; }
  bool isVariant(AtomId id) const { return atoms[id].kind != Atom::Kind::Invariant; }
  bool has(const Polynomial &polynomial, llvm::function_ref<bool(const Atom &)> test) const;
  bool isVariant(const Polynomial &polynomial) const;
  /// No term multiplies a variant atom by another atom, and none is `Unknown`.
  bool isAffine(const Polynomial &polynomial) const;
  /// What each variant atom is multiplied by.
  std::map<AtomId, Polynomial> stridesIn(const Polynomial &polynomial) const;
  /// Of an affine polynomial; defined only where its `Bounded` atoms are within their bounds.
  isl::pw_aff toAffine(const Polynomial &polynomial);
  ir::Expr toExpr(const Polynomial &polynomial) const;
  Ranges &intervals() { return ranges; }

private:
  Polynomial congruent(const ir::Expr &expr);
  Polynomial exact(const ir::Expr &expr);
  std::optional<Polynomial> ringOperation(const ir::Expr &expr, bool exactly);
  Polynomial asFactor(const Polynomial &polynomial);
  std::optional<Polynomial> halvedIn(const ir::Expr &expr);
  std::optional<isl::pw_aff> piecewise(const ir::Expr &expr);
  std::optional<isl::pw_aff> exactAffine(const ir::Expr &expr);
  ir::Expr factored(const Polynomial &polynomial) const;
  bool fits(const Polynomial &polynomial, ir::Type type);
  Polynomial opaque(const ir::Expr &expr);
  Polynomial add(Atom atom);
  isl::pw_aff parameterFor(const ir::Expr &value, ir::Type type);
  Outcomes outcomesOf(const ir::Expr &condition);
  ir::Expr sufficientFor(const ir::Expr &condition);

  isl::ctx ctx;
  Model &model;
  Ranges ranges;
  std::vector<Atom> atoms;
  std::unordered_map<ir::Expr, AtomId> invariants;
  std::unordered_map<ir::Var, AtomId> counters;
  std::vector<isl::id> variantIds;
  std::vector<std::pair<isl::id, isl::set>> limits;
  std::optional<isl::set> here; ///< the `where` of the call in progress
  bool mayAssume = false;
  std::int64_t commonMultiple = 1; ///< of the admitted factors
};

} // namespace parcc
