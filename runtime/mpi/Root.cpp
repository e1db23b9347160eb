// On rank 0: gathers the arrays of a nest, and decides where it runs.
#include "Choice.h"
#include "Commands.h"
#include "HostView.h"
#include "Job.h"
#include "threads/Environment.h"
#include "threads/FloatModes.h"
#include "threads/Profile.h"
#include "threads/Readable.h"
#include "threads/Stack.h"
#include "threads/Verify.h"
#include <sys/mman.h>

using namespace parcc::runtime;
using namespace parcc::runtime::mpi;

namespace {

/// The addresses that the other ranks can surely reserve for one array.
constexpr std::size_t widestArray = std::size_t{1} << 42;

/// Below this, a nest has too few gaps to matter, and counting threads would show.
constexpr std::size_t leastWithGaps = 1 << 19;

constinit double startOfListing = 0;
Arrays &listed() { return instanceOf<Arrays>(); }

const char *findObstacle(parcc_callback body, const Arrays &arrays, double work, double exchanges) {
  if (!numberOfCode(body))
    return "its library was loaded on rank 0 alone";
  if (trapsFloatExceptions())
    return "the caller traps floating-point exceptions";
  for (const Array &array : arrays.all)
    if (array.range.size() > widestArray || array.bytes.bytes() > widestArray)
      return "the range of an array is too wide";
  const ByteSet all =
      arrays.bytesWith(PARCC_IS_READ | PARCC_IS_WRITTEN) - arrays.bytesWith(PARCC_IS_TEMPORARY);
  const std::size_t toFetch = hostView().countStale(all);
  // Outside a scope, what the nest writes comes back at once.
  const ByteSet moving =
      parcc_scope.parcc_mode == PARCC_OPENED ? arrays.bytesWith(PARCC_IS_READ) & all : all;
  if (const char *reason = choice().findReasonToStay(
          {work, exchanges, hostView().withoutShared(moving).bytes(), toFetch,
           hostView().withoutShared(all).bytes() + hostView().countShared()}))
    return reason;
  if (!arrays.bytesWith(PARCC_MAY_SKIP_STORES).isEmpty() && hasOtherThreads())
    return "other threads may write between the elements that it stores";
  return hostView().isReadable(arrays.bytesWith(PARCC_MAY_BE_UNREADABLE))
             ? nullptr
             : "a part of an array cannot be read";
}

/// The nest's own arrays need addresses of rank 0, like all others.
class Temporaries {
public:
  explicit Temporaries(Arrays &arrays) {
    for (Array &array : arrays.all)
      if (array.has(PARCC_IS_TEMPORARY) && !array.range.isEmpty() &&
          array.range.size() <= widestArray) {
        void *memory = mmap(nullptr, array.range.size(), PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        areComplete &= memory != MAP_FAILED;
        if (memory != MAP_FAILED)
          array.base =
              (array.range = ranges.emplace_back(Range::at(memory, array.range.size()))).begin;
      }
  }
  Temporaries(const Temporaries &) = delete;
  Temporaries &operator=(const Temporaries &) = delete;
  ~Temporaries() {
    for (const Range range : ranges)
      munmap(range.data(), range.size());
  }

  bool areComplete = true;

private:
  Vector<Range> ranges;
};

} // namespace

int parcc_ranks_may_pay(double work) {
  if (!mayCommand() || (parcc_verifying && isInReferenceRun()) || !isPoolFree() || !hasRoomyStack())
    return 0;
  if (!environment().force && !parcc_scope.parcc_holds && !choice().mayPay(work))
    return 0;
  startOfListing = secondsNow();
  return 1;
}

void parcc_ranks_array(const void *base, long low, long high, int flags) {
  const ErrnoKeeper keeper;
  listed().all.push_back({flags, PARCC_ADDRESS(base), Range::from(base, low, high)});
}

void parcc_ranks_rows(long table, long endField, int flags) {
  const ErrnoKeeper keeper;
  listed().all.push_back({.flags = flags, .table = table, .endField = endField});
}

void parcc_ranks_row(long entry, long low, long high) {
  const ErrnoKeeper keeper;
  Array &rows = listed().all.back();
  const void *base = nullptr;
  std::memcpy(static_cast<void *>(&base),
              reinterpret_cast<void *>(listed().all[rows.table].base + entry), sizeof base);
  // A row that the nest skips may be null.
  rows.rows.push_back({entry, PARCC_ADDRESS(base), base ? Range::from(base, low, high) : Range()});
}

int parcc_ranks_run(parcc_callback body, void *arguments, long argumentBytes, parcc_nest *nest,
                    void *scalars, long scalarBytes, double work, double exchanges) {
  const ErrnoKeeper keeper;
  const CancellationGuard guard;
  Arrays arrays = std::exchange(listed(), {});
  const Temporaries temporaries(arrays);
  arrays.complete();
  const char *obstacle = temporaries.areComplete ? findObstacle(body, arrays, work, exchanges)
                                                 : "no memory for the nest's own arrays";
  for (Array &array : arrays.all)
    if (array.has(PARCC_IS_TABLE) && !obstacle) {
      if (!hasUnreadablePage(array.range.data(), array.range.size()))
        array.copy.assign(array.range.data(), array.range.data() + array.range.size());
      else
        obstacle = "a part of an array cannot be read";
    }
  if (obstacle) {
    recordReason(*nest, obstacle);
    // The guards that follow take about as long again.
    hostView().noteRefusal(2 * (secondsNow() - startOfListing));
    return 0;
  }
  arrays.mayOwnGaps =
      arrays.bytesWith(PARCC_IS_WRITTEN).bytes() >= leastWithGaps && !hasOtherThreads();
  const RunStart start = startRun(*nest);
  hostView().beforeNest(arrays);
  {
    const Commanding commanding;
    choice().startRun(startOfListing);
    commandRun(*nest, body, {static_cast<char *>(arguments), std::size_t(argumentBytes)},
               {static_cast<char *>(scalars), std::size_t(scalarBytes)}, arrays);
    choice().bookRun();
  }
  hostView().afterNest(arrays);
  recordRunOnRanks(*nest, start);
  return 1;
}
