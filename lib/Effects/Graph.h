// A points-to graph by unification, as in Lattner, Lenharth and Adve's Data Structure Analysis
// (PLDI 2007). A node stands for a set of objects, and has one edge for each offset at which they
// hold a pointer.
#pragma once
#include "Llvm.h"

namespace parcc::effects {

using NodeId = std::uint32_t;
inline constexpr NodeId noNode = ~NodeId(0);

/// Where a pointer may point. Without a node it is null, or points to a constant.
struct Cell {
  NodeId node = noNode;
  std::int64_t offset = 0;

  explicit operator bool() const { return node != noNode; }
  Cell operator+(std::int64_t bytes) const { return {node, offset + bytes}; }
};

using Flags = std::uint16_t;
namespace flag {
inline constexpr Flags read = 1, written = 2;
/// Code that parcc cannot see may reach it. Any two such nodes may hold the same object.
inline constexpr Flags external = 4;
/// A global variable is, or leads to, one of the objects.
inline constexpr Flags fromGlobal = 8;
/// Some object is not from the heap, or memory may hold a pointer into the middle of one.
inline constexpr Flags irregular = 16;
} // namespace flag

class Graph {
public:
  struct Edge {
    Cell target;
    bool isLoaded = false; ///< so the target may be older than the function's call
  };
  struct Node {
    Cell parent;             ///< where its offset 0 lies in the node that it was merged into
    std::int64_t stride = 0; ///< offsets that differ by a multiple of this are one
    std::map<std::int64_t, Edge> edges;
    Flags flags = 0;
    std::uint64_t calledAs = 0; ///< the signatures of the indirect calls to it, hashed to bits
    std::uint64_t tables = 0;   ///< the virtual tables among its objects, hashed to bits
    const llvm::Instruction *writer = nullptr; ///< one of those that write it, for the report
    const llvm::GlobalValue *global = nullptr; ///< one of the objects, for the report
  };

  Cell add(Flags flags = 0);
  Cell cellOf(const llvm::GlobalValue *global);
  /// With the node that stands for its class.
  Cell find(Cell cell) const;
  const Node &operator[](NodeId node) const { return nodes[node]; }
  Node &nodeAt(Cell cell) { return nodes[find(cell).node]; }
  NodeId size() const { return nodes.size(); }

  void mark(Cell cell, Flags flags);
  Cell load(Cell address);
  void store(Cell address, Cell value);
  void unify(Cell first, Cell second);
  /// Notes that the pointer may be moved by any multiple of `stride`.
  void fold(Cell cell, std::int64_t stride);

  /// Passes `external` and `fromGlobal` on along the edges.
  void close();
  /// The nodes that these lead to, along all edges or only those that are loaded.
  llvm::SetVector<NodeId> reach(llvm::ArrayRef<Cell> roots, bool onlyLoaded = false) const;
  /// Adds a copy of these nodes of a callee's graph, whose globals become this graph's own. Returns
  /// the copy of each.
  llvm::DenseMap<NodeId, Cell> copy(const Graph &callee, const llvm::SetVector<NodeId> &which);

  llvm::MapVector<const llvm::GlobalValue *, Cell> globals;

private:
  mutable std::vector<Node> nodes; ///< `find` shortens paths
  std::vector<std::pair<Cell, Cell>> pending;

  void addEdge(Cell address, Edge edge);
  void restride(NodeId node, std::int64_t stride);
  void settle();
};

/// For each node of a callee's graph, the nodes of a caller's that hold its objects at one call.
using Images = llvm::DenseMap<NodeId, llvm::SmallVector<NodeId, 1>>;

/// Walks both graphs from their globals, and from these pairs of a callee's and a caller's cell.
Images project(const Graph &callee, const Graph &caller,
               llvm::ArrayRef<std::pair<Cell, Cell>> roots);

} // namespace parcc::effects
