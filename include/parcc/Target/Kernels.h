// The kinds of kernel that a phase can become on a GPU.
#pragma once
#include "parcc/Analysis/Model.h"
#include "parcc/Target/Occupancy.h"
#include <variant>

namespace parcc {

/// One thread runs the phase.
struct SerialKernel {};
/// A thread for each point of the first three axes.
struct MapKernel {};
/// A launch for each diagonal of tiles.
struct WavefrontKernel {};
/// Threads have partial results, or arrays of their own.
struct ReductionKernel {};
/// A warp for each point. Its lanes share the innermost loops, and all repeat the rest.
struct WarpKernel {};

/// A block for each tile of points, which first copies what they read to shared memory.
struct StagedKernel {
  static constexpr std::int64_t blockRows = 8, height = 32;
  struct Shift {
    std::int64_t x = 0, y = 0;
  };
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

  std::int64_t tile() const { return side * each; }
  /// Of a vector.
  std::int64_t width() const { return std::min<std::int64_t>(4, vectorBytes / sizeOf(type)); }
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

/// Of one thread. An estimate: ptxas decides.
std::int64_t registersOf(const ir::Block &body);

} // namespace parcc
