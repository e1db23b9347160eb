#include "Contest.h"
#include "Pace.h"
#include <algorithm>
#include <array>
#include <bit>

namespace parcc::runtime {
namespace {

/// The share of a loop's time that trials may lose, and the seconds that they may lose in any case.
constexpr double mostLoss = 1.0 / 32, freeLoss = 100e-6;
/// A way is judged by calls that take this long together, or by so many.
constexpr double stintSeconds = 200e-6;
constexpr long longestStint = 16;
/// Later stints may take this share of the time so far.
constexpr double stintShare = 1.0 / 128;
/// A shorter call is slowed by what the last way has left in the caches.
constexpr double longCall = 1e-3;
/// The holder's cost is a mean over about this long, which includes the time slices that it waits.
constexpr double memorySeconds = 50e-3;
/// A loop seldom takes more than so many times its estimate.
constexpr double worstEstimate = 16;
/// The code after a team pays for fetching its results, which is much beside a short call.
constexpr double handicap = 1.15, handicappedSeconds = 100e-6;
/// What a rival must gain, so that noise does not move the title.
constexpr double margin = 0.97;
/// A team that falls this far behind one thread, for this long, is tried before its turn.
constexpr double surprise = 1.2, surpriseSeconds = 1e-3;

} // namespace

long Contest::callsOfStint() const {
  return static_cast<long>(
      std::clamp(std::max(stintSeconds, stintShare * spent) / std::max(secondsOfCall(), 1e-9), 1.0,
                 double(longestStint)));
}

double Contest::guessCost(long way) const {
  if (const float known = way == 0 ? costOfOriginal : way == 1 ? costAlone : 0; known > 0)
    return known;
  const double estimate = 1 / cyclesIn(1);
  const double scaled = held.cost() * std::max(double(holder) / double(std::max(way, 1L)), 1.0);
  // The original loop may lack much more than threads.
  return std::min(way == 0 ? std::max(scaled, estimate) : scaled, worstEstimate * estimate);
}

bool Contest::isSurprised() const {
  const double alone = costAlone > 0 ? costAlone : costOfOriginal;
  return holder > 1 && alone > 0 && held.cost() > surprise * alone &&
         held.seconds - alone * held.work > surpriseSeconds + 2 * alone * work;
}

void Contest::startTrial(const Ways &ways) {
  const bool isDue = calls >= nextTrial;
  nextTrial = static_cast<long>(std::bit_ceil(static_cast<unsigned long>(calls + 1)));
  const bool isShort = secondsOfCall() < longCall;
  // Short nests that pass data on do badly if only some of them have a team. They are called
  // equally often as a rule, so all try more threads at the same time, and then all try fewer.
  const bool wantsMore = std::countr_zero(static_cast<unsigned long>(nextTrial)) % 2 == 0;
  const std::array<long, 4> rivals = {std::min(std::max(2L * holder, 2L), ways.most), 0, 1,
                                      holder / 2L};
  for (std::size_t tries = 0; tries < rivals.size(); ++tries) {
    const long way = isDue ? rivals[(turn + tries) % rivals.size()] : costAlone > 0 ? 1 : 0;
    if (way == holder || way < ways.least || way > ways.most)
      continue;
    if (isDue && isShort && std::max<long>(way, holder) > 1 && (way > holder) != wantsMore)
      continue;
    // Few threads cannot gain what a fork costs.
    if (constexpr double forkSeconds = 2e-6;
        way > std::max<long>(holder, 1) && secondsOfCall() < forkSeconds * double(way))
      continue;
    const double allowed = mostLoss * spent + freeLoss - lost;
    const double feared =
        (guessCost(way) - held.cost()) * work * double(callsOfStint() + (isShort ? 1 : 0));
    if (isDue && feared > allowed)
      continue;
    turn = static_cast<unsigned char>(turn + tries + 1);
    rival = static_cast<short>(way);
    stake = static_cast<float>(allowed);
    warmUps = isShort ? 1 : 0;
    tried = {}, triedCalls = 0;
    return;
  }
}

long Contest::choose(const Ways &ways, double cycles) {
  work = static_cast<float>(std::clamp(cycles, 1.0, 1e30));
  if (holder < ways.least || holder > ways.most || rival > ways.most)
    holder = static_cast<short>(ways.proposed), rival = -1, held = {};
  ++calls;
  if (!isInTrial() && held.work > 0 && (calls >= nextTrial || isSurprised()))
    startTrial(ways);
  return isInTrial() ? rival : holder;
}

bool Contest::isTimed() const {
  return isInTrial() || holder > 1 || held.work == 0 || calls + callsOfStint() >= nextTrial;
}

long Contest::takeUntimedCalls() {
  const long count = isTimed() ? 0 : nextTrial - callsOfStint() - calls - 1;
  calls += count;
  spent += double(count) * secondsOfCall();
  return count;
}

void Contest::judge() {
  const auto weighed = [&](long way, double cost) {
    return way > 1 && cost * work < handicappedSeconds ? cost * handicap : cost;
  };
  const auto remember = [&](long way, float cost) {
    if (way <= 1)
      (way == 0 ? costOfOriginal : costAlone) = cost;
  };
  remember(holder, held.cost());
  remember(rival, tried.cost());
  if (weighed(rival, tried.cost()) < margin * weighed(holder, held.cost())) {
    // A team that has just stalled is likely to do so again.
    if (holder > 1)
      lost += std::clamp(held.seconds - tried.cost() * held.work, 0.0F, float(memorySeconds));
    holder = rival, held = tried;
  } else if (rival > std::max<long>(holder, 1) && stake > 0 &&
             tried.cost() > held.cost() * surprise) {
    // Threads that have slept take a while to find their cores.
    tried = {}, triedCalls = 0;
    return;
  }
  rival = -1;
}

void Contest::noteTime(double seconds) {
  spent += seconds;
  if (isInTrial()) {
    const double loss = std::max(seconds - secondsOfCall(), 0.0);
    lost += loss;
    stake -= static_cast<float>(loss + seconds * mostLoss);
  }
  if (warmUps > 0) {
    --warmUps;
    return;
  }
  Mean &mean = isInTrial() ? tried : held;
  // The calls of a holder without a team are timed only just before a trial.
  const double memory = holder > 1 || isInTrial() ? memorySeconds : stintSeconds;
  const auto kept = static_cast<float>(memory / (memory + seconds));
  mean = {mean.seconds * kept + static_cast<float>(seconds), mean.work * kept + work};
  if (isInTrial() && ++triedCalls >= callsOfStint())
    judge();
}

} // namespace parcc::runtime
