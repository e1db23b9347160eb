// What lets the iterations of a loop run side by side, with the body as it is written.
#pragma once
#include "parcc/Support/Refusal.h"
#include <compare>
#include <map>

namespace parcc::effects {

/// A loop in one instantiation, in every file that has it.
struct LoopKey {
  std::string function; ///< its symbol
  unsigned ordinal;     ///< among the loops of that function

  auto operator<=>(const LoopKey &) const = default;
};

/// What the iterations do with a local variable that is declared outside the body.
enum class Role : std::uint8_t {
  Shared,        ///< it stays where it is
  Constant,      ///< a scalar that only its name reaches, and that the loop only reads
  Private,       ///< each chunk may work on a copy, and the last one's is the variable's value
  PartlyPrivate, ///< the same, but an iteration may leave it unset, so no copy has its last value
  Flag,          ///< it is never read, and only ever set to one constant
  Sum,
  Product,
  BitAnd,
  BitOr,
  BitXor,
  Minimum,
  Maximum,
};

/// A condition in the user's language, to be tested before the loop. It spells a global variable as
/// its symbol between two `@`.
struct Check {
  std::string condition;
  std::string meaning; ///< as in "'verbose' is 0"
};

/// What a check calls the counter's values in the first and the last iteration.
inline constexpr const char *firstCounterName = "parcc_from", *lastCounterName = "parcc_to";

struct Forall {
  /// By the variables' numbers in their function. One that is absent is shared.
  std::map<unsigned, Role> roles;
  std::vector<Check> checks;
  /// The symbols of the functions of the loop's own file that an iteration may run.
  std::vector<std::string> callees;
  /// The proof holds only for calls that come from `main`, which must be checked.
  bool needsMain = false;
  bool prints = false, usesStreams = false, mayEnd = false, mayThrow = false;
  double cycles = 0;    ///< an estimate, for one iteration
  bool isGuess = false; ///< the estimate holds loops with unknown trips, or recursion
};

/// The verdicts on the loops of one file.
struct Findings {
  std::map<LoopKey, Refusable<Forall>> loops;
  /// A parallel loop, perhaps in another file, calls a function of this one that prints or ends the
  /// program. The file must then be built with <parcc/ordered.h>, or none of the findings hold.
  bool isOrdered = false;
};

/// The same text for findings that lead to the same code.
std::string digest(const Findings &findings);

} // namespace parcc::effects
