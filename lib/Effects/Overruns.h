// What follows the iteration that stops a loop may be no valid input. A later iteration that runs
// all the same must not overrun a buffer of its own, whatever it reads.
#pragma once
#include "Iteration.h"

namespace parcc::effects {

class Overruns {
public:
  /// Comes before any function is inlined.
  explicit Overruns(llvm::Module &module);

  /// The stores and calls of the body that may write past the end of the iteration's own memory.
  std::vector<const llvm::Instruction *> findIn(const Iteration &iteration, Symbolic &values);

private:
  /// The writes of a function and of its callees.
  struct Writes {
    /// Some are not at a constant place in an object of its own, or behind a parameter.
    bool areUnbounded = false;
    bool areUnboundedInUserCode = false;
    llvm::SmallVector<std::int64_t> bytesBehind = {}; ///< each parameter
  };
  /// Null bytes are any number.
  struct Write {
    const llvm::Value *address, *bytes;
  };
  /// Who answers for an instruction: the innermost of the functions that it was inlined from.
  enum class Author : std::uint8_t { User, Library, Container };

  llvm::DenseMap<const llvm::DISubprogram *, Author> authors;
  llvm::DenseMap<const llvm::Function *, Writes> known;

  Author authorOf(const llvm::Instruction &instruction) const;
  Writes writesOf(const llvm::Function &function, const PointsTo &facts);
  /// Adds those that the instruction makes, or has a callee make, through its operands.
  Writes collect(const llvm::Instruction &instruction, const PointsTo &facts,
                 std::vector<Write> &writes);
};

} // namespace parcc::effects
