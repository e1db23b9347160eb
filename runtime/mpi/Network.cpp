#include "Network.h"
#include "threads/Environment.h"
#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <unistd.h>

namespace parcc::runtime::mpi {

void fail(const char *what) {
  constexpr int unavailable = 69;
  warn("parcc: rank %d %s\n", network().rank, what);
  MPI_Abort(MPI_COMM_WORLD, unavailable);
  std::abort();
}

void Backoff::pause() {
  constexpr double spinSeconds = 2e-3, longestSleep = 2e-3, sleepShare = 1.0 / 32;
  const double now = secondsNow();
  start = start == 0 ? now : start;
  if (now - start > spinSeconds)
    usleep(static_cast<useconds_t>(1e6 * std::min((now - start) * sleepShare, longestSleep)));
}

void Network::join() {
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  int *bound = nullptr, isSet = 0;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, static_cast<void *>(&bound), &isSet);
  greatestTag = *bound;
  countThreads();
  measure();
  MPI_Bcast(&latency, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
}

/// The ranks of a node that may run on the same cores share them.
void Network::countThreads() {
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  int neighbours = 0;
  MPI_Comm_size(node, &neighbours);
  cpu_set_t own = {};
  findProcessors(own);
  Vector<cpu_set_t> masks(neighbours);
  MPI_Allgather(&own, sizeof own, MPI_BYTE, masks.data(), sizeof own, MPI_BYTE, node);
  MPI_Comm_free(&node);
  const long rivals = std::ranges::count_if(masks, [&](cpu_set_t mask) {
    CPU_AND(&mask, &mask, &own);
    return CPU_COUNT(&mask) > 0;
  });
  const Environment &limits = environment();
  double cores =
      std::min(double(limits.threads), double(limits.cores) / double(std::max(rivals, 1L)));
  const bool isChosen = limits.threads != limits.cores || limits.force;
  ownThreads = isChosen ? limits.threads : std::max(static_cast<long>(cores), 1L);
  MPI_Allreduce(MPI_IN_PLACE, &cores, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  allThreads = std::lround(cores);
}

/// Between the first and the last rank, which are likely to be the farthest apart.
void Network::measure() {
  constexpr int trials = 3, largeBytes = 64 << 10;
  if (size == 1 || (rank != 0 && rank != size - 1))
    return;
  const int other = size - 1 - rank;
  Bytes out(largeBytes), in(largeBytes);
  const auto time = [&](int bytes) {
    double least = INFINITY;
    for (int trial = 0; trial < trials; ++trial) {
      const double start = secondsNow();
      MPI_Sendrecv(out.data(), bytes, MPI_BYTE, other, 0, in.data(), bytes, MPI_BYTE, other, 0,
                   MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      least = std::min(least, secondsNow() - start);
    }
    return least;
  };
  latency = time(1);
  secondsPerByte = time(largeBytes) / largeBytes;
}

int Network::nextTag() {
  if (tag == greatestTag) {
    finishSends();
    MPI_Barrier(MPI_COMM_WORLD);
    tag = 0;
  }
  return ++tag;
}

void Network::send(int to, int ownTag, Bytes bytes) {
  if (bytes.size() > INT_MAX)
    fail("has a description of its data that is too long to send");
  Send &send = sends.emplace_back(Send{MPI_REQUEST_NULL, std::move(bytes)});
  bytesSent += std::ssize(send.bytes);
  MPI_Isend(send.bytes.data(), static_cast<int>(send.bytes.size()), MPI_BYTE, to, ownTag,
            MPI_COMM_WORLD, &send.request);
}

std::optional<Bytes> Network::tryToReceive(int from, int ownTag) {
  int hasCome = 0, count = 0;
  MPI_Message message = MPI_MESSAGE_NULL;
  MPI_Status status;
  MPI_Improbe(from, ownTag, MPI_COMM_WORLD, &hasCome, &message, &status);
  if (!hasCome)
    return std::nullopt;
  MPI_Get_count(&status, MPI_BYTE, &count);
  Bytes bytes(count);
  MPI_Mrecv(bytes.data(), count, MPI_BYTE, &message, MPI_STATUS_IGNORE);
  return bytes;
}

Bytes Network::receive(int from, int ownTag) {
  for (Backoff backoff;; backoff.pause())
    if (std::optional<Bytes> bytes = tryToReceive(from, ownTag))
      return std::move(*bytes);
}

std::size_t Network::advanceSends() {
  std::size_t waiting = 0;
  std::erase_if(sends, [&](Send &send) {
    int isDone = 0;
    MPI_Test(&send.request, &isDone, MPI_STATUS_IGNORE);
    waiting += isDone ? 0 : send.bytes.size() + 1;
    return isDone;
  });
  return waiting;
}

void Network::finishSends() {
  for (Backoff backoff; advanceSends() != 0;)
    backoff.pause();
}

Vector<int> Network::children() const {
  Vector<int> found;
  for (int bit = 1; (rank & bit) == 0 && rank + bit < size; bit *= 2)
    found.push_back(rank + bit);
  return found;
}

void Network::broadcast(Bytes &bytes) {
  const int ownTag = nextTag();
  if (rank != 0)
    bytes = receive(parent(), ownTag);
  const Vector<int> below = children();
  std::for_each(below.rbegin(), below.rend(), [&](int child) { send(child, ownTag, bytes); });
  finishSends();
}

Bytes Network::gatherOnAll(const Bytes &own) {
  const int count = static_cast<int>(own.size());
  Vector<int> counts(size), starts(size);
  MPI_Allgather(&count, 1, MPI_INT, counts.data(), 1, MPI_INT, MPI_COMM_WORLD);
  std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
  Bytes all(starts.back() + counts.back());
  std::ranges::copy(own, all.begin() + starts[rank]);
  if (const auto only = std::ranges::find(counts, std::ssize(all)); only != counts.end())
    MPI_Bcast(all.data(), *only, MPI_BYTE, static_cast<int>(only - counts.begin()), MPI_COMM_WORLD);
  else
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_BYTE, all.data(), counts.data(), starts.data(), MPI_BYTE,
                   MPI_COMM_WORLD);
  bytesSent += static_cast<long>(count + sizeof count) * (size - 1);
  return all;
}

const Vector<int> &Network::ranksOfGrid(std::span<const int> extents) {
  Vector<int> &ranks = grids[{extents.begin(), extents.end()}];
  if (!ranks.empty())
    return ranks;
  const Vector<int> isPeriodic(extents.size());
  MPI_Comm grid = MPI_COMM_NULL;
  MPI_Cart_create(MPI_COMM_WORLD, static_cast<int>(extents.size()), extents.data(),
                  isPeriodic.data(), 1, &grid);
  MPI_Group cells = MPI_GROUP_NULL, world = MPI_GROUP_NULL;
  MPI_Comm_group(grid, &cells);
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  Vector<int> numbers(size);
  std::iota(numbers.begin(), numbers.end(), 0);
  ranks.resize(size);
  MPI_Group_translate_ranks(cells, size, numbers.data(), world, ranks.data());
  MPI_Group_free(&cells);
  MPI_Group_free(&world);
  MPI_Comm_free(&grid);
  return ranks;
}

} // namespace parcc::runtime::mpi
