// Makes a crash or an endless analysis cost one nest, and not the file.
#pragma once
#include "parcc/Support/Refusal.h"
#include <atomic>
#include <map>
#include <optional>

namespace parcc {

class Watchdog {
public:
  /// Returns in a child process, whose end the caller awaits and shares. If the child dies during a
  /// try, or spends more than this on one, a new child starts from here and skips that try.
  void start(double secondsPerTry);

  /// Spans the work on one candidate. Every child must make the same tries in the same order.
  class Try {
  public:
    explicit Try(Watchdog &watchdog);
    Try(const Try &) = delete;
    Try &operator=(const Try &) = delete;
    ~Try();

    /// Set if an earlier child did not survive this try.
    std::optional<Refusal> refusal() const;

  private:
    Watchdog &watchdog;
  };

private:
  double limit = 0;
  long tries = 0;
  std::atomic<long> *current = nullptr; ///< shared with the parent; 0 between tries
  std::map<long, int> fatalSignals;
};

} // namespace parcc
