#include "Layout.h"
#include <algorithm>
#include <climits>

namespace parcc::runtime {
namespace {

class Arranger {
public:
  Arranger(Layout &layout, std::span<const Processor> processors)
      : layout(layout), processors(processors) {}

  long processorOf(long rank) const { return rank * std::ssize(processors) / layout.size; }

  /// Makes a group of ranks [first, end), and groups of its members.
  void addGroup(int first, int end, int parent) {
    const int index = layout.groupCount++;
    const Group &group = layout.groups[index] = split(first, end, parent);
    for (int member = 0; member < group.memberCount; ++member) {
      const int rank = group.members[member];
      const int next = member + 1 < group.memberCount ? group.members[member + 1] : end;
      if (next - rank > 1)
        addGroup(rank, next, index);
      else
        layout.placements[rank].group = index;
      if (member > 0) {
        layout.placements[rank].nextFollower = layout.placements[first].firstFollower;
        layout.placements[first].firstFollower = rank;
      }
    }
  }

private:
  Layout &layout;
  std::span<const Processor> processors;

  /// The depth of what a rank shares with the one before it.
  int sharedDepth(long rank) const {
    int depth = INT_MAX;
    for (long at = processorOf(rank - 1) + 1; at <= processorOf(rank); ++at)
      depth = std::min(depth, processors[at].sharedDepth);
    return depth;
  }

  /// Cuts where neighbours are farthest apart; if those places are too many, at some of them.
  Group split(int first, int end, int parent) const {
    int least = INT_MAX, parts = 1;
    for (int rank = first + 1; rank < end; ++rank)
      least = std::min(least, sharedDepth(rank));
    const auto mayCut = [&](int rank) {
      return end - first <= mostMembers || sharedDepth(rank) == least;
    };
    for (int rank = first + 1; rank < end; ++rank)
      parts += mayCut(rank) ? 1 : 0;
    int partsEach = 1;
    while (parts > partsEach * mostMembers)
      partsEach *= mostMembers;

    Group group{.parent = parent, .memberCount = 1, .members = {first}};
    for (int rank = first + 1, part = 0; rank < end; ++rank)
      if (mayCut(rank) && ++part % partsEach == 0)
        group.members[group.memberCount++] = rank;
    return group;
  }
};

} // namespace

void Layout::arrange(long threads, std::span<const Processor> processors) {
  size = threads;
  groupCount = 0;
  Arranger arranger(*this, processors);
  for (long rank = 0; rank < size; ++rank)
    placements[rank] = {
        .processor = processors.empty() ? -1 : processors[arranger.processorOf(rank)].number};
  arranger.addGroup(0, static_cast<int>(size), 0);
}

} // namespace parcc::runtime
