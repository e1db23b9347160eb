// The machine that plans are priced for. Each figure says where it came from:
//
//   [hardware]  a property of common processors or GPUs
//   [estimate]  a judgement, never measured on its own. Those of the processor stand because the
//               plans that they choose do well in bench/; those of the GPU have met no GPU.
#pragma once
#include "LeastWork.h"
#include <cstdint>

namespace parcc {

/// In cycles of throughput, for scalar code whose operands are in the cache. [estimate]
struct OperationCosts {
  double arithmetic = 0.4;
  double load = 0.5, store = 0.5;
  double indirection = 1; ///< more, for a load whose address is itself loaded
  double floatDivision = 4, integerDivision = 8, divisionByConstant = 2;
  double inlineMath = 1; ///< as `fabs`
  double squareRoot = 5;
  double libraryMath = 25;  ///< as `exp`
  double libraryCall = 30;  ///< of any other function of a library
  double unknownCall = 500; ///< recursive, or through an open pointer
  double leastStatement = 0.5;
  double mispredictedBranch = 15;
};

struct CoreModel {
  double vectorBytes = 32;        ///< [hardware] AVX2
  double lineBytes = 64;          ///< [hardware]
  double cacheBytes = 384 * 1024; ///< [hardware] three quarters of a second-level cache of 512 KiB
  double additionLatency = 4;     ///< [hardware] cycles that a recurrence waits in each iteration

  // The rest are [estimate]s.
  double vectorGain = 4;            ///< speed-up of a loop that is vectorized
  double floatRecurrenceLoss = 2.5; ///< slow-down of a loop that carries a floating-point value
  double integerRecurrenceLoss = 1.5;
  double loopStartCycles = 12;
  double laneFoldCycles = 100;      ///< to clear the accumulators of a sum, and to add them up
  double unrolledTrips = 5;         ///< compilers unroll an inner loop of so many trips whole
  double mostUnrolledTrips = 16;    ///< and may do so with this many, if the bounds are constant
  double unrolledGain = 2;          ///< speed-up from that
  double bytesPerCycle = 4;         ///< from beyond the cache
  double cachedTrafficShare = 0.25; ///< of that cost, if the cores' caches together hold the data
  double streams = 32;              ///< rows that the prefetchers follow at once
  double gatherSpreadBytes = 16;    ///< most gathers stay this close to the last one
  double gatherCycles = 0.75;       ///< more, for each access
  double stridedCycles = 0.5;       ///< more, for each access that skips elements
  double columnStrideBytes = 512;   ///< from this stride on, each element takes a line
  double columnCycles = 4;          ///< more, for each such access
  double pageStrideBytes = 1024;    ///< from this stride on, the hardware prefetches nothing
};

/// A contraction by packed panels and register tiles. [estimate]
struct ContractionCosts {
  double updateCycles = 0.1;
  double tileRows = 12, tileColumns = 16;
  double packingCycles = 2;                           ///< for each element of an operand
  double targetCycles = 1, scatteredTargetCycles = 8; ///< to load and store each target
  double mostReuse = 256;                             ///< of a packed element or a held target
  double repackingLoss = 1.2; ///< slow-down if each tile of accumulators packs its operands again
  double diagonalShare =
      0.07; ///< of the plain loops' work, which remains near violated dependences
  double tieBreakShare = 0.01; ///< the same without any, so that the better plain loops win
  /// Phases that were split for the sake of a contraction that turns out small lose to the original
  /// loop, unless they have so many cycles to share.
  double leastWorkInPlainLoops = 1e6;
  std::int64_t leastUpdates = 4096; ///< a smaller contraction runs as plain loops
};

/// A team of threads. [estimate]
struct TeamCosts {
  double cores = 4;
  double barrierCycles = 2000; ///< with the cache lines that move after it
  double pipelineEfficiency = 0.85;
  double scanLoss = 1.5;        ///< slow-down from reading the input twice
  double vectorCopyLoss = 1.08; ///< slow-down from a copy of a vector for each thread
  double matrixCopyLoss = 2.5;  ///< the same for a matrix
  std::int64_t barriersPerFork = 4;
  std::int64_t handOversPerBarrier = 2; ///< in a pipeline, where a thread waits for one other
  std::int64_t stepsPerBarrier = 8;     ///< in trapezoids
  /// One thread runs reordered loops only for so many times `leastWork`.
  std::int64_t reorderingThreshold = 4;
  /// The same for a floating-point sum that has no lanes, and for one into an array.
  std::int64_t sumThreshold = 8, arraySumThreshold = 32;
};

/// In the cycles of one device thread. [estimate]
struct GpuCosts {
  std::int64_t multiprocessors = 132; ///< [hardware] of an H100
  std::int64_t fillingThreads = 1024; ///< keep one multiprocessor busy
  double residentThreads = 50'000;
  double launchCycles = 1000;
  double barrierCycles = 4;         ///< of the threads of one block
  double uncoalescedCycles = 4;     ///< more, for each load that leaves gaps
  double stagedUpdateCycles = 0.25; ///< of a contraction whose operands are in shared memory
  double stagedGapCycles = 0.0625;  ///< more, for each operand whose loads do not coalesce
  double arrayCopyLoss = 8;         ///< slow-down from a copy of an array for each thread
  double foldCycles = 2;            ///< for each copy of an element, to prepare and to fold it
  std::int64_t leastWarpTrips = 8;  ///< of a loop that the lanes of a warp share
};

/// What is assumed where the source gives no size. [estimate]
struct TypicalSizes {
  double tripsByDepth[4] = {1e6, 3000, 1000, 200}; ///< of each loop in a nest of 1, 2, 3 or more
  double tripsOfDataLoop = 24;                     ///< of a loop whose bounds come from data
  std::int64_t tripsUntilEarlyExit = 100;
};

struct Machine {
  OperationCosts operations;
  CoreModel core;
  ContractionCosts contraction;
  TeamCosts team;
  GpuCosts gpu;
  TypicalSizes sizes;
};

inline constexpr Machine typicalMachine = {};

} // namespace parcc
