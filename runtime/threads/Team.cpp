#include "Team.h"
#include "parcc/runtime.h"
#include <algorithm>

using namespace parcc::runtime;

void Meeting::reset(long size) {
  if (barriersPassed.get() != 0) {
    arrivals.store(0, std::memory_order_relaxed);
    barriersPassed.set(0);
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
  Meeting *meeting = team->meeting;
  if (!meeting)
    return;
  const long number = ++team->barriers;
  announceRelease(&meeting->arrivals);
  if (meeting->arrivals.fetch_add(1, std::memory_order_acq_rel) + 1 < number * team->size) {
    meeting->barriersPassed.awaitAtLeast(number, team->maySpin);
    return;
  }
  announceAcquire(&meeting->arrivals);
  meeting->barriersPassed.set(number);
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
    team->meeting->progress[rank].ticket.awaitAtLeast(ticket, team->maySpin);
}
