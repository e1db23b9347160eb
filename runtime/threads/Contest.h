// The ways in which one thread has run one loop, for one class of sizes, and which is the fastest.
#pragma once

namespace parcc::runtime {

/// A way is a number of threads, or 0 for the original loop.
struct Ways {
  long proposed; ///< by the estimate
  long least, most;
};

/// One way holds the title. Whenever the number of calls doubles, a rival gets a few of them, if
/// all that rivals have lost stays a small share of the time. It reads no clock itself.
class Contest {
public:
  /// The way for the next call. `work` is the estimate of its serial cycles.
  long choose(const Ways &ways, double work);
  /// Whether the time of that call is needed.
  bool isTimed() const;
  void noteTime(double seconds);

  /// Counts as done, and returns, the next calls that would take the same way and not be timed.
  long takeUntimedCalls();
  bool isSettledOn(long way) const { return holder == way && !isInTrial(); }

private:
  struct Mean {
    float seconds = 0, work = 0;
    float cost() const { return work > 0 ? seconds / work : 0; }
  };

  long calls = 0, nextTrial = 4;
  double spent = 0, lost = 0; ///< seconds in all, and beyond what the fastest way would have taken
  float work = 0;             ///< of the last call
  Mean held, tried;           ///< of the holder in its recent calls, and of the rival
  float costOfOriginal = 0, costAlone = 0; ///< seconds for a unit of work; 0 if never measured
  float stake = 0;                         ///< what the rival may still lose
  short holder = -1, rival = -1;
  short warmUps = 1; ///< calls whose times are not to be believed
  unsigned char turn = 0, triedCalls = 0;

  bool isInTrial() const { return rival >= 0; }
  double secondsOfCall() const { return double(held.cost()) * work; }
  long callsOfStint() const;
  double guessCost(long way) const;
  bool isSurprised() const;
  void startTrial(const Ways &ways);
  void judge();
};

} // namespace parcc::runtime
