// What lets the iterations of a loop run side by side, with the body as it is written.
#pragma once
#include "parcc/Support/Refusal.h"
#include <compare>
#include <map>
#include <optional>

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
  PartlyCarried, ///< the slice tells which iterations use an earlier one's value, and so its chunk
  Recurrent,     ///< the slice finds its value at the start of each chunk
  Flag,          ///< it is never read, and only ever set to one constant
  Generator,     ///< each iteration applies one `Congruence` to it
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

/// The arguments of `parcc_jump`. The texts may name variables that the loop does not change.
struct Congruence {
  std::string factor, term;
  std::uint64_t modulus, least;
};

/// An array that all iterations use, and of which each thread gets its own. Its texts are as those
/// of a `Check`, and of type `long`.
struct WorkArray {
  enum class Use : std::uint8_t {
    Inspected,   ///< the inspector must show that it is written before it is read
    Scratch,     ///< that is proved, and nothing reads it after the loop
    IntegerSums, ///< it is only added to
    FloatSums,
    State,   ///< the slice finds its values at the start of each chunk
    Cursors, ///< state whose elements count the places that the loop fills
  };
  Use use = Use::Inspected;
  std::string name; ///< for the report; the frontend fills it in
  /// The variable that is the array, or leads to it. Without one it is a member of `*this`.
  std::optional<unsigned> variable;
  /// If set, the array is behind the pointer at this offset in the variable, or in what the
  /// variable points to if `isThroughValue`.
  std::optional<std::int64_t> offset;
  bool isThroughValue = false;
  bool isVector = false;
  std::int64_t bytesRead = 0;               ///< of what holds the pointer
  std::int64_t elementBytes = 0;            ///< of sums and cursors
  std::string start, low = "0", high = "0"; ///< the last two in bytes from the first

  bool isSums() const { return use == Use::IntegerSums || use == Use::FloatSums; }
  bool isState() const { return use == Use::State || use == Use::Cursors; }
};

/// A part of the loop, as the body of a function in C.
struct SliceCode {
  std::string body;
  std::vector<std::string> inputs; ///< as the texts of a `Check`
};

/// The part of every iteration that runs ahead of the loop, as in <parcc/slices.h>. The recurrent
/// variables are one more work array to it, after the others.
struct LeadingSlice {
  SliceCode code;
  /// The arrays whose accesses it notes, so that the runtime can keep the order of those that meet.
  std::vector<std::string> inspected = {};
  /// Why the loop is not simply parallel. Nothing if it is, whenever its targets are distinct.
  std::optional<Refusal> dependence = {};
};

/// What a slice's input calls the address of a recurrent variable, before its name.
inline constexpr const char *recurrentPrefix = "parcc_data.parcc_whole.parcc_its_";

/// The numbers of variables from this one on stand for globals.
inline constexpr unsigned firstGlobalNumber = 1U << 30;

struct Forall {
  /// By the variables' numbers in their function. One that is absent is shared.
  std::map<unsigned, Role> roles = {};
  std::map<unsigned, Congruence> generators = {};
  std::map<unsigned, std::string> globals = {}; ///< their symbols, by their numbers
  std::vector<WorkArray> workArrays = {};
  std::optional<SliceCode> inspector = {}; ///< passes one iteration's accesses to `parcc_touch`
  std::optional<LeadingSlice> slice = {};
  std::vector<Check> checks = {};
  /// The symbols of the functions of the loop's own file that an iteration may run.
  std::vector<std::string> callees = {};
  /// The proof holds only for calls that come from `main`, which must be checked.
  bool needsMain = false;
  bool prints = false, usesStreams = false, mayEnd = false, mayThrow = false;
  double cycles = 0;    ///< an estimate, for one iteration
  bool isGuess = false; ///< the estimate holds loops with unknown trips, or recursion
};

/// How much of a loop's work is in the way of its threads, from the most to the least.
enum class Standing : std::uint8_t { Serial, Inspected, Sliced, Parallel };
Standing standingOf(const Refusable<Forall> &verdict);
/// A loop that a file's own compile has found to be less than parallel.
struct Doubt {
  Standing standing;
  std::uint64_t span; ///< of its counter; 0 if that is not constant
  unsigned loop;      ///< its id in the remarks
};
using Doubts = std::map<LoopKey, Doubt>;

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
