#pragma once
#include "parcc/Analysis/Model.h"

namespace parcc {

struct AccessId {
  StatementId statement;
  unsigned index;
  bool operator==(const AccessId &) const = default;
};

inline const Access &accessAt(const Model &model, AccessId id) {
  return model.statements[id.statement].accesses[id.index];
}

/// Instances that touch one element, at least one of them writing it.
struct Dependence {
  AccessId source, sink;
  ArrayId array;
  DependenceKind kind;
  /// The depth of the loop that carries it; if none does, the number of loops around both ends.
  unsigned level;
  bool isCarried;
  /// Both ends are updates with this fold.
  std::optional<Fold> fold;
  isl::map pairs; ///< { S[i] -> T[j] }, in the order of the source; never empty
};

struct Dependences {
  const Model &model;
  std::vector<Dependence> all;
  std::vector<Assumption> assumptions = {}; ///< beyond the model's, under which there are no others
};

/// Exact for affine accesses, and by memory location, not by value. That no dependence arises from
/// a negative size or offset becomes an assumption.
Dependences computeDependences(const Model &model);

/// Without the pairs that follow from a chain of nearer ones.
isl::map nearestPairsOf(const Model &model, const Dependence &dependence);

/// How many loops are around both statements.
unsigned commonDepth(const Model &model, StatementId first, StatementId second);

/// With a component for each loop around both ends.
DistanceVector distancesOf(const Model &model, const Dependence &dependence);

/// { S[i] -> [schedule] }: an order of all instances that is the order of the source.
isl::union_map sourceOrder(const Model &model, const std::vector<StatementId> &statements);

void print(llvm::raw_ostream &out, const Dependences &dependences);

} // namespace parcc
