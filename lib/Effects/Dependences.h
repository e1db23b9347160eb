// Finds a way around each place where the iterations of a loop meet in memory: a work array, state
// that a slice computes ahead, or an inspection of the addresses.
#pragma once
#include "Judge.h"
#include "RangeTest.h"
#include "Roles.h"
#include "Roots.h"

namespace parcc::effects {

class Dependences {
public:
  Dependences(const Iteration &iteration, const Context &context);

  /// It is replaced whenever more values turn out to vary.
  Symbolic &values() { return *symbolic; }
  void setCarried(const llvm::SmallPtrSet<const llvm::Value *, 2> &values);

  /// Adds the checks, the work arrays, and if that is allowed and needed, a slice. Only once.
  std::optional<Refusal> resolve(const Roles &roles, bool maySlice, Forall &forall);
  /// In place of `resolve`: a refusal for each array that cannot be a work array.
  std::vector<Refusal> listConflicts(Roles roles);
  Refusal explain(const Conflict &conflict);
  /// Whether the runtime sees to it that the access does no harm in an iteration after a stop.
  bool isKnownInBounds(const Access &access, const Forall &forall) const;

  std::vector<Root> roots; ///< of the work arrays
  /// After a refusal: the calls that are passed a work array, or that hide a part of the slice.
  std::vector<const llvm::Instruction *> callsInTheWay;
  bool leansOnOutside = false; ///< a refusal came from what unseen callers may pass
  bool seesAllStops = false;   ///< the loop is parallel only if its slice shows that none happens

private:
  const Iteration &iteration;
  const Body &body;
  const Context &context;
  std::optional<Symbolic> symbolic;
  llvm::SmallPtrSet<const llvm::Value *, 2> carried;
  std::vector<Root> stateRoots, barredRoots;
  llvm::SetVector<NodeId> inspectedNodes;
  std::map<Root, Conflict> causes;
  std::optional<Conflict> culprit; ///< of the last refusal
  std::optional<Refusal> firstCause;

  void evaluate();
  bool canRedirect(const Root &root) const;
  bool isInspected(const llvm::Value &load) const;
  Sharing sharingOf(const Access &access) const;
  bool inspect(NodeId node);
  bool separate(std::optional<std::int64_t> step, bool maySlice, Forall &forall);
  bool demote(const Root &root);
  std::optional<Refusal> addSlice(const Roles &roles, Forall &forall);
};

} // namespace parcc::effects
