// What an iteration does with the local variables around the loop.
#pragma once
#include "Slice.h"
#include "parcc/Effects/Forall.h"
#include "parcc/Support/Settings.h"

namespace parcc::effects {

inline constexpr llvm::StringRef copyName = "parcc.copy";

/// Lets the function work on a copy of a variable that is passed by its address, as on one that is
/// passed by value. Returns the copy, or null if the variable is too large or has a union.
llvm::AllocaInst *copyInput(llvm::Function &function, const Body &body, unsigned input);

/// The value of the counter at the start of the iteration, or null if it is still in memory.
const llvm::Value *counterIn(const llvm::Function &function, const Body &body);

/// What may become of a variable that an iteration reads after an earlier one has written it.
enum class Carrying : std::uint8_t {
  Refused, ///< unless it is a generator or a reduction
  Listed,  ///< the same, but the search goes on
  Precomputed,
  Inspected, ///< if only some iterations read it so; else precomputed
};

struct Roles {
  std::map<unsigned, Role> ofVariables;
  std::map<unsigned, Congruence> generators;
  /// The values with which an iteration starts, if they are not the same for all.
  llvm::SmallPtrSet<const llvm::Value *, 2> carried;
  std::vector<Recurrence> recurrences, partlyCarried;
  bool mayBePartlyCarried = false;   ///< one of the recurrences
  std::optional<Refusal> dependence; ///< through the first of those
  std::vector<Refusal> listed;
  std::vector<Check> checks;
  std::optional<std::int64_t> step; ///< of the counter, if constant; in bytes for a pointer
};

/// For the inputs that are passed by value, or copied.
Refusable<Roles> findRoles(const llvm::Function &function, const Body &body, FloatMode floatMode,
                           Carrying carrying);

} // namespace parcc::effects
