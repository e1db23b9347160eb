#include "Team.h"
#include "parcc/runtime.h"
#include <algorithm>

using namespace parcc::runtime;

namespace {

void await(parcc_team &team, Signal &signal, long wanted) {
  const double start = team.isTimed ? secondsNow() : 0;
  signal.awaitAtLeast(wanted, team.maySpin);
  if (team.isTimed)
    team.secondsWaited += secondsNow() - start;
}

/// The last member of a group to arrive stands for it in the group above, and then lets it go.
void meet(parcc_team &team, int index) {
  const Group &group = team.meeting->layout.groups[index];
  Meeting::Gate &gate = team.meeting->gates[index];
  const long members = group.membersBelow(team.size);
  if (members > 1) {
    announceRelease(&gate.arrivals);
    if (gate.arrivals.fetch_add(1, std::memory_order_acq_rel) + 1 < team.barriers * members) {
      await(team, gate.barriersPassed, team.barriers);
      return;
    }
    announceAcquire(&gate.arrivals);
  }
  if (index != 0)
    meet(team, group.parent);
  if (members > 1)
    gate.barriersPassed.set(team.barriers);
}

} // namespace

void Meeting::reset(long size) {
  for (Gate &gate : std::span(gates).first(layout.groupCount))
    if (gate.barriersPassed.get() != 0) {
      gate.arrivals.store(0, std::memory_order_relaxed);
      gate.barriersPassed.set(0);
    }
  if (claims.load(std::memory_order_relaxed) != 0)
    claims.store(0, std::memory_order_relaxed);
  for (long rank = 0; rank < size; ++rank)
    if (progress[rank].ticket.get() != 0)
      progress[rank].ticket.set(0);
}

long parcc_rank(const parcc_team *team) { return team->rank; }
long parcc_size(const parcc_team *team) { return team->size; }
void *parcc_scratch(const parcc_team *team) { return team->scratch; }

void parcc_barrier(parcc_team *team) {
  ++team->barriers;
  if (team->meeting)
    meet(*team, team->meeting->layout.placements[team->rank].group);
}

// The count of claims never passes the end of a loop, so a thread that is already in the next loop
// takes nothing from one that is not.
long parcc_claim(parcc_team *team, long count) {
  const long end = team->firstClaim + std::max(count, 0L);
  if (Meeting *meeting = team->meeting) {
    for (long next = meeting->claims.load(std::memory_order_relaxed); next < end;)
      if (meeting->claims.compare_exchange_weak(next, next + 1, std::memory_order_relaxed))
        return next - team->firstClaim;
  } else if (team->ownClaims < end) {
    return team->ownClaims++ - team->firstClaim;
  }
  team->firstClaim = end;
  return -1;
}

void parcc_post(parcc_team *team, long ticket) {
  if (team->meeting)
    team->meeting->progress[team->rank].ticket.set(ticket);
}

void parcc_await(parcc_team *team, long rank, long ticket) {
  if (team->meeting)
    await(*team, team->meeting->progress[rank].ticket, ticket);
}
