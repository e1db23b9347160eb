// Watches the loads and stores that -fsanitize-coverage reports in the two iterations of a witness.
// Each try is a child process, so that the program itself goes on unchanged.
#include "witness_tracer.h"
#include <cstdio>
#include <cstdlib>
#include <sys/wait.h>
#include <unistd.h>

namespace {

constexpr int deepest = 64, mostTries = 200, mostBytes = 1 << 16;
enum Outcome { Unreached = 1, Unconfirmed, Confirmed };

struct Level {
  long trips, counter;
  bool isInBody;
};

/// One of the two iterations, by a counter or a trip number for each loop.
struct Side {
  bool writes;
  int depth;
  struct {
    bool countsTrips;
    long number;
  } loops[deepest];
};

struct Witness {
  Side first, second;
  int tries, outcome;
};

Witness witnesses[] = {
#include "witnesses.inc"
};

Level levels[deepest];
int depth = 0;

// The rest is set only in a child.
const Witness *watched = nullptr;
int base = 0;
bool sawFirst = false, sawSecond = false;
const char *latestElement = nullptr, *element = nullptr;
struct Touch {
  const char *address;
  bool isLocal;
} touched[mostBytes];
int touches = 0;

bool isIn(const Side &side) {
  for (int level = 0; level < side.depth; ++level) {
    const Level &now = levels[base + level];
    const auto [countsTrips, number] = side.loops[level];
    if (base + level >= depth || !now.isInBody ||
        (countsTrips ? now.trips - 1 : now.counter) != number)
      return false;
  }
  return true;
}

/// Unless the witness names it, memory on the stack counts only if it passes a value on. Otherwise
/// every temporary would do.
void access(const char *address, int bytes, bool writes) {
  const Side *side = !watched                            ? nullptr
                     : isIn(watched->first)              ? &watched->first
                     : sawFirst && isIn(watched->second) ? &watched->second
                                                         : nullptr;
  if (!side)
    return;
  (side == &watched->first ? sawFirst : sawSecond) = true;
  const auto covers = [&](const char *byte) { return byte >= address && byte < address + bytes; };
  if (side == &watched->first) {
    element = latestElement;
    const bool isLocal = !element && address > __builtin_frame_address(0);
    for (const char *byte = address; covers(byte) && writes == side->writes; ++byte)
      if ((!element || byte == element) && touches < mostBytes)
        touched[touches++] = {byte, isLocal};
    return;
  }
  for (Touch *touch = touched; touch < touched + touches; ++touch) {
    if (covers(touch->address) && touch->isLocal && writes)
      touch->address = nullptr;
    if (covers(touch->address) && writes == side->writes)
      _exit(Confirmed);
  }
}

} // namespace

extern "C" {

int witness_try(int witness) {
  Witness &tried = witnesses[witness];
  if (watched || tried.outcome == Confirmed || ++tried.tries > mostTries)
    return 0;
  if (fork() == 0) {
    watched = &tried, base = depth;
    return 1;
  }
  int status = 0;
  wait(&status);
  if (WIFEXITED(status) && WEXITSTATUS(status) > tried.outcome) {
    tried.outcome = WEXITSTATUS(status);
    std::fprintf(stderr, "witness %d %d\n", witness, tried.outcome);
  }
  for (const Witness &each : witnesses)
    if (each.outcome != Confirmed)
      return 0;
  _exit(0);
}

void witness_element(int witness, const void *address) {
  if (watched == &witnesses[witness])
    latestElement = static_cast<const char *>(address);
}

int witness_begin_loop() {
  levels[depth++] = {};
  return 0;
}

void witness_end_loop(int *) {
  if (--depth == base && watched)
    _exit(sawSecond ? Unconfirmed : Unreached);
}

int witness_begin_iteration(long counter) {
  levels[depth - 1] = {levels[depth - 1].trips + 1, counter, true};
  return 0;
}

void witness_end_iteration(int *) { levels[depth - 1].isInBody = false; }

#define TRACE(bytes)                                                                               \
  void __sanitizer_cov_load##bytes(const char *address) { access(address, bytes, false); }         \
  void __sanitizer_cov_store##bytes(const char *address) { access(address, bytes, true); }
TRACE(1) TRACE(2) TRACE(4) TRACE(8) TRACE(16)
}
