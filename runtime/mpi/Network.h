// The ranks of the job, and the messages between them.
#pragma once
#include "Containers.h"
#include <mpi.h>
#include <optional>
#include <span>

namespace parcc::runtime::mpi {

/// A message or a collective carries no more data, so no count passes 2^31 and buffers stay small.
constexpr std::size_t mostMessageBytes = std::size_t{4} << 20;

class Network {
public:
  /// All ranks call it, once MPI has started.
  void join();

  int rank = 0, size = 1;
  /// The threads that can run at once: of this rank while all work, and of all ranks together.
  long ownThreads = 1, allThreads = 1;
  double latency = 0;        ///< as rank 0 has measured it
  double secondsPerByte = 0; ///< the same, but known only there
  long bytesSent = 0;        ///< by this rank, since someone last cleared it

  /// All ranks call it in the same order, for each set of messages that belong together.
  int nextTag();
  void send(int to, int tag, Bytes bytes);
  /// `from` may be `MPI_ANY_SOURCE`.
  std::optional<Bytes> tryToReceive(int from, int tag);
  /// Leaves the core to others if that takes long.
  Bytes receive(int from, int tag);
  /// Lets sends go on. Returns the bytes of those that are not done.
  std::size_t advanceSends();
  void finishSends();

  /// Down a binomial tree, from rank 0. The others sleep until it comes.
  void broadcast(Bytes &bytes);
  /// The ranks that are this one's children in that tree, nearest first, and its parent.
  Vector<int> children() const;
  int parent() const { return rank & (rank - 1); }
  /// Returns what all ranks have given, one after another.
  Bytes gatherOnAll(const Bytes &own);

  /// The rank at each cell of a Cartesian grid, row by row, as MPI fits it to the network.
  const Vector<int> &ranksOfGrid(std::span<const int> extents);

private:
  struct Send {
    MPI_Request request;
    Bytes bytes;
  };
  Vector<Send> sends;
  int tag = 0, greatestTag = 0;
  Map<Vector<int>, Vector<int>> grids;

  void countThreads();
  void measure();
};

inline Network &network() { return instanceOf<Network>(); }

/// For a loop that polls. It spins at first, and then sleeps for a part of the time that has
/// passed.
class Backoff {
public:
  void pause();

private:
  double start = 0;
};

} // namespace parcc::runtime::mpi
