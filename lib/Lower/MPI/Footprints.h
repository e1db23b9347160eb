// Code that tells the runtime which bytes a part of a phase touches.
#pragma once
#include "../Loops.h"
#include <set>

namespace parcc::lowering {

/// The program's arrays and the nest's own, by the numbers that the runtime knows them by. A table
/// comes before its rows.
std::vector<ArrayId> sharedArraysOf(const Model &model);
Expr numberOf(const Model &model, ArrayId array);

/// One access in all iterations of some loops.
struct Touch {
  ArrayId array;
  bool reads, writes;
  Displacement first;
  Expr bytes;
  struct Dimension {
    Expr count, stride;
  };
  static constexpr std::size_t mostDimensions = 3;
  std::vector<Dimension> dimensions = {};
};
/// `number` is that of the array.
Stmt writeTouch(const Expr &number, const Touch &touch);
/// It reads the whole array.
Stmt writeTouchOfAll(const Model &model, ArrayId array, bool alsoWrites);

struct Footprint {
  Block common; ///< what the instances in any windows read
  Block own;    ///< what else those in the given windows touch
  /// The arrays of which a rank may get bytes that the loop does not touch, or become their owner.
  std::set<ArrayId> overread, overwritten;
};

/// Without windows it is that of the whole phase, as rank 0 runs it alone. It leaves out the reads
/// of the `inspected` arrays that depend on data.
Footprint writeFootprint(Lowering &lowering, const Phase &phase, const std::vector<Window> &windows,
                         const std::set<ArrayId> &inspected = {});

/// What rank 0 needs to compute a value of the phase again, without its stores.
Block writeReads(Lowering &lowering, const Phase &phase);

/// A pass through the instances in the windows that computes only the subscripts of gathers.
struct Inspector {
  Block code;
  std::set<ArrayId> gathered, indices;
  /// It follows indices that it finds itself, as through a list. Any other reads only what the
  /// footprint or an earlier inspector has named.
  bool needsAllIndices = false;
};
/// None if there is no gather, or if the nest changes what decides the subscripts.
std::vector<Inspector> writeInspectors(Lowering &lowering, const Phase &phase,
                                       const std::vector<Window> &windows);

} // namespace parcc::lowering
