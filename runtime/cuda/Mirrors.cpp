#include "Mirrors.h"

namespace parcc::runtime {

Error Allocation::make(const parcc_cuda_driver &driver, std::size_t bytes, std::size_t skipped) {
  const Error error = driver.allocate_(&start, skipped, bytes);
  *this = error ? Allocation() : Allocation{start, static_cast<char *>(start) + skipped};
  return error;
}

Error Allocation::release(const parcc_cuda_driver &driver) {
  return start ? driver.release_(std::exchange(*this, {}).start) : nullptr;
}

std::size_t skipFor(Address base, Address first) {
  constexpr Address deviceAlignment = 256;
  return (base % vectorBytes + (first - base)) % deviceAlignment;
}

Error Mirrors::reserve(Range range, Address base, const Directory &directory) {
  Mirror whole{range.roundedTo(vectorBytes), base};
  const std::span parts = overlapping(mirrors, whole.range);
  if (parts.size() == 1 && parts.front().range.holds(whole.range))
    return nullptr;
  for (const Mirror &part : parts) {
    whole.range = whole.range.hull(part.range);
    whole.merges = std::max(whole.merges, part.merges + 1);
  }
  // A range that keeps growing, as a history does, would otherwise move in every step.
  constexpr unsigned mergesOfGrowth = 3;
  if (const Mirror *next = parts.data() + parts.size(); whole.merges >= mergesOfGrowth) {
    const Address spare = whole.range.size() / 2 / vectorBytes * vectorBytes;
    whole.range.end =
        std::min(whole.range.end + spare, next == mirrors.end() ? UINTPTR_MAX : next->range.begin);
    if (whole.range.begin < parts.front().range.begin)
      whole.range.begin =
          std::max(whole.range.begin - std::min(spare, whole.range.begin),
                   parts.data() == mirrors.begin() ? 0 : (parts.data() - 1)->range.end);
  }
  Error error =
      whole.memory.make(device.driver, whole.range.size(), skipFor(base, whole.range.begin));
  for (const Mirror &part : parts)
    error = error ? error : moveInto(whole, part, directory);
  if (!error) {
    for (Mirror &part : parts)
      release(part);
    error = mirrors.splice(parts.data() - mirrors.begin(), parts.size(), {&whole, 1})
                ? nullptr
                : noHostMemory;
  }
  if (error)
    release(whole);
  return error;
}

Error Mirrors::moveInto(Mirror &whole, const Mirror &part, const Directory &directory) const {
  if (directory.firstIn(part.range).range.isEmpty())
    return nullptr;
  const auto copy = device.transfers.copy_within_;
  const Address first = part.range.begin;
  if (const Error error = copy(whole.at(first), part.memory.data, part.range.size()))
    return error;
  if (!part.shadow.data)
    return nullptr;
  const Error error = addShadow(whole);
  return error ? error : copy(whole.shadowAt(first), part.shadow.data, part.range.size());
}

Error Mirrors::addShadow(Mirror &mirror) const {
  return mirror.shadow.data ? nullptr : mirror.shadow.make(device.driver, mirror.range.size());
}

void Mirrors::releaseUnused(Range range, const Directory &directory) {
  const std::span some = overlapping(mirrors, range);
  std::size_t kept = 0;
  for (Mirror &mirror : some)
    if (directory.firstIn(mirror.range).range.isEmpty())
      release(mirror);
    else
      some[kept++] = mirror;
  mirrors.splice(some.data() + kept - mirrors.begin(), some.size() - kept);
}

/// A failure here loses no data, and the next call shows whether the device still works.
void Mirrors::release(Mirror &mirror) const {
  mirror.memory.release(device.driver);
  mirror.shadow.release(device.driver);
}

} // namespace parcc::runtime
