// One run of a nest on the device.
#include "Choice.h"
#include "Launches.h"
#include "Temporaries.h"
#include "scopes/Guards.h"
#include "threads/Environment.h"
#include "threads/Profile.h"
#include "threads/Verify.h"
#include <functional>
#include <memory>

using namespace parcc::runtime;

namespace {

class Session {
public:
  Session(parcc_nest &nest, const parcc_cuda_driver &driver, const parcc_cuda_transfers *transfers)
      : nest(nest), driver(driver), transfers(transfers) {}

  /// Calls a function that returns an error, unless the session has failed.
  template <class Call> void attempt(Call call) {
    if (!error)
      error = call();
  }

  void use(const Use &use) {
    if (use.range == Range::everything())
      error = unboundedFootprint;
    else if (!use.range.isEmpty() && !uses.add(use))
      error = noHostMemory;
  }

  /// For the CPU, it leaves all that the nest touches on the host.
  bool choose(const NestCost &cost, bool mayUseGpu) {
    std::ranges::sort(uses, {}, [](const Use &use) { return use.range.begin; });
    const char *reason = error                                   ? error
                         : parcc_verifying && isInReferenceRun() ? "it is the reference run"
                         : !mayUseGpu ? "a GPU lacks the caller's floating-point mode"
                                      : findObstacleToGpu();
    reason = reason ? reason : findReasonForCpu(cost, uses, driver);
    if (!reason && !open(driver))
      reason = "no GPU";
    if (reason) {
      leaveToHost(reason);
      return false;
    }
    start = startRun(nest);
    residency = Residency::open({driver, *transfers});
    if (!residency) {
      error = noHostMemory;
      return true;
    }
    residency->latestNest = &nest;
    error = residency->load(uses);
    for (const Use &use : uses)
      if (use.isWritten())
        written.set({use.range});
    return true;
  }

  void *addressOf(const Use &use) {
    if (error || use.range.isEmpty())
      return nullptr;
    char *first = residency->addressOf(use.range.begin);
    // A loop that works in place reads only old values, and kernels take its arrays to be apart.
    if (!use.isWritten() && !written.firstIn(use.range).range.isEmpty()) {
      const char *original = first;
      attempt([&] {
        return temporaries.allocate(first, use.range.size(), skipFor(use.base, use.range.begin));
      });
      attempt([&] { return transfers->copy_within_(first, original, use.range.size()); });
    }
    return baseOfCopy(first, use.base, use.range.begin);
  }

  void enqueue(Launches::Start start, const void *launch, std::size_t bytes) {
    if (residency && !error && !hasLaunched) {
      for (const Use &use : uses)
        overwritesOnlyCopy |= use.isWritten() && residency->directory.bytesIn(use.rows, true) != 0;
      error = residency->beginStores(uses);
    }
    hasLaunched |= !error;
    attempt([&] { return launches.add(start, launch, bytes); });
  }

  bool test(const void *flag) {
    char value = 1;
    attempt([&] { return launches.flush(); });
    if (!error) {
      error = driver.copy_out_(&value, flag, 1);
      ++temporaries.bytesCopied;
      wait();
    }
    return error || value != 0;
  }

  bool end() {
    attempt([&] { return launches.flush(); });
    attempt([&] { return temporaries.requestResults(); });
    const bool isInScope = residency && parcc_scope.parcc_mode == PARCC_OPENED;
    // Only a wait shows whether the kernels have worked.
    if (!isInScope || error || temporaries.hasResults() || isRunTimed())
      wait();
    // In a scope, a failure to free is not worth the results of earlier nests.
    for (const Error failure : {launches.releaseGraph(), temporaries.release()})
      error = error || residency ? error : failure;
    if (residency && error)
      recover();
    else if (residency)
      finishStores(isInScope);
    if (!error)
      temporaries.commit();
    Residency::closeIfEmpty();
    report();
    return !error;
  }

  parcc_nest &nest;
  const parcc_cuda_driver &driver;
  Temporaries temporaries{driver};
  Launches launches{driver};
  RunStart start;

private:
  const parcc_cuda_transfers *transfers;
  Residency *residency = nullptr;
  List<Use> uses;
  Directory written;
  Error error = nullptr;
  bool hasLaunched = false, overwritesOnlyCopy = false;

  void wait() {
    const Error failure = driver.wait_();
    error = error ? error : failure;
  }

  void leaveToHost(const char *reason) {
    if (error)
      parcc_host_uses_all(PARCC_WRITE);
    for (const Use &use : uses)
      prepareForHost(use.isWritten() ? PARCC_WRITE : PARCC_READ, use.rows);
    parcc_cover();
    recordReason(nest, reason);
  }

  void finishStores(bool isInScope) {
    if (hasLaunched)
      residency->endStores(uses);
    // The rows of a table are judged together, as the test is slow.
    Range rows;
    for (const Use &use : uses)
      if (use.has(PARCC_IS_ROW))
        rows = rows.isEmpty() ? use.range : rows.hull(use.range);
    const bool keepsRows = !rows.isEmpty() && residency->mayKeep({rows, 0, PARCC_IS_GUESS});
    if (parcc_scope.parcc_mode == PARCC_CLOSED)
      residency->settle(Range::everything());
    else
      for (const Use &use : uses)
        if (!isInScope || !((keepsRows && use.has(PARCC_IS_ROW)) || residency->mayKeep(use)))
          residency->settle(use.range);
  }

