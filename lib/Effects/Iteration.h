// One iteration of a loop: what it touches that another iteration might touch too.
#pragma once
#include "PointsTo.h"
#include "Symbolic.h"

namespace parcc::effects {

/// A read or write of memory that may be older than the iteration.
struct Access {
  const llvm::Instruction *at;
  NodeId node;
  Touch touch;
  /// If a callee does it: that function, and for a write the instruction in it or further down.
  const llvm::Function *callee = nullptr;
  const llvm::Instruction *writer = nullptr;
};

class Iteration {
public:
  /// `function` is a copy of the body's. Null if summarizing it takes too long.
  static std::unique_ptr<Iteration> analyse(const Body &body, const llvm::Function &function,
                                            const PointsTo &facts, Callers callers);

  const Body &body;
  const llvm::Function &function;
  const PointsTo &facts;
  const Callers callers;
  const llvm::CallInst &marker;
  const Summary &owner; ///< of the function that holds the loop
  std::unique_ptr<Summary> summary = {};
  std::vector<Access> accesses = {};

  /// The nodes of the owner's graph that a node of the body's stands for.
  std::vector<Located> imagesOf(NodeId node) const;
  bool mayBe(NodeId node, Flags flags) const;
  bool mayAlias(NodeId first, NodeId second) const;
  /// A write that may reach an object of the node, or null.
  const Access *findWriteTo(NodeId node) const;
  /// Whether no iteration writes what the load reads.
  bool isReadOnly(const llvm::LoadInst &load) const;
  /// An indirect call whose target may come from code that parcc does not see, or null.
  const llvm::Instruction *findOpenCall() const;

  /// As in "'table'" or "what 'out' points to".
  std::string describe(const Access &access) const;
  /// With the calls that lead from `at`, in the body, to `origin`.
  Refusal refuse(Reason reason, const llvm::Instruction &at, const llvm::Instruction *origin,
                 std::string message) const;

  Images images = Images();
  llvm::MapVector<NodeId, const Access *> firstWrites = {};
  /// For a node that the iteration touches: the global that all its accesses name, or else null.
  llvm::MapVector<NodeId, const llvm::GlobalVariable *> soleGlobals = {};
};

/// Visits the nodes of a caller's graph that a call reads or writes, each with the callee's own.
void forEachTouch(const Summary &callee, const Images &images,
                  llvm::function_ref<void(NodeId, const Graph::Node &)> visit);

} // namespace parcc::effects
