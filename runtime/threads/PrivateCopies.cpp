// A thread has one copy of each array for all its chunks. The last chunk has one of its own, which
// then updates the original; a further copy shows what it has changed. Each chunk has its own sums,
// which are added to the original in order.
#include "PrivateCopies.h"
#include "Copies.h"
#include "Inspection.h"
#include "parcc/runtime.h"
#include <algorithm>
#include <array>
#include <bit>
#include <climits>
#include <cstring>

namespace parcc::runtime {
namespace {

thread_local constinit const PrivateCopies::View *ownView = nullptr;

bool isSums(const parcc_work_array &array) {
  return array.parcc_use == PARCC_USE_INTEGER_SUMS || array.parcc_use == PARCC_USE_FLOAT_SUMS;
}
long roomFor(long bytes) { return (bytes / copyAlignment + 3) * copyAlignment; }

/// Calls `use` with the number that adding leaves every other as it is, in the array's type.
template <class Use> void withZero(const parcc_work_array &array, Use use) {
  if (array.parcc_use == PARCC_USE_FLOAT_SUMS)
    array.parcc_element_bytes == sizeof(float) ? use(-0.0F) : use(-0.0);
  else
    array.parcc_element_bytes == sizeof(int) ? use(0U) : use(0UL);
}

/// The range may be larger than the array, so an element that nothing was added to is left alone.
template <class Number> void addTo(char *whole, const char *part, long bytes, Number zero) {
  using Bytes = std::array<char, sizeof(Number)>;
  constexpr long size = sizeof(Number);
  for (long offset = 0; offset + size <= bytes; offset += size)
    if (std::memcmp(part + offset, std::bit_cast<Bytes>(zero).data(), size) != 0)
      PARCC_UNALIGNED(Number, whole + offset) += PARCC_UNALIGNED(Number, part + offset);
}

/// The bytes between those that an iteration writes may be constant, or belong to another array.
template <class Unit>
void copyChanges(char *to, const char *after, const char *before, long bytes) {
  for (long offset = 0; offset + long(sizeof(Unit)) <= bytes; offset += sizeof(Unit))
    if (const Unit value = PARCC_UNALIGNED(Unit, after + offset);
        value != PARCC_UNALIGNED(Unit, before + offset))
      PARCC_UNALIGNED(Unit, to + offset) = value;
}

} // namespace

long bytesOfSums(const Body &body) {
  long bytes = 0;
  for (const parcc_work_array &array : body.arrays())
    bytes += isSums(array) ? std::min(bytesOf(array), 1L << 40) : 0;
  return bytes;
}

bool sumsFloatArrays(const Body &body) {
  return std::ranges::count(body.arrays(), PARCC_USE_FLOAT_SUMS, &parcc_work_array::parcc_use) != 0;
}

PrivateCopies::PrivateCopies(const Body &body, long threads, long chunks)
    : work(body.workArrays()), states(body.states), threads(threads), chunks(chunks) {
  if (threads > 1 || states || sumsFloatArrays(body))
    arrays = body.arrays();
}

long PrivateCopies::copiesOf(const parcc_work_array &array) const {
  return isState(array) ? 0 : isSums(array) ? chunks : threads + 2;
}

/// The copies of each array are followed by those of its holder.
long PrivateCopies::offsetOf(std::size_t array) const {
  long offset = 0;
  for (const parcc_work_array &before : arrays.first(array))
    offset +=
        copiesOf(before) * roomFor(bytesOf(before)) + threads * roomFor(before.parcc_holder_bytes);
  return offset;
}

long PrivateCopies::bytes() const {
  constexpr long most = 1L << 36;
  if (std::ranges::any_of(
          arrays, [](const auto &each) { return bytesOf(each) > most || bytesOf(each) < 0; }))
    return LONG_MAX / 2;
  return offsetOf(arrays.size());
}

char *PrivateCopies::startOf(const parcc_work_array &array, long copy) const {
  return alignedAs(array.parcc_start + array.parcc_low,
                   memory + offsetOf(&array - arrays.data()) + copy * roomFor(bytesOf(array))) -
         array.parcc_low;
}

char *PrivateCopies::startOf(const parcc_work_array &array, long rank, long chunk) const {
  if (isState(array))
    return states ? states->startOf(&array - arrays.data(), chunk) : at(array.parcc_start);
  return startOf(array, isSums(array) ? chunk : chunk == chunks - 1 ? threads : rank);
}

/// Arrays with one holder share the copies that belong to the first.
char *PrivateCopies::holderOf(const parcc_work_array &array, long rank) const {
  const parcc_work_array &first =
      *std::ranges::find(arrays, array.parcc_holder, &parcc_work_array::parcc_holder);
  return alignedAs(first.parcc_holder, memory + offsetOf(&first - arrays.data()) +
                                           copiesOf(first) * roomFor(bytesOf(first)) +
                                           rank * roomFor(first.parcc_holder_bytes));
}

bool PrivateCopies::prepare(char *room) {
  memory = room;
  for (const parcc_work_array &array : arrays) {
    if (array.parcc_holder != 0 &&
        !parcc_is_readable(at(array.parcc_holder), 0, array.parcc_holder_bytes))
      return false;
    for (long rank = 0; array.parcc_holder != 0 && rank < threads; ++rank)
      std::memcpy(holderOf(array, rank), at(array.parcc_holder), array.parcc_holder_bytes);
    if (array.parcc_use != PARCC_USE_INSPECTED || !needsCopyIn(*work, &array - arrays.data()))
      continue;
    if (!parcc_is_readable(at(array.parcc_start), array.parcc_low, array.parcc_high))
      return false;
    for (long copy = 0; copy < copiesOf(array); ++copy)
      std::memcpy(startOf(array, copy) + array.parcc_low, at(array.parcc_start + array.parcc_low),
                  bytesOf(array));
  }
  return true;
}

void PrivateCopies::merge(long chunk) const {
  for (const parcc_work_array &array : arrays) {
    char *whole = at(array.parcc_start + array.parcc_low);
    const char *part = startOf(array, 0, chunk) + array.parcc_low;
    if (isSums(array))
      withZero(array, [&](auto zero) { addTo(whole, part, bytesOf(array), zero); });
    else if (isState(array) && states && chunk == chunks - 1)
      copyChanges<char>(whole, part, states->originalOf(&array - arrays.data()) + array.parcc_low,
                        bytesOf(array));
    else if (array.parcc_use != PARCC_USE_INSPECTED || chunk != chunks - 1)
      continue;
    else if (needsCopyIn(*work, &array - arrays.data()))
      (writesWholeWords(*work, &array - arrays.data())
           ? copyChanges<long>
           : copyChanges<char>)(whole, part, startOf(array, threads + 1) + array.parcc_low,
                                bytesOf(array));
    else
      std::memcpy(whole, part, bytesOf(array));
  }
}

PrivateCopies::View::View(const PrivateCopies &privateCopies, long rank)
    : privateCopies(privateCopies), rank(rank), around(ownView) {
  if (privateCopies.work)
    ownView = this;
}

PrivateCopies::View::~View() { ownView = around; }

void PrivateCopies::View::enter(long next) {
  chunk = next;
  for (const parcc_work_array &array : privateCopies.arrays) {
    char *start = privateCopies.startOf(array, rank, chunk);
    for (long index = 0; index < array.parcc_pointers; ++index) {
      const long offset = array.parcc_offset + index * long(sizeof(void *));
      PARCC_UNALIGNED(char *, privateCopies.holderOf(array, rank) + offset) =
          start +
          (PARCC_UNALIGNED(char *, at(array.parcc_holder + offset)) - at(array.parcc_start));
    }
    if (isSums(array))
      withZero(array, [&](auto zero) {
        for (long offset = array.parcc_low; offset < array.parcc_high; offset += sizeof zero)
          PARCC_UNALIGNED(decltype(zero), start + offset) = zero;
      });
  }
}

void *PrivateCopies::View::copyFor(std::size_t number) const {
  if (privateCopies.arrays.empty())
    return nullptr;
  const parcc_work_array &array = privateCopies.arrays[number];
  return array.parcc_holder != 0 ? privateCopies.holderOf(array, rank)
                                 : privateCopies.startOf(array, rank, chunk);
}

void *PrivateCopies::View::findGlobal(long address) const {
  for (const parcc_work_array &array : privateCopies.arrays)
    if (array.parcc_is_global &&
        address == (array.parcc_holder != 0 ? array.parcc_holder : array.parcc_start))
      return copyFor(&array - privateCopies.arrays.data());
  return around ? around->findGlobal(address) : nullptr;
}

} // namespace parcc::runtime

using parcc::runtime::ownView;

[[gnu::nothrow]] void *parcc_stand_in(long number, const volatile void *original) {
  void *own = ownView->copyFor(number);
  return own ? own : const_cast<void *>(original);
}

[[gnu::nothrow]] void *parcc_own(const volatile void *global) {
  void *own = ownView ? ownView->findGlobal(reinterpret_cast<long>(global)) : nullptr;
  return own ? own : const_cast<void *>(global);
}

[[gnu::nothrow]] int parcc_has_work_arrays() { return ownView != nullptr; }
