#pragma once
#include "Reference.h"

namespace parcc {

/// The values of a loop's counter, in terms of a dimension that grows by one.
struct Iterations {
  isl::set domain;     ///< in parameters
  isl::pw_aff counter; ///< its value
};
/// Nothing unless the bounds are affine.
std::optional<Iterations> iterationsOf(AffineEvaluator &evaluator, const ir::For &loop,
                                       const isl::id &dimension, const isl::set &where);

/// Finds the arrays and the references of each statement, and spells its addresses anew.
class ReferenceFinder {
public:
  ReferenceFinder(AffineEvaluator &evaluator, Model &model, Precision precision);

  /// Returns the body without its requirements and without the allocations that outlive it.
  ir::Block scan(StatementId statement, const ir::Block &body, const isl::set &where,
                 std::optional<LoopIndex> scope);

  /// Whether, within one iteration of the model's loops, one reference may run after the other.
  bool mayFollow(std::size_t later, std::size_t earlier) const;

  std::vector<Reference> references;
  /// Pairs of a load in the bound of a loop and a store in its body, which must not meet.
  std::vector<std::pair<std::size_t, std::size_t>> boundConflicts;
  std::optional<Refusal> refusal;

private:
  struct Position {
    isl::set where;
    bool isCertain;
  };
  /// The references `[first, end)`.
  struct Interval {
    std::size_t first, end;
    bool holds(std::size_t position) const { return first <= position && position < end; }
  };
  struct Address {
    ir::Expr root;
    Polynomial offset;
    std::vector<std::int64_t> scales = {};
  };

  ir::Block scan(const ir::Block &block, Position position);
  ir::Stmt scan(const ir::For &loop, const Position &position);
  ir::Expr scan(const ir::Expr &expr, const Position &position);
  void allocate(const ir::Allocate &allocation);
  std::pair<Position, Position> branches(const ir::Expr &condition, const Position &position);
  Address split(const ir::Expr &address, const isl::set &where);
  ir::Expr record(const ir::Expr &access, bool isWrite, const Position &position);
  ir::Expr scanAtoms(const Polynomial &offset, const Position &position);
  ArrayId arrayAt(const ir::Var &base, const ir::AccessRef &info);
  ArrayId rowsOf(ArrayId table);
  void refuse(Reason reason, const Place &place, const std::string &message);

  AffineEvaluator &evaluator;
  Model &model;
  Precision precision;
  /// Pointers that are assigned once, from counters and invariants: `row = table[i]`.
  ir::Substitution namedPointers;
  std::unordered_map<ir::Var, unsigned> readCounts;
  StatementId statement = 0;
  std::optional<LoopIndex> scope;
  ir::VarSet ownAllocations; ///< of the statement, which no other sees
  std::vector<Interval> innerLoops;
  std::vector<std::pair<Interval, Interval>> alternatives; ///< the two sides of each `If`
  /// The update in progress.
  ir::Expr updated;
  std::optional<Fold> fold;
};

} // namespace parcc
