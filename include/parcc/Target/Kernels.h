// The kinds of kernel that a phase can become on a GPU.
#pragma once
#include "parcc/Analysis/Model.h"
#include "parcc/Target/Occupancy.h"
#include "parcc/Transform/Accumulators.h"
#include <variant>

namespace parcc {

/// One thread runs the phase.
struct SerialKernel {
  /// If any of these has an instance, their kernel runs the phase as its epilogue.
  std::vector<StatementId> follows = {};
};

/// A thread takes `width` neighbouring points, and moves their elements in one access.
struct Vectorization {
  static constexpr std::int64_t bytes = 16;
  struct Stream {
    ArrayId array;
    ir::Expr element; ///< as a load
    ir::Var value;    ///< stands for it
    bool isLoaded = false, isStored = false;
  };
  LoopIndex loop;
  std::int64_t width = 0;
  std::vector<Stream> streams = {};

  /// The code with each stream's element kept in its variable.
  ir::Block inVariables(const ir::Block &code) const;
};
/// Whether the value is a load, and that of the next step is its neighbour in memory.
bool isConsecutive(const ir::Expr &value, const ir::Var &step);

/// A thread for each point of the axes.
struct MapKernel {
  std::optional<Vectorization> vectors = {};
};

/// Threads have partial results, or arrays of their own.
struct ReductionKernel {
  std::optional<Vectorization> vectors = {};
  /// The arrays whose copies hold each element for all lanes of a warp side by side.
  std::vector<ArrayId> interleaved = {};
};

/// Several lanes for each point. They share the innermost loops, and all repeat the rest. The sizes
/// choose between a part of a warp, a warp and a block.
struct WarpKernel {
  static constexpr std::int64_t fewLanes = 8, blockLanes = 256;
  std::vector<LoopIndex> loops = {}; ///< that they share
  bool sharesDataLoop = false;       ///< and one whose trips only the data tells
};

/// By how many points one access lies from another.
struct Shift {
  std::int64_t x = 0, y = 0;
};

/// A launch for each diagonal of tiles, and a block for each tile. A thread takes a row, and starts
/// one step after the thread above it. The first axis is y.
struct WavefrontKernel {
  struct Use {
    StatementId statement;
    const Access *access;
    Shift shift; ///< from the point to the one whose element it touches
  };
  /// An array with an element for each point, whose tile is kept in shared memory.
  struct Table {
    std::vector<Use> uses = {};
    Shift least = {}, greatest = {};
    bool isTransposed = false; ///< the array is contiguous along y

    const Access &first() const { return *uses.front().access; }
  };
  static constexpr std::int64_t widestSide = 64;
  std::int64_t side = widestSide;
  std::vector<Table> tables = {};

  /// Even, so that a diagonal lies in different banks.
  std::int64_t pitchOf(const Table &table) const {
    return (side + table.greatest.x - table.least.x + 1) & -2;
  }
  std::int64_t elementsOf(const Table &table) const {
    return (side + table.greatest.y - table.least.y) * pitchOf(table);
  }
};

/// A block for each tile of points, which first copies what they read to shared memory.
struct StagedKernel {
  static constexpr std::int64_t blockRows = 8, height = 32;
  /// Loads of one array that differ by small constant shifts along x and y.
  struct Tile {
    const Access *access;
    ir::Expr reference; ///< the load with no shift
    bool isTransposed;  ///< the array is contiguous along y
    std::vector<std::pair<ir::Expr, Shift>> loads = {};
    Shift least = {}, greatest = {};
  };

  std::vector<unsigned> loops; ///< of x, y and z, as positions among the statement's
  std::vector<Tile> tiles = {};
  std::int64_t width = 0;

  std::int64_t widthOf(const Tile &tile) const { return width + tile.greatest.x - tile.least.x; }
  static std::int64_t heightOf(const Tile &tile) { return height + tile.greatest.y - tile.least.y; }
  /// Odd, so that a column lies in different banks.
  std::int64_t pitchOf(const Tile &tile) const { return widthOf(tile) | 1; }
};

/// A block for each tile of a contraction. The block is a square of threads, and each takes every
/// sixteenth row and column. An operand lies in shared memory in two buffers, used in turn, each of
/// `steps` rows of `pitch` elements. The lines of one thread are neighbours there.
struct ContractionKernel {
  static constexpr std::int64_t side = 16, threads = side * side, vectorBytes = 16;
  ir::Type type;
  std::int64_t operands;
  std::int64_t each;               ///< rows, and columns, for a thread
  std::int64_t residentBlocks = 0; ///< for which a multiprocessor's registers must suffice
  std::int64_t leastEach = each;   ///< `each` is halved, down to this, while tiles are too few

  std::int64_t tile() const { return side * each; }
  /// Of a vector.
  std::int64_t width() const {
    return std::min({std::int64_t{4}, each, vectorBytes / sizeOf(type)});
  }
  bool hasVectors() const { return width() * sizeOf(type) == vectorBytes; }
  std::int64_t steps() const { return std::max<std::int64_t>(8, threads * width() / tile()); }
  /// The padding keeps a warp's stores in different banks, whichever way it reads its operand.
  std::int64_t pitch() const { return tile() + 4; }
  std::int64_t bufferSize() const { return steps() * pitch(); }
  /// The elements of an operand that each thread fetches in a round.
  std::int64_t fetches() const { return tile() * steps() / threads; }
};

using Kernel = std::variant<SerialKernel, MapKernel, WavefrontKernel, ReductionKernel, WarpKernel,
                            StagedKernel, ContractionKernel>;

/// In place of a phase's kernel, if that has too few threads. One kernel reduces slices of a loop,
/// with a thread for each slice and point. A second merges the slices, and runs the rest.
struct SplitReduction {
  LoopIndex loop = 0;
  std::vector<StatementId> before = {}, inside = {}, after = {};
  std::vector<LoopIndex> axes = {}; ///< the loops around `inside` that the phase's axes are
  std::vector<Accumulator> accumulators = {};
};

/// Of one thread. An estimate: ptxas decides.
std::int64_t registersOf(const ir::Block &body);

} // namespace parcc
