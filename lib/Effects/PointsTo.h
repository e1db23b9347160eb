// The summaries of a whole program, and questions about a function's nodes in all its calls. Those
// are answered on demand, by following the nodes up through the callers' graphs.
#pragma once
#include "Summary.h"
#include "parcc/Effects/Program.h"

namespace parcc::effects {

/// A node of a summary's graph.
struct Located {
  const Summary *summary;
  NodeId node;
};

/// Which calls of a function a question is about.
enum class Callers : std::uint8_t {
  All,
  /// Only those that `main` leads to. In a file that calls no other file of the user's, the others
  /// can come only from a static constructor or destructor elsewhere.
  FromMain,
};

class PointsTo {
public:
  /// Null if the program is past the limit.
  static std::unique_ptr<PointsTo> compute(const llvm::Module &module, const Outside &outside);

  const Calls &calls() const { return callGraph; }
  /// Only for the functions that may run.
  const Summaries &summaries() const { return byFunction; }
  /// Whether code that parcc does not see may run when the program ends.
  bool isOpen() const { return outside.seesAll; }
  bool canAssumeMain() const { return isMainAlone; }

  /// Whether two nodes of one summary may hold the same object, other than as `external` ones.
  bool mayCoincide(const Summary &summary, NodeId first, NodeId second, Callers callers) const;
  bool mayBe(Located node, Flags flags, Callers callers) const;
  std::vector<const CallSite *> sitesOf(const Summary &summary, Callers callers) const;
  /// Whether code that parcc does not see makes this call.
  bool isForeign(const CallSite &site) const { return foreignSites.contains(&site); }
  /// Whether it is the call of `main`, or of a static constructor, which no handler encloses.
  bool isStart(const CallSite &site) const { return startSites.contains(&site); }
  const Images &imagesAt(const CallSite &site) const;

  /// Whether a function that the program leaves to run at `exit`, or with `onlySignals` one that it
  /// hands to a library, may read the node's objects.
  bool isReadAtEnd(Located node, bool onlySignals) const;
  /// Whether the variable always has the value with which it starts.
  bool isNeverWritten(const llvm::GlobalVariable &variable) const;

private:
  PointsTo(const llvm::Module &module, const Outside &outside, std::uint64_t openSignatures)
      : module(module), outside(outside), callGraph(module, openSignatures) {}
  class RootBuilder;

  const llvm::Module &module;
  const Outside outside;
  Calls callGraph;
  std::vector<std::unique_ptr<Summary>> owned;
  Summaries byFunction;
  Summary root; ///< of what calls `main`, and every other function that is called from outside
  bool isMainAlone = false;
  llvm::DenseMap<const Summary *, std::vector<const CallSite *>> sites;
  llvm::DenseSet<const CallSite *> startSites, foreignSites, callbackSites;

  mutable std::map<const CallSite *, Images> images;
  mutable std::map<std::tuple<const Summary *, NodeId, NodeId, Callers>, bool> coincidences;
  mutable std::map<std::tuple<const Summary *, NodeId, Callers>, Flags> allFlags;
  mutable std::array<std::optional<std::set<NodeId>>, 2> readAtEnd;

  Flags flagsOf(Located node, Callers callers) const;
  void liftToRoot(std::vector<Located> nodes, std::set<NodeId> &found) const;
};

/// Whether code that parcc does not see may name it.
bool isVisible(const llvm::GlobalValue &global, const Outside &outside);

} // namespace parcc::effects
