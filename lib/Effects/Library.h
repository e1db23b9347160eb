// What the functions do whose bodies parcc cannot see: those of the C and C++ libraries.
#pragma once
#include "Llvm.h"

namespace parcc::effects {

/// What a call may do besides reading and writing what its pointers lead to.
enum class Effect : std::uint8_t {
  Unknown,       ///< anything that threads may not do side by side
  ReadsAnything, ///< as a function that is only known to be `pure`
  Prints,        ///< through <stdio.h>
  Streams,       ///< through a `std::ostream`
  Exits,
  Aborts,
  Throws,
  RunsShort, ///< throws, as memory is short or a container would grow too long
  Allocates,
  Quits, ///< exits or aborts, other than because an allocation has failed
};
inline constexpr std::size_t effectCount = 10;

struct Behaviour {
  /// A letter for each argument, of which the last stands for the rest. It says what is done with
  /// what a pointer leads to:
  ///   -  nothing
  ///   r  read
  ///   w  read and written, but no pointer is stored there
  ///   u  the same, over as many bytes as its input says
  ///   f  freed
  ///   s  a `std::string` that is read; S one that may be changed
  ///   t  nodes of one of the standard library's trees, which are read; T relinked
  ///   L  nodes of a `std::list`, which are relinked
  ///   p  a pointer to a new block is stored there
  ///   e  a pointer into the first argument is stored there
  ///   k  nothing now, but the pointer is kept where parcc cannot follow it
  ///   x  anything
  llvm::StringRef arguments = "x";
  /// Where a pointer that it returns leads:
  ///   -  to constants
  ///   n  to a new block
  ///   0  where the first pointer among the arguments does
  ///   +  somewhere into that object
  ///   x  anywhere
  char result = 'x';
  llvm::SmallVector<Effect, 2> effects = {Effect::Unknown};

  char letterOf(unsigned argument) const {
    return arguments[std::min<std::size_t>(argument, arguments.size() - 1)];
  }
};

/// For a call of a function that the program does not define, or of an unknown one if that is null.
Behaviour behaviourOf(const llvm::CallBase &call, const llvm::Function *callee);

/// A function that the library calls back, now or when the program ends.
struct Callback {
  const llvm::Function *function;
  llvm::SmallVector<const llvm::Value *, 2> arguments;
  bool isAtExit;
};
std::optional<Callback> callbackOf(const llvm::CallBase &call);

/// Whether the value is a block that `malloc`, `new` or the like has just returned.
bool isAllocation(const llvm::Value *value);
/// Whether a program that defines this function replaces the library's allocator.
bool isAllocatorName(llvm::StringRef name);
/// Whether parcc knows the function by its name, and so has no use for a body in a system header.
bool isKnown(const llvm::Function &function);

inline constexpr std::int64_t vectorBytes = 24, stringBytes = 32;

struct Owner {
  std::int64_t offset, bytes; ///< of the pointer in the container, and of the container
};
/// Set if the load takes from a standard vector or string a pointer into the buffer that it owns.
std::optional<Owner> ownerOf(const llvm::LoadInst &load);
/// Whether it takes the start of a vector's buffer, which `new` has returned.
bool loadsVectorStart(const llvm::LoadInst &load);

} // namespace parcc::effects
