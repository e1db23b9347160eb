// Whether a nest runs on all ranks, or on the threads of rank 0. Both give the same bits, so the
// clock may have a say.
#pragma once
#include <cstddef>

namespace parcc::runtime::mpi {

class Choice {
public:
  struct Cost {
    double work, exchanges;
    std::size_t toSend;  ///< if the ranks run it: bytes that it reads, and only rank 0 has
    std::size_t toFetch; ///< if rank 0 does
    std::size_t inScope; ///< its own bytes, and those that the ranks have already
  };

  /// A quick test, for a nest whose data is all on rank 0.
  bool mayPay(double work);
  /// Null if the ranks are to run it.
  const char *findReasonToStay(const Cost &cost);
  /// A run on the ranks is timed from then on.
  void startRun(double time) { lastBooking = time; }
  /// Rank 0 has spent so long in a loop, of which it has run its share or all.
  void noteWork(double seconds, bool isShared);
  /// Books what the run has gained or lost so far. Returns whether the ranks should go on.
  bool bookRun();
  /// Seconds that the ranks have gained or lost.
  void book(double seconds);

private:
  double balance = 0, toleratedLoss = 50e-3;
  double credit = 0; ///< what distributing the data was expected to cost
  double lastBooking = 0;
  double secondsIfAlone = 0; ///< of the work since then
  double nextTry = 0;        ///< the time until which rank 0 works alone
};

Choice &choice();
/// To move so many bytes to or from rank 0.
double secondsToMove(std::size_t bytes);

} // namespace parcc::runtime::mpi
