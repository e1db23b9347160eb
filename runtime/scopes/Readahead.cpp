#include "Readahead.h"
#include <cmath>
#include <cstdlib>
#include <utility>

namespace parcc::runtime {
namespace {

/// A transfer takes as long as 100 KB do, so what a miss fetches grows with the misses before it.
constexpr std::size_t firstWindow = 256, firstWidth = 128;
constexpr unsigned mostDoublings = 16, stridedMissesPerDoubling = 16;
constexpr long firstRows = 8, mostRows = 1 << 14;

/// Returns whether the miss lies along the stream's stride, give or take `slack` bytes.
bool follow(MissStream &stream, Address miss, long slack) {
  const auto step = static_cast<long>(miss - std::exchange(stream.latest, miss));
  const long away = stream.stride == 0 ? -1 : std::lround(double(step) / double(stream.stride));
  const long nearest = stream.rows == 0 || stream.wasBeside ? 1 : 0;
  stream.wasBeside = away == 0;
  if (away < nearest || away > stream.rows + 1 || std::abs(step - (away * stream.stride)) > slack) {
    stream = {.latest = miss, .stride = step};
    return false;
  }
  // A path that drifts, as a traceback does, shows its slope only over many rows.
  if (away > 0 && away < stream.rows)
    stream.stride = std::lround(double(step) / double(away));
  if (2 * away > stream.rows)
    stream.rows = std::clamp(2 * stream.rows, firstRows, mostRows);
  return true;
}

} // namespace

Rows Readahead::around(Range miss, Range within, MissStream &stream) {
  const unsigned doublings = std::min(strided / stridedMissesPerDoubling, mostDoublings);
  const auto width = static_cast<long>(firstWidth << doublings);
  if (follow(stream, miss.begin, width) && miss.size() <= firstWidth / 2 && within.holds(miss) &&
      Rows::areApart(width, std::abs(stream.stride))) {
    ++strided;
    const Address first = miss.begin - (width / 2);
    const Address length = std::abs(stream.stride) * (stream.rows - 1);
    const Range path = stream.stride > 0 ? Range{first, first + length + width}
                                         : Range{first - std::min(first, length), first + width};
    return {path & within, first, width, std::abs(stream.stride)};
  }
  const std::size_t window = firstWindow << std::min(scattered++, mostDoublings);
  return (miss.roundedTo(window) & within).hull(miss);
}

} // namespace parcc::runtime
