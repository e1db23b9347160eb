// No single step may repay the data that all steps of a scope share. So nests stay on rank 0 until
// the time that the ranks would have saved reaches the price of sending it, as in the ski-rental
// problem. Halos and the host's own accesses are not foreseen, but timed.
#include "Choice.h"
#include "Costs.h"
#include "Network.h"
#include "parcc/scope.h"
#include "threads/Environment.h"
#include <algorithm>
#include <cmath>
#include <utility>

namespace parcc::runtime::mpi {
namespace {

/// A loss keeps the ranks idle for so many times as long.
constexpr double distrust = 16;
/// An earlier gain excuses a later loss only up to this many seconds.
constexpr double greatestBalance = 1;

double threadsOfRoot() { return double(std::min(environment().threads, environment().cores)); }
double gainOfRanks() { return double(network().allThreads) / threadsOfRoot(); }
double secondsAlone(double work) { return work * secondsPerCycle / threadsOfRoot(); }

double secondsSaved(double work, double exchanges) {
  const double perExchange = secondsPerExchange + (network().latency * std::log2(network().size));
  return secondsAlone(work) * (1 - 1 / gainOfRanks()) - ((exchanges + 1) * perExchange);
}

} // namespace

Choice &choice() { return instanceOf<Choice>(); }

double secondsToMove(std::size_t bytes) {
  return double(bytes) * (network().secondsPerByte + secondsPerFreshByte);
}

bool Choice::mayPay(double work) { return secondsSaved(work, 1) > 0 && secondsNow() >= nextTry; }

const char *Choice::findReasonToStay(const Cost &cost) {
  if (environment().force)
    return nullptr;
  if (secondsNow() < nextTry)
    return "the ranks were tried, and were slower";
  const double saved = secondsSaved(cost.work, cost.exchanges), price = secondsToMove(cost.toSend);
  if (saved + secondsToMove(cost.toFetch) <= price) {
    double &missed = parcc_scope.parcc_missed;
    if (saved <= 0 || parcc_scope.parcc_mode != PARCC_OPENED || (missed += saved) < price)
      return saved <= 0 ? "rank 0 alone is faster at this size"
                        : "the ranks would not repay their messages";
    missed -= price;
  }
  // Data that moves in every step earns no further credit.
  credit = std::max(credit, secondsToMove(cost.inScope));
  return nullptr;
}

void Choice::noteWork(double seconds, bool isShared) {
  secondsIfAlone += isShared ? seconds * gainOfRanks() : seconds;
}

bool Choice::bookRun() {
  const double now = secondsNow();
  book(std::exchange(secondsIfAlone, 0) - (now - std::exchange(lastBooking, now)));
  return environment().force || now >= nextTry;
}

void Choice::book(double seconds) {
  balance = std::min(balance + seconds, greatestBalance);
  if (balance >= 0)
    credit = 0;
  if (balance < -toleratedLoss - credit) {
    nextTry = secondsNow() - (distrust * std::exchange(balance, 0));
    credit = 0;
    // The loss may have come from the first steps alone, so the next try lasts longer.
    toleratedLoss *= 2;
  }
}

} // namespace parcc::runtime::mpi
