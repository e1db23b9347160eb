// How the iterations of a kept body are cut into chunks.
#pragma once
#include "parcc/forall.h"
#include <span>

namespace parcc::runtime {

/// The chunks of the iterations from `first` to before `last`. They start with `least` iterations,
/// and double after every `repeats` chunks until they have `most`.
class Chunks {
public:
  Chunks(long first, long last, long most) : Chunks(first, last, most, most, 1) {}
  Chunks(long first, long last, long least, long most, long repeats);
  /// With the start of each, and the end of the last.
  explicit Chunks(std::span<const long> starts)
      : first(starts.front()), last(starts.back()), chunkCount(std::ssize(starts) - 1),
        starts(starts) {}

  /// The first so many of them.
  Chunks front(long count) const;

  long count() const { return chunkCount; }
  /// The first iteration of a chunk, or for `count()` the end of the last one.
  long start(long chunk) const;

private:
  long first, last, least = 1, most = 1, repeats = 1;
  long doublings = 0, chunkCount = 0;
  std::span<const long> starts;
};

/// For a team, with the cycles of an iteration. A guess may be far too low, and gets more chunks.
Chunks chunksForTeam(const parcc_loop &loop, long first, long last, long threads, double cycles,
                     bool isGuess);

/// For a caller that times the loop: few chunks, of which the first ones are short.
Chunks chunksForProbe(long trips);

/// For a sum of floats. `first` is 0 or the start of one of these chunks.
Chunks fixedChunks(const parcc_loop &loop, long first, long trips);
/// The most trips for which `fixedChunks` gives a single chunk.
long mostTripsOfOneChunk(const parcc_loop &loop);

/// For a loop whose chunks each need a copy of so many bytes of sums: as many as its work repays.
Chunks chunksForSums(long first, long last, long threads, double cycles, long bytes);
Chunks fixedChunksForSums(const parcc_loop &loop, long first, long trips, long bytes);

} // namespace parcc::runtime
