// What a function, or a set of functions that call each other, may do to memory and beyond it.
#pragma once
#include "Calls.h"
#include "Graph.h"

namespace parcc::effects {

struct Summary;

/// A call of a function with a body.
struct CallSite {
  const Summary *caller;
  const llvm::CallBase *call; ///< null if it comes from outside the program
  const llvm::Function *callee;
  std::vector<std::pair<Cell, Cell>> bindings; ///< the callee's cells, with the caller's
  bool isAtExit = false;
};

/// What one instruction does to the objects of one node.
struct Touch {
  Cell cell;
  bool isWrite;
  const llvm::Value *address = nullptr; ///< null if it touches them somewhere else too
  const llvm::Value *bytes = nullptr;   ///< from the address; null if that is not known
  bool isOwned = false; ///< it touches not those bytes, but the buffer of the container there
};

struct Summary {
  std::vector<const llvm::Function *> functions;
  Graph graph;
  llvm::DenseMap<const llvm::Value *, Cell> cells; ///< under a function, that of its result
  /// Stands for what the callers cannot reach, but code that parcc does not see can.
  Cell outside;
  /// The nodes that a caller can reach.
  llvm::SetVector<NodeId> visible;
  /// For each effect, an instruction that has it, here or in a callee. Null if none does.
  std::array<const llvm::Instruction *, effectCount> effects = {};
  /// The signatures of the indirect calls that may leave the program.
  std::uint64_t openSignatures = 0;
  /// The virtual tables of the objects that may leave it.
  std::uint64_t escapedTables = 0;
  bool isRecursive = false;
  /// The calls to other summaries.
  std::vector<CallSite> sites;
  /// Other than through `sites`, and without those to memory that the function has just made.
  llvm::MapVector<const llvm::Instruction *, llvm::SmallVector<Touch, 1>> touches;
  /// The instructions that have an effect, themselves or through a callee.
  std::vector<std::pair<const llvm::Instruction *, Effect>> causes;

  const llvm::Instruction *has(Effect effect) const { return effects[std::size_t(effect)]; }
  Cell cellOf(const llvm::Value *value) const {
    const auto *variable = llvm::dyn_cast<llvm::GlobalVariable>(value);
    return graph.find(variable ? graph.globals.lookup(variable) : cells.lookup(value));
  }
};

using Summaries = llvm::DenseMap<const llvm::Function *, const Summary *>;

/// Every callee outside `functions` must be in `callees`. Takes from `budget` a unit for each node
/// that it copies, and returns null if that runs out.
std::unique_ptr<Summary> summarize(llvm::ArrayRef<const llvm::Function *> functions,
                                   const Calls &calls, const Summaries &callees,
                                   std::int64_t &budget);

/// Adds a copy of the callee's graph to the caller's, with these cells for its arguments and its
/// result.
CallSite &instantiate(Summary &caller, const Summary &summary, const llvm::Function &callee,
                      llvm::ArrayRef<Cell> arguments, Cell result);

/// Whether every object that the pointer may lead to was made by the function that holds it.
bool isOwnMemory(const llvm::Value *pointer);
/// An array at the end of a struct may be longer than it is declared, unless the struct is a
/// variable or an element itself.
bool mayBeFlexible(const llvm::GEPOperator &step);
/// Whether the global needs a node: it may be written, or lead to what may.
bool needsNode(const llvm::GlobalValue &global);

} // namespace parcc::effects
