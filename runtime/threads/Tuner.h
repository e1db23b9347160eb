// Finds the contest that a call of a loop belongs to.
#pragma once
#include "Contest.h"

namespace parcc::runtime {

struct Entrant {
  Contest *contest = nullptr; ///< null if the call is not to be tuned
  Ways ways = {};
};

/// `key` is an address that belongs to one loop and one thread.
Entrant enterContest(const void *key, double work, long proposed, bool mayRunOriginal);

} // namespace parcc::runtime
