// How the ranks of an MPI job share a phase.
#pragma once
#include "parcc/Analysis/Model.h"

namespace parcc {

struct Phase;

struct Distribution {
  enum class Kind : std::uint8_t {
    Root,       ///< rank 0 runs it alone
    Replicated, ///< it touches only scalars, and every rank runs it on its own copies
    Block,      ///< each rank has one box of the axes
    Cyclic,     ///< blocks of the first axis are dealt in turn
    Wavefront,  ///< each rank has a block of the first axis, and goes along the second in tiles
    CyclicWavefront, ///< the same with several blocks, which are dealt in turn
  };
  Kind kind;
  unsigned axes = 0;       ///< so many of the phase's first axes may be cut
  std::string reason = {}; ///< why only rank 0 runs a parallel loop

  /// If set, ranks may repeat their neighbours' iterations, which read at most so far away.
  std::optional<std::int64_t> radius = {};

  bool isShared() const { return kind > Kind::Replicated; }
};

/// As in "ranks share i and j in blocks".
std::string describe(const Phase &phase, const Distribution &distribution);

/// An address in the program's memory, apart from the pointer that it starts from.
struct Displacement {
  ir::Expr bytes;
  ir::Expr entry = {}; ///< for a row: the bytes from the start of its table to its pointer
};
/// Nothing if the address does not lead back to the array's pointer.
std::optional<Displacement> displacementOf(const Model &model, ArrayId array,
                                           const ir::Expr &address);
/// Whether the loops' counters and the nest's inputs alone decide what the access touches.
bool isPredictable(const Model &model, const Statement &statement, const Access &access);
/// Whether all that the access may touch in a run of the phase is also certainly touched, so that
/// it lies within an object which no other thread writes.
bool isCovered(const Model &model, const Phase &phase, StatementId statement, const Access &access);
/// The arrays in use whose rows the table points to.
std::vector<ArrayId> rowsOfTable(const Model &model, ArrayId table);
inline bool isTableOfRows(const Model &model, ArrayId array) {
  return !rowsOfTable(model, array).empty();
}

} // namespace parcc
