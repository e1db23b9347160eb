#include "Footprints.h"
#include "Speculation.h"
#include "parcc/runtime.h"
#include <algorithm>
#include <climits>
#include <memory>

namespace parcc::runtime {
namespace {

constexpr double mostAccesses = 1 << 26;
constexpr long partsPerThread = 4;
/// The threads share the comparison of a snapshot by pieces of at most this size.
constexpr std::size_t mostPieceBytes = 1 << 16;

/// Not `memcmp`, in which a sanitizer would report memory that the program has freed since.
bool areEqual(const char *first, const char *second, std::size_t size) {
  using Words [[gnu::vector_size(16), gnu::aligned(1), gnu::may_alias]] = unsigned long;
  Words differences = {};
  std::size_t offset = 0;
  for (; offset + sizeof(Words) <= size; offset += sizeof(Words))
    differences |= *reinterpret_cast<const Words *>(first + offset) ^
                   *reinterpret_cast<const Words *>(second + offset);
  for (; offset < size; ++offset)
    differences[0] |= static_cast<unsigned char>(first[offset] ^ second[offset]);
  return (differences[0] | differences[1]) == 0;
}

} // namespace

Footprints::~Footprints() {
  std::destroy_n(all, count);
  std::free(all);
}

bool Footprints::inspect(const Body &body, long first, long last, long threads, double accesses) {
  States states(body);
  const long team = bytesOfState(body) == 0 ? threads : 1;
  const long wanted = team == 1 ? 1 : std::min(team * partsPerThread, last - first);
  all = static_cast<Footprint *>(std::aligned_alloc(linePair, wanted * sizeof(Footprint)));
  if (!all || last > INT_MAX || !states.reserve(1))
    return false;
  std::uninitialized_value_construct_n(all, count = wanted);
  const Outcome outcome = speculate(body, wanted, team, [&](long part) {
    all[part].mostAccesses = static_cast<std::size_t>(std::min(accesses, mostAccesses)) / count;
    return states.advance(0, first + (last - first) * part / wanted,
                          first + (last - first) * (part + 1) / wanted, &all[part]);
  });
  // A torn list cannot be freed.
  if (outcome == Outcome::Faulted)
    count = 0;
  return outcome == Outcome::Done && gatherIndices();
}

std::size_t Footprints::accessCount() const {
  std::size_t sum = 0;
  for (const Footprint &part : parts())
    sum += part.accesses.size();
  return sum;
}

bool Footprints::gatherIndices() {
  for (const Footprint &part : parts())
    for (const std::span<const AddressRange> ranges :
         {std::span<const AddressRange>(part.indices), std::span<const AddressRange>(part.growing)})
      for (const AddressRange &range : ranges)
        if (range.low != range.high && !indices.add(range))
          return false;
  std::ranges::sort(indices, {}, &AddressRange::low);
  std::size_t kept = 0;
  for (const AddressRange range : indices)
    if (kept != 0 && range.low <= indices[kept - 1].high)
      indices[kept - 1].high = std::max(indices[kept - 1].high, range.high);
    else
      indices[kept++] = range;
  indices.truncate(kept);
  return true;
}

bool IndexSnapshot::take(List<AddressRange> &indices) {
  std::size_t size = 0;
  for (const AddressRange &range : indices)
    for (unsigned long low = range.low; low < range.high; low += mostPieceBytes) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      const Piece piece{reinterpret_cast<const char *>(low), size,
                        std::min(mostPieceBytes, range.high - low)};
      if (!pieces.add(piece))
        return false;
      size += piece.size;
    }
  if (!bytes.assign(size, 0))
    return false;
  for (const Piece &piece : pieces)
    std::copy_n(piece.original, piece.size, &bytes[piece.offset]);
  return true;
}

bool IndexSnapshot::isCurrent(const Body &body, long threads) const {
  const long team = bytes.size() > mostPieceBytes ? threads : 1;
  const std::size_t parts = std::min<std::size_t>(team * partsPerThread, pieces.size());
  return speculate(body, long(parts), team, [&](std::size_t part) {
           return std::all_of(pieces.begin() + pieces.size() * part / parts,
                              pieces.begin() + pieces.size() * (part + 1) / parts,
                              [&](const Piece &piece) {
                                return areEqual(piece.original, &bytes[piece.offset], piece.size);
                              });
         }) == Outcome::Done;
}

} // namespace parcc::runtime

using namespace parcc::runtime;

int parcc_note_access(void *handle, long iteration, unsigned long address, long bytes, int writes) {
  Footprint &footprint = *static_cast<Footprint *>(handle);
  if (bytes <= 0)
    return 1;
  if (bytes > INT_MAX || address + bytes < address)
    return 0;
  const Access access{address, std::uint32_t(bytes), std::uint32_t(iteration) & INT_MAX,
                      writes != 0};
  if (const std::size_t size = footprint.accesses.size(); size != 0)
    if (Access &last = footprint.accesses[size - 1];
        last.iteration == access.iteration && last.isWrite == access.isWrite &&
        last.low + last.bytes == address && last.bytes <= INT_MAX) {
      last.bytes += access.bytes;
      return 1;
    }
  return footprint.accesses.size() < footprint.mostAccesses && footprint.accesses.add(access);
}

int parcc_note_carried(void *handle, long iteration, unsigned long variable, long happens,
                       int writes) {
  Footprint &footprint = *static_cast<Footprint *>(handle);
  return happens == 0 ||
         (footprint.carried.size() < footprint.mostAccesses &&
          footprint.carried.add({variable, 1, std::uint32_t(iteration) & INT_MAX, writes != 0}));
}

int parcc_note_index(void *handle, long load, unsigned long address, long bytes) {
  Footprint &footprint = *static_cast<Footprint *>(handle);
  AddressRange &range = footprint.growing[std::size_t(load) % footprint.growing.size()];
  const AddressRange own{address, address + bytes};
  if (own.low <= range.high && range.low <= own.high) {
    range = {std::min(range.low, own.low), std::max(range.high, own.high)};
    return 1;
  }
  return footprint.indices.size() < footprint.mostAccesses &&
         footprint.indices.add(std::exchange(range, own));
}
