#include "Wording.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace parcc::report {
namespace {

using namespace applied;

std::string listOf(const Names &names) { return llvm::join(names, ", "); }

std::string listOf(const std::vector<std::int64_t> &numbers, const char *separator) {
  return llvm::join(llvm::map_range(numbers, [](auto each) { return std::to_string(each); }),
                    separator);
}

std::string listOf(const Matrix &rows) {
  return llvm::join(
      llvm::map_range(rows, [](const auto &row) { return '[' + listOf(row, ",") + ']'; }), ",");
}

std::string wordsFor(const IndexSetSplitting &done) {
  return "split the range of " + done.loop + " around the one iteration that the others depend on";
}
std::string wordsFor(const PivotBlocking &done) {
  return "blocked " + done.loop + " by " + std::to_string(done.steps) +
         ", with copies of the pivot rows";
}
std::string wordsFor(const PivotPeeling &done) {
  return "ran the pivot row first in each step of " + done.loop + ", with copies of it";
}
std::string wordsFor(const Packing &done) {
  return "packed the elements of " + done.array + " that a tile reads";
}
std::string wordsFor(const AccumulationInPlace &done) {
  return "accumulated " + done.scalar + " in the element that it is stored to";
}
std::string wordsFor(const ForwardSubstitution &done) {
  return "loaded " + done.scalar + " again where it is used";
}
std::string wordsFor(const Fusion &done) {
  return "fused the loop at line " + std::to_string(done.line) + " into the one before it";
}
std::string wordsFor(const RecurrenceIsolation &done) {
  return "kept " + done.variable + " in order, and shared the rest";
}
std::string wordsFor(const QuietSteps &done) {
  Names lines;
  for (const unsigned line : done.lines)
    lines.push_back(std::to_string(line));
  return "ran together the steps that skip line " + llvm::join(lines, " and ");
}
std::string wordsFor(const Versioning &done) { return "made a version for " + done.condition; }

std::string wordsFor(const Distribution &done) { return "distributed " + done.loop; }
std::string wordsFor(const Tiling &done) {
  return "tiled " + listOf(done.loops) + " by " + listOf(done.sizes, " x ");
}
std::string wordsFor(const StripMineAndInterchange &done) {
  return "tiled " + listOf(done.loops) + ", and moved " + (done.loops.size() > 1 ? "them" : "it") +
         " innermost";
}
std::string wordsFor(const RowInterleaving &done) {
  return "tiled " + listOf(done.loops) + ", and ran each tile " +
         (done.followsDiagonals ? "along its diagonals" : "column by column");
}
std::string wordsFor(const DiagonalVectors &done) {
  return "tiled " + listOf(done.loops) + ", and vectorized each tile along its diagonals";
}
std::string wordsFor(const TileFusion &done) {
  return std::string("fused the tiles of neighbouring loops") +
         (done.shifts ? ", after shifting them" : "");
}
std::string wordsFor(const Unimodular &done) {
  const std::string verb = !done.interchanges ? "skewed "
                           : done.skews       ? "skewed and interchanged "
                                              : "interchanged ";
  const std::string text = verb + listOf(done.loops) + " by T = [" + listOf(done.matrix) + ']';
  return done.distancesBefore.empty()
             ? text
             : text + ", which takes the distances " + listOf(done.distancesBefore) + " to " +
                   listOf(done.distancesAfter);
}
std::string wordsFor(const Wavefront &done) {
  static constexpr std::array means = {"run as a pipeline", "run as a pipeline of whole iterations",
                                       "a launch for each diagonal of tiles"};
  return "wavefront over " + listOf(done.loops) + ", " + means.at(std::size_t(done.means));
}
std::string wordsFor(const TrapezoidalTiling &done) {
  return "tiled " + done.time + " in trapezoids, on which all threads start at once";
}
std::string wordsFor(const ScalarExpansion &done) {
  return "expanded " + done.scalar + " over a tile";
}
std::string wordsFor(const ArrayPrivatization &done) { return "private " + done.array; }
std::string wordsFor(const Contraction &done) {
  return "contraction over " + listOf(done.depth) + ", with " +
         (done.means == Contraction::Means::PackedPanels ? "packed panels"
                                                         : "operands staged in shared memory") +
         " and register tiles of " + done.row + " by " + done.column;
}

std::string wordsFor(const UnrollAndJam &done) {
  return "unrolled " + done.loop + " by " + std::to_string(done.factor) +
         ", and jammed the copies of the loop in it";
}
std::string wordsFor(const Prefetching &done) {
  return "prefetched " + std::to_string(done.distance) + " iterations of " + done.loop + " ahead";
}
std::string wordsFor(const VectorAccumulators &done) {
  return "accumulated along " + done.loop + " in several vector lanes";
}
std::string wordsFor(const BorderPeeling &done) {
  return "took the tests of the border out of the middle of " + done.loop;
}
std::string wordsFor(const Screening &done) {
  return "skipped, with vectors, the blocks of " + done.loop + " that hold no better value";
}
std::string wordsFor(const BranchlessCompaction &done) {
  return "gathered what " + done.loop + " keeps without a branch";
}

std::string wordsFor(const WarpPerIteration &done) {
  constexpr std::int64_t warp = 32;
  if (done.lanes < warp)
    return std::to_string(done.lanes) +
           " lanes for each iteration, if its innermost loops are short";
  return done.lanes > warp ? "a block for each iteration, if there are few"
                           : "a warp for each iteration, whose lanes share its innermost loops";
}
std::string wordsFor(const ReductionSplitting &done) {
  return "split " + done.loop + " among several threads, if there are too few iterations";
}
std::string wordsFor(const VectorAccesses &done) {
  return "moved " + listOf(done.arrays) + " in vectors of 16 bytes, if large and aligned";
}
std::string wordsFor(const InterleavedCopies &done) {
  return "interleaved the threads' copies of " + done.array;
}
std::string wordsFor(const ThreadPerResult &) {
  return "a thread for each result, as the operands do not fit shared memory";
}
std::string wordsFor(const Staging &done) {
  if (done.purpose == Staging::Purpose::Broadcast)
    return "staged '" + done.array + "', which all threads read, in shared memory";
  return "staged " + done.array + " in shared memory" +
         (done.purpose == Staging::Purpose::Halo ? ", with a halo" : ", to read it by rows");
}
std::string wordsFor(const SharedBins &done) {
  return "each block adds to its own " + done.array + " in shared memory" +
         (done.mostElements
              ? ", if that has at most " + std::to_string(*done.mostElements) + " elements"
              : "");
}
std::string wordsFor(const HostFallback &done) { return "on CPU threads, as " + done.because; }

std::string wordsFor(const RankSharing &done) {
  return done.loop + ": " + done.sharing + (done.arrays.empty() ? "" : "; ") +
         llvm::join(done.arrays, "; ");
}

std::string wordsFor(const KeptBody &) {
  return "kept the body as written, and shared its iterations";
}
std::string wordsFor(const NotRewritten &done) { return "not rewritten: " + done.because; }
std::string wordsFor(const RecurrenceAhead &) {
  return "runs its recurrence alone first, for the start of each chunk";
}
std::string wordsFor(const Inspection &done) {
  return "inspects where the iterations touch " + llvm::join(done.arrays, " and ") +
         ", and keeps the order of those that meet";
}
std::string wordsFor(const Described &done) { return done.words; }
std::string wordsFor(const OrderedOutput &) { return "its output comes in the serial order"; }
std::string wordsFor(const OrderedStops &) {
  return "the first iteration to end the program, or to throw, wins";
}
std::string wordsFor(const SerialTakeover &) {
  return "the original loop takes over where an iteration would leave it";
}

} // namespace

std::vector<std::string> describe(const Transforms &transforms) {
  std::vector<std::string> sentences;
  for (const Transform &transform : transforms)
    if (const std::string words = std::visit([](auto &done) { return wordsFor(done); }, transform);
        !llvm::is_contained(sentences, words))
      sentences.push_back(words);
  return sentences;
}

} // namespace parcc::report
