// What parcc has done to a nest. `Report` turns each into words; loops and variables go by the
// user's names.
#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace parcc {
namespace applied {

using Names = std::vector<std::string>;
using Matrix = std::vector<std::vector<std::int64_t>>;

// Changes to the region, before it is planned.

struct IndexSetSplitting {
  std::string loop;
};
struct PivotBlocking {
  std::string loop;
  std::int64_t steps;
};
struct PivotPeeling {
  std::string loop;
};
struct AccumulationInPlace {
  std::string scalar;
};
/// A scalar's load is repeated where it is used.
struct ForwardSubstitution {
  std::string scalar;
};
struct Fusion {
  unsigned line; ///< of the second loop
};
/// A floating-point recurrence keeps its order, apart from the rest of its loop.
struct RecurrenceIsolation {
  std::string variable;
};
/// The steps between those in which a rare test holds are a nest of their own.
struct QuietSteps {
  std::vector<unsigned> lines; ///< of the tests
};
struct Versioning {
  std::string condition;
};

// The order of a phase.

struct Distribution {
  std::string loop;
};
struct Tiling {
  Names loops;
  std::vector<std::int64_t> sizes;
};
/// Strip-mining, with the strips' loops moved innermost.
struct StripMineAndInterchange {
  Names loops;
};
/// A few rows of a pipeline's tile advance side by side.
struct RowInterleaving {
  Names loops;
  bool followsDiagonals;
};
struct TileFusion {
  bool shifts;
};
struct Unimodular {
  Names loops;
  Matrix matrix;
  bool skews, interchanges;
  Matrix distancesBefore, distancesAfter;
};
struct Wavefront {
  enum class Means : std::uint8_t { Pipeline, PipelineOfIterations, Launches };
  Names loops;
  Means means;
};
struct TrapezoidalTiling {
  std::string time;
};
struct DiagonalVectors {
  Names loops;
};
struct ScalarExpansion {
  std::string scalar;
};
struct Packing {
  std::string array;
};
struct ArrayPrivatization {
  std::string array;
};
struct Contraction {
  enum class Means : std::uint8_t { PackedPanels, SharedMemory };
  Names depth;
  std::string row, column;
  Means means;
};

// Inner loops on threads.

struct UnrollAndJam {
  std::string loop;
  std::int64_t factor;
};
struct Prefetching {
  std::string loop;
  std::int64_t distance;
};
struct VectorAccumulators {
  std::string loop;
};
struct BorderPeeling {
  std::string loop;
};
struct Screening {
  std::string loop;
};
struct BranchlessCompaction {
  std::string loop;
};

// Kernels.

struct WarpPerIteration {
  std::int64_t lanes; ///< a part of a warp, a warp or a block
};
/// Several threads reduce a slice of the loop each.
struct ReductionSplitting {
  std::string loop;
};
struct VectorAccesses {
  Names arrays;
};
/// The threads' copies of an element are neighbours.
struct InterleavedCopies {
  std::string array;
};
/// In place of a contraction whose operands do not fit shared memory.
struct ThreadPerResult {};
struct Staging {
  enum class Purpose : std::uint8_t { Halo, Transposition, Broadcast };
  std::string array;
  Purpose purpose;
};
struct SharedBins {
  std::string array;
  std::optional<std::int64_t> mostElements; ///< if its size is known only at run time
};
/// The user's target cannot run the nest, so the host's threads do.
struct HostFallback {
  std::string because;
};

// On ranks.

/// How the ranks share one loop, and what they send one another for it.
struct RankSharing {
  std::string loop, sharing;
  Names arrays = {}; ///< a sentence on each
};

// Kept bodies.

struct KeptBody {};
struct NotRewritten {
  std::string because;
};
struct RecurrenceAhead {};
struct Inspection {
  Names arrays;
};
struct OrderedOutput {};
struct OrderedStops {};
struct SerialTakeover {};

/// Any of them, as a program's stored verdicts have it.
struct Described {
  std::string words;
};

} // namespace applied

using Transform = std::variant<
    applied::IndexSetSplitting, applied::PivotBlocking, applied::PivotPeeling, applied::Packing,
    applied::AccumulationInPlace, applied::ForwardSubstitution, applied::Fusion,
    applied::RecurrenceIsolation, applied::QuietSteps, applied::BorderPeeling, applied::Versioning,
    applied::Distribution, applied::Tiling, applied::StripMineAndInterchange,
    applied::RowInterleaving, applied::DiagonalVectors, applied::TileFusion, applied::Unimodular,
    applied::Wavefront, applied::TrapezoidalTiling, applied::ScalarExpansion,
    applied::ArrayPrivatization, applied::Contraction, applied::UnrollAndJam, applied::Prefetching,
    applied::VectorAccumulators, applied::Screening, applied::BranchlessCompaction,
    applied::WarpPerIteration, applied::ReductionSplitting, applied::VectorAccesses,
    applied::InterleavedCopies, applied::ThreadPerResult, applied::Staging, applied::SharedBins,
    applied::HostFallback, applied::RankSharing, applied::KeptBody, applied::NotRewritten,
    applied::RecurrenceAhead, applied::Inspection, applied::OrderedOutput, applied::OrderedStops,
    applied::SerialTakeover, applied::Described>;
using Transforms = std::vector<Transform>;

} // namespace parcc
