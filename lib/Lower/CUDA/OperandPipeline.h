// Moves the operands of a contraction's tile from global memory to registers. The block fetches the
// next steps into registers while it computes with those that are in shared memory.
#pragma once
#include "../Domain.h"
#include "Session.h"

namespace parcc::lowering {

class OperandPipeline {
public:
  /// `corner` is the tile's first column and row, and `place` this thread's within a block. Appends
  /// the ranges and the buffers to `block`.
  OperandPipeline(const Domain &domain, const Contraction &contraction,
                  const ContractionKernel &tiling, const std::array<Expr, 2> &corner,
                  const std::array<Expr, 2> &place, Block &block);

  /// How many steps the depth loops have together, and their values at one of them.
  const Expr &depth() const { return steps; }
  Substitution loopsAt(const Expr &step) const;
  /// Whether the row and the column, as the domain names them, are within their ranges.
  Expr isWithinRanges() const { return both(isWithin(sides[0]), isWithin(sides[1])); }

  /// Starts the loads of the steps from `begin` on.
  Block fetch(const Expr &begin) const;
  /// Stores what was fetched in the shared buffer that starts at this element.
  Block share(const Expr &buffer) const;

  /// For each operand, an array of the thread's own rows or columns.
  struct Registers {
    std::vector<Var> left, right;
  };
  /// Appends the loads of one step, which starts at the element `line` of the shared buffers.
  Registers load(const Expr &line, Block &block) const;

private:
  /// The operands of the rows or of the columns.
  struct Side {
    unsigned loop, other;
    const std::vector<Contraction::Operand> &operands;
    Expr first, own; ///< of the tile, and this thread's place in it
    Range range = {};
    bool isContiguous = false; ///< in memory, along `loop`
    std::vector<Var> shared = {}, next = {};
  };
  /// One vector that this thread fetches in a round. Neighbouring threads fetch neighbours in
  /// memory: a vector holds lines at one step, or else steps of one line, two of which make a
  /// sector.
  struct Vector {
    const Side &side;
    std::size_t operand;
    Expr held;                  ///< where it is in the operand's `next`
    Expr step, number, element; ///< of its first value, with the place of that within a row
  };

  const Domain &domain;
  const Contraction &contraction;
  const ContractionKernel &tiling;
  std::array<Side, 2> sides;
  std::vector<Range> depths;
  Expr steps;

  std::vector<Vector> vectors() const;
  Block fetch(const Vector &vector, const Expr &begin) const;
  Expr isWithin(const Side &side) const;
  Stmt forElements(llvm::function_ref<Stmt(const Expr &element)> code) const;
  Stmt moveVector(const Var &to, const Expr &toIndex, const Var &from, const Expr &fromIndex) const;
};

} // namespace parcc::lowering
