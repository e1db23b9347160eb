#include "Speculation.h"
#include "Environment.h"
#include "Sweep.h"
#include <atomic>
#include <cfenv>

namespace parcc::runtime {
namespace {

struct Steps {
  bool (*step)(void *, long);
  void *context;
  std::atomic<bool> hasFailed = false;
};

/// A chunk that stopped would have the later ones abandoned, so a failure only sets a flag.
int runSteps(void *inputs, long first, long last, void *) {
  Steps &steps = *static_cast<Steps *>(inputs);
  for (long number = first; number < last && !steps.hasFailed; ++number)
    if (!steps.step(steps.context, number))
      steps.hasFailed = true;
  return 0;
}

} // namespace

Outcome speculate(const Body &body, long count, long threads, bool (*step)(void *, long),
                  void *context) {
  if (count == 0)
    return Outcome::Done;
  const ErrnoKeeper keeper;
  fexcept_t flags;
  fegetexceptflag(&flags, FE_ALL_EXCEPT);
  Steps steps{step, context};
  parcc_loop loop = {};
  loop.parcc_nest_of = body.loop.parcc_nest_of;
  loop.parcc_chunk = runSteps;
  loop.parcc_traits = PARCC_MAY_STOP;
  const Swept swept = sweep({loop, &steps, nullptr}, {0, count, threads > 1 ? 1 : count}, threads);
  fesetexceptflag(&flags, FE_ALL_EXCEPT);
  if (swept.stop.kind != Stop::Kind::None)
    return Outcome::Faulted;
  return swept.end == count && !steps.hasFailed ? Outcome::Done : Outcome::Failed;
}

} // namespace parcc::runtime
