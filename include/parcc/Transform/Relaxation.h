// What it takes for the iterations of a loop to run at the same time.
#pragma once
#include "parcc/Analysis/Dependences.h"
#include "parcc/Support/Settings.h"

namespace parcc {

/// A loop with only some of its statements, as distribution leaves it.
struct LoopPart {
  LoopIndex loop;
  std::vector<StatementId> statements; ///< ascending
};

/// When a candidate replaces the best value so far.
struct Preference {
  ir::Op comparison; ///< `Less` or `LessEqual`
  bool prefersSmaller;
  bool operator==(const Preference &) const = default;
};

/// Removes the dependences that a loop carries through one array.
struct Relaxation {
  enum class Kind : std::uint8_t {
    Private,    ///< no value passes between iterations, so each worker can have a copy
    Reduction,  ///< each worker folds its share, and the partial results are folded
    Selection,  ///< a minimum or maximum that is found by comparing
    Companion,  ///< assigned along with the selection `leader`, as the index of a minimum is
    Scan,       ///< a reduction whose running value is used
    Compaction, ///< written at a scanned counter, so no element twice
    Vouched,    ///< by `#pragma parcc independent`
  };
  ArrayId array;
  Kind kind;
  std::optional<Fold> fold = {};
  std::optional<Preference> preference = {};
  std::optional<ArrayId> leader = {};
  bool copiesIn = false;  ///< `Private`: an iteration may read a value from before the loop
  bool keepsLast = false; ///< `Private`: the last value is used after the loop
  /// `Reduction`: the loop also touches other elements of the array, so it cannot work on a copy.
  bool isAmongOthers = false;
  /// `Companion`: its value is computed once, when the winning iteration is known.
  bool isDeferred = false;
  /// A worker lacks the carried value, and so may read elements of these arrays that the serial
  /// loop skips. Their `reach` must be readable.
  std::vector<ArrayId> readsAhead = {};

  bool operator==(const Relaxation &) const = default;
};
using Relaxations = std::vector<Relaxation>;

/// The FORALL test. Refuses with the dependence that no relaxation removes; if it
/// `explains`, also with a witness.
Refusable<Relaxations> relax(const Dependences &dependences, const LoopPart &part, FloatMode mode,
                             bool explains = false);

/// Whether the loop meets the conditions of the relaxation, which is one of `all` that it gets.
bool isValid(const Dependences &dependences, const LoopPart &part, FloatMode mode,
             const Relaxation &relaxation, const Relaxations &all);

/// For two nested loops that run in tiles: `Private`, if each iteration of the inner one has the
/// array to itself. A scalar must be dead afterwards, and nothing is copied in.
std::optional<Relaxation> privatizeInBoth(const Model &model, const LoopPart &outer,
                                          const LoopPart &inner, ArrayId array);

/// As in "reduction + on sum".
std::string describe(const Model &model, const Relaxation &relaxation);
/// The type of the elements that the array's writes store.
ir::Type elementTypeOf(const Model &model, ArrayId array);

/// Judges each of the user's loops as written.
std::vector<LoopVerdict> judgeLoops(const Dependences &dependences, FloatMode mode);

/// Only what computes the values of `vars`: no stores, but for those through the pointer `array`.
ir::Block sliceFor(const ir::Block &block, const ir::VarSet &vars, const ir::Var &array = {});

} // namespace parcc
