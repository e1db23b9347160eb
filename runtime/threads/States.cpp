// A recurrence runs alone first, in order (Quinones and others, "Mitosis compiler", 2005). Cursors
// only count, so all chunks count side by side from zero, and a prefix sum places them.
#include "States.h"
#include "Copies.h"
#include "Speculation.h"
#include "parcc/runtime.h"
#include <algorithm>
#include <climits>
#include <cstring>

namespace parcc::runtime {
namespace {

constexpr long mostBytes = 256L << 20;
constexpr std::size_t mostArrays = 64;

long roomFor(const parcc_work_array &array) {
  return (bytesOf(array) / copyAlignment + 2) * copyAlignment;
}

bool areCursors(const parcc_work_array &array) { return array.parcc_use == PARCC_USE_CURSORS; }

} // namespace

bool isState(const parcc_work_array &array) {
  return array.parcc_use == PARCC_USE_STATE || areCursors(array);
}

bool hasCursors(const Body &body) { return std::ranges::any_of(body.arrays(), areCursors); }

long bytesOfState(const Body &body) {
  long bytes = 0;
  for (const parcc_work_array &array : body.arrays())
    bytes += isState(array) ? std::clamp(bytesOf(array), 1L, mostBytes) : 0;
  return bytes;
}

bool States::reserve(long chunks) {
  if (bytesOfState(body) >= mostBytes / (chunks + 1) || arrays.size() > mostArrays)
    return false;
  stride = 0;
  for (const parcc_work_array &array : arrays)
    stride += isState(array) ? roomFor(array) : 0;
  if (!memory.assign(stride * (chunks + 1), 0) || !starts.assign(arrays.size(), nullptr))
    return false;
  char *room = memory.begin();
  for (std::size_t index = 0; index < arrays.size(); ++index) {
    const parcc_work_array &array = arrays[index];
    const long low = array.parcc_start + array.parcc_low;
    if (!isState(array))
      continue;
    if (!parcc_is_readable(at(low), 0, bytesOf(array)))
      return false;
    char *own = alignedAs(low, room);
    std::memcpy(own, at(low), bytesOf(array));
    starts[index] = own - array.parcc_low;
    room += roomFor(array);
  }
  copy(-1, 0);
  return true;
}

char *States::startOf(std::size_t array, long chunk) const {
  return starts[array] + (chunk + 1) * stride;
}

void States::copy(long from, long to) const {
  std::copy_n(memory.begin() + (from + 1) * stride, stride, memory.begin() + (to + 1) * stride);
}

bool States::advance(long chunk, long first, long last, void *footprint) const {
  std::array<parcc_window, mostArrays> windows;
  for (std::size_t index = 0; index < arrays.size(); ++index)
    if (const parcc_work_array &array = arrays[index]; isState(array))
      windows[index] = {static_cast<unsigned long>(array.parcc_start + array.parcc_low),
                        static_cast<unsigned long>(bytesOf(array)),
                        PARCC_ADDRESS(startOf(index, chunk)) - array.parcc_start};
  const parcc_slice &slice = *body.slice();
  return slice.parcc_code(slice.parcc_inputs, windows.data(), footprint, first, last) != 0;
}

/// The state after each chunk holds its counts. No two cursors may pass over the same place.
template <class Cursor> bool States::addUpCursors(std::size_t array, long chunks) const {
  List<std::array<long, 2>> paths;
  for (long offset = arrays[array].parcc_low;
       offset + long(sizeof(Cursor)) <= arrays[array].parcc_high; offset += sizeof(Cursor)) {
    const long start = PARCC_UNALIGNED(Cursor, startOf(array, 0) + offset);
    long place = start;
    for (long chunk = 1; chunk <= chunks; ++chunk) {
      char *own = startOf(array, chunk) + offset;
      if (__builtin_add_overflow(place, long(PARCC_UNALIGNED(Cursor, own)), &place))
        return false;
      PARCC_UNALIGNED(Cursor, own) = static_cast<Cursor>(place);
    }
    // The subscript may have been cut to an `int` on the way.
    const auto [low, high] = std::minmax(start, place);
    if (low != high && (low < -1 || high > INT_MAX || !paths.add({low, high})))
      return false;
  }
  std::ranges::sort(paths);
  return std::ranges::adjacent_find(paths, [](const auto &one, const auto &next) {
           return next[0] < one[1];
         }) == paths.end();
}

bool States::precompute(const Chunks &chunks, long threads) {
  const long count = chunks.count();
  const auto advanceOver = [&](long chunk) {
    return advance(chunk + 1, chunks.start(chunk), chunks.start(chunk + 1), nullptr);
  };
  const std::size_t cursors = std::ranges::find_if(arrays, areCursors) - arrays.begin();
  if (cursors == arrays.size())
    return reserve(count) && speculate(body, count - 1, 1, [&](long chunk) {
                               copy(chunk, chunk + 1);
                               return advanceOver(chunk);
                             }) == Outcome::Done;
  return reserve(count + 1) && speculate(body, count, threads, advanceOver) == Outcome::Done &&
         (arrays[cursors].parcc_element_bytes == sizeof(int) ? addUpCursors<int>(cursors, count)
                                                             : addUpCursors<long>(cursors, count));
}

} // namespace parcc::runtime
