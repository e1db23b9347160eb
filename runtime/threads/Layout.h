// Where the ranks of a team belong, and the tree along which they fork, meet and join.
#pragma once
#include "Environment.h"
#include "Machine.h"
#include <array>
#include <span>

namespace parcc::runtime {

/// How many threads may contend for one counter.
constexpr int mostMembers = 8;

/// Neighbouring ranks. A member is one rank or a smaller group, and is known by its first rank.
struct Group {
  int parent = 0; ///< group 0, which holds all ranks, has none
  int memberCount = 0;
  std::array<int, mostMembers> members = {};

  /// How many members have a rank in a team of this size.
  long membersBelow(long size) const {
    long count = memberCount;
    while (count > 0 && members[count - 1] >= size)
      --count;
    return count;
  }
};

/// A smaller team uses the first ranks of the same layout, so no rank ever changes its place.
struct Layout {
  struct Placement {
    int processor = 0;
    int group = 0; ///< of which the rank itself is a member
    /// The ranks that it starts and joins, farthest first, as a list that ends in 0.
    int firstFollower = 0, nextFollower = 0;
  };

  long size = 0;
  int groupCount = 0;
  std::array<Placement, mostThreads> placements = {};
  std::array<Group, mostThreads> groups = {};

  /// Spreads the ranks evenly over the processors. With none, the machine counts as flat.
  void arrange(long threads, std::span<const Processor> processors);
};

} // namespace parcc::runtime