  /// Leaves the host with all data as it was before the nest.
  void recover() {
    if (hasLaunched && overwritesOnlyCopy)
      stopForLostData(error);
    for (const Use &use : uses)
      if (use.isWritten() && hasLaunched)
        residency->discard(use.rows);
    residency->settle(Range::everything());
  }

  void report() const {
    if (!error) {
      recordDeviceRun(nest, start);
      recordCopies(nest, temporaries.bytesCopied);
      return;
    }
    if (error != unreadableFootprint && error != unboundedFootprint)
      warnOfFailure(error);
    recordReason(nest, error);
  }
};

Session *makeSession(parcc_nest &nest, const parcc_cuda_driver &driver,
                     const parcc_cuda_transfers *transfers) {
  auto *session = static_cast<Session *>(std::malloc(sizeof(Session)));
  if (!session)
    recordReason(nest, noHostMemory);
  return session ? std::construct_at(session, nest, driver, transfers) : nullptr;
}

void destroy(void *session) {
  std::destroy_at(static_cast<Session *>(session));
  std::free(session);
}

/// Gives a null or false result if there is no session.
template <class Call> auto withSession(void *session, Call call) {
  const ErrnoKeeper keeper;
  const CancellationGuard guard;
  using Result = std::invoke_result_t<Call, Session &>;
  return session ? std::invoke(call, *static_cast<Session *>(session)) : Result();
}

Use useOf(const void *base, long low, long high, int flags) {
  return {Range::from(base, low, high), PARCC_ADDRESS(base), flags};
}

extern "C" [[gnu::alias("parcc_cuda_end"), gnu::visibility("hidden")]] int parcc_end_own(void *);

/// A program of an earlier release may have loaded this library. It has only some of the functions
/// below, and its own kind of session.
bool isOnlyRuntime() {
  int (*volatile const inUse)(void *) = parcc_cuda_end;
  return inUse == parcc_end_own;
}

} // namespace

void *parcc_cuda_open(parcc_nest *nest, const parcc_cuda_driver *driver) {
  const ErrnoKeeper keeper;
  const char *obstacle = findObstacleToGpu();
  if (obstacle || !open(*driver)) {
    recordReason(*nest, obstacle ? obstacle : "no GPU");
    return nullptr;
  }
  Session *session = makeSession(*nest, *driver, nullptr);
  if (session)
    session->start = startRun(*nest);
  return session;
}

void *parcc_cuda_plan(parcc_nest *nest, const parcc_cuda_driver *driver,
                      const parcc_cuda_transfers *transfers) {
  const ErrnoKeeper keeper;
  if (!isOnlyRuntime()) {
    recordReason(*nest, "the program has an older CUDA runtime of parcc");
    return nullptr;
  }
  Session *session = makeSession(*nest, *driver, transfers);
  if (!session)
    parcc_host_uses_all(PARCC_WRITE);
  return session;
}

void parcc_cuda_use(void *session, const void *base, long low, long high, int flags) {
  withSession(session, [&](Session &own) { own.use(useOf(base, low, high, flags)); });
}

void parcc_cuda_use_rows(void *session, const void *base, long low, long high, int flags,
                         long first, long width, long pitch) {
  Use use = useOf(base, low, high, flags);
  if (use.mayHaveGaps())
    use.rows = Rows::from(base, low, high, first, width, pitch);
  withSession(session, [&](Session &own) { own.use(use); });
}

int parcc_cuda_choose(void *session, double work, double span, double launches, double waits,
                      int mayUseGpu) {
  return withSession(session, [&](Session &own) {
    const bool isChosen = own.choose({work, span, launches, waits}, mayUseGpu != 0);
    if (!isChosen)
      destroy(session);
    return isChosen;
  });
}

void *parcc_cuda_address(void *session, const void *base, long low, long high, int flags) {
  return withSession(session,
                     [&](Session &own) { return own.addressOf(useOf(base, low, high, flags)); });
}

void *parcc_cuda_duplicate(void *session, const void *base, long low, long high) {
  void *copy = nullptr;
  withSession(session, [&](Session &own) {
    own.attempt([&] { return own.temporaries.duplicate(copy, useOf(base, low, high, 0)); });
  });
  return copy;
}

void *parcc_cuda_map(void *session, const void *base, long low, long high, int flags) {
  void *device = nullptr;
  withSession(session, [&](Session &own) {
    own.attempt([&] { return own.temporaries.map(device, useOf(base, low, high, flags)); });
  });
  return device;
}

void *parcc_cuda_allocate(void *session, long bytes) {
  char *device = nullptr;
  withSession(session, [&](Session &own) {
    if (bytes != 0)
      own.attempt(
          [&] { return bytes < 0 ? "out of memory" : own.temporaries.allocate(device, bytes); });
  });
  return device;
}

void parcc_cuda_enqueue(void *session, Launches::Start start, const void *launch,
                        unsigned long bytes) {
  withSession(session, [&](Session &own) { own.enqueue(start, launch, bytes); });
}

void parcc_cuda_step(void *session) {
  withSession(session, [](Session &own) { own.attempt([&] { return own.launches.endStep(); }); });
}

int parcc_cuda_test(void *session, const void *flag) {
  return !session || withSession(session, [&](Session &own) { return own.test(flag); });
}

int parcc_cuda_end(void *session) {
  return withSession(session, [&](Session &own) {
    const bool succeeded = own.end();
    destroy(session);
    return succeeded;
  });
}
