// Recognizes the step of a linear congruential generator, however it is spelled.
//
//   x = (a * x + c) & mask;           t = a * (x % q) - r * (x / q);
//   x = fmod(a * x, m);               x = t < 0 ? t + m : t;            (Schrage, 1979)
//
// The state after any number of such steps has a closed form, which `parcc_jump` computes.
#pragma once
#include "parcc/IR/Expr.h"

namespace parcc::ir {

/// The step gives the number from `least` on that is congruent to `factor * state + term`.
struct Congruence {
  /// `U64`s, made of constants, `naturalOf` parameters, and calls of `parcc_multiply_add`.
  Expr factor, term;
  std::uint64_t modulus; ///< 0 stands for 2 to the 64th
  std::uint64_t least;
  /// It holds only if each of these variables starts as a whole number from 0 to its bound.
  std::vector<std::pair<Var, std::uint64_t>> bounds;
};

/// A variable as a `U64`. A signed one is read as unsigned.
Expr naturalOf(const Var &var);

/// `next` is the value of `state` after the step. The other variables that it reads are parameters,
/// which the caller must show not to change. Floating-point operations are taken as written.
std::optional<Congruence> findCongruence(const Var &state, const Expr &next);

} // namespace parcc::ir
