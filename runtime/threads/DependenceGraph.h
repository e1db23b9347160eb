// Which iterations of one call of a loop must wait for which (Saltz, Mirchandaney and Crowley,
// "Run-time parallelization and scheduling of loops", 1991).
#pragma once
#include "Footprints.h"

namespace parcc::runtime {

/// For each node, a list of others.
struct Adjacency {
  List<std::uint32_t> starts, nodes;

  std::size_t size() const { return starts.size() - 1; }
  std::span<const std::uint32_t> of(std::size_t node) const {
    return {nodes.begin() + starts[node], nodes.begin() + starts[node + 1]};
  }
};

/// Its iterations count from the first that was inspected.
struct DependenceGraph {
  Adjacency predecessors;
  /// Whether each must be in one chunk with the one before it, for a variable that passes through.
  /// Empty if none must.
  List<bool> isJoined;
};

/// Fails if the loop writes
/// what its slice has read, or if time or memory is short.
bool findDependences(const Footprints &footprints, long first, long last, DependenceGraph &graph);

} // namespace parcc::runtime
