// What the host's code in a data scope calls before it touches memory.
#include "Choice.h"
#include "threads/Environment.h"
#include <malloc.h>

using namespace parcc::runtime;

__thread parcc_scope_state parcc_scope;

namespace {

void prepare(Residency &residency, int use, Range range) {
  if (use == PARCC_FREE)
    return residency.release(range);
  chargeForTraffic(residency.directory.bytesIn(range, use == PARCC_READ));
  if (use == PARCC_READ)
    residency.fetch(range);
  else
    residency.settle(range);
}

template <class Action> void withResidency(Action action) {
  Residency *residency = Residency::current();
  if (!residency)
    return;
  const ErrnoKeeper keeper;
  const CancellationGuard guard;
  action(*residency);
  Residency::closeIfEmpty();
}

Address wordAt(Address address) {
  Address word = 0;
  std::memcpy(&word, reinterpret_cast<void *>(address), sizeof word);
  return word;
}

/// The place after the parenthesis that closes this list.
const char *skipLayout(const char *layout) {
  for (int depth = 1; depth > 0; ++layout)
    depth += (*layout == '(') - (*layout == ')');
  return layout;
}

/// The object's own bytes are valid on the host. A write may also free a buffer.
void prepareBuffers(Residency &residency, int use, Address object, const char *layout) {
  while (*layout != '\0' && *layout != ')') {
    char *rest = nullptr;
    const Address owner = object + std::strtoul(layout, &rest, 10);
    const Address first = wordAt(owner), second = wordAt(owner + sizeof(Address)),
                  third = wordAt(owner + 2 * sizeof(Address));
    // A short string lies within its object. A long one has its capacity in the third word.
    Range buffer = first == owner + 2 * sizeof(Address) ? Range() : Range{first, first + third + 1};
    if (*rest == '(') {
      buffer = {first, third};
      const std::size_t elementBytes = std::strtoul(rest + 1, &rest, 10);
      if (*rest == ',') {
        residency.fetch(buffer);
        for (Address element = first; element < second; element += elementBytes)
          prepareBuffers(residency, use, element, rest + 1);
      }
    }
    layout = *rest == '$' ? rest + 1 : skipLayout(rest);
    prepare(residency, use, buffer);
    if (use == PARCC_WRITE)
      residency.release(buffer);
  }
}

/// Returns whether the device has made the copy, which it does if only it has the source.
bool copyOnDevice(Residency &residency, Range to, Range from) {
  Use uses[] = {{from, from.begin, PARCC_COPY_IN}, {to, to.begin, PARCC_COPY_OUT}};
  if (parcc_scope.parcc_mode != PARCC_OPENED || to.overlaps(from) ||
      residency.directory.bytesIn(from, true) <= from.size() / 2 || !residency.mayKeep(uses[0]) ||
      !residency.mayKeep(uses[1]))
    return false;
  std::ranges::sort(uses, {}, [](const Use &use) { return use.range.begin; });
  if (residency.load(uses) ||
      residency.device.transfers.copy_within_(residency.addressOf(to.begin),
                                              residency.addressOf(from.begin), from.size())) {
    residency.settle(Range::everything());
    return false;
  }
  residency.endStores(uses);
  return true;
}

} // namespace

void parcc_host_uses_all(int use) {
  withResidency([&](Residency &residency) { prepare(residency, use, Range::everything()); });
}

void parcc_host_uses_range(int use, const void *base, long low, long high) {
  withResidency([&](Residency &all) { prepare(all, use, Range::from(base, low, high)); });
}

void parcc_host_uses_element(int use, const volatile void *object, unsigned long bytes) {
  const Range range = Range::at(object, bytes);
  if (const Residency *residency = Residency::current();
      residency && residency->directory.bytesIn(range, use == PARCC_READ) != 0)
    withResidency([&](Residency &all) { prepare(all, use, all.withNeighbours(range)); });
}

void parcc_host_uses_owner(int use, const volatile void *object, unsigned long bytes,
                           const char *layout) {
  withResidency([&](Residency &residency) {
    const Range range = Range::at(object, bytes);
    if (*layout != '\0')
      residency.fetch(range);
    prepareBuffers(residency, use, range.begin, layout);
    prepare(residency, use, range);
  });
}

void parcc_free(void *block) {
  withResidency([&](Residency &all) { all.release(Range::at(block, malloc_usable_size(block))); });
  std::free(block);
}

void *parcc_memmove(void *to, const void *from, unsigned long bytes) {
  bool isDone = false;
  withResidency([&](Residency &residency) {
    isDone = copyOnDevice(residency, Range::at(to, bytes), Range::at(from, bytes));
    if (isDone)
      return;
    prepare(residency, PARCC_READ, Range::at(from, bytes));
    residency.discard(Range::at(to, bytes));
  });
  return isDone ? to : std::memmove(to, from, bytes);
}

void *parcc_memset(void *to, int value, unsigned long bytes) {
  withResidency([&](Residency &residency) { residency.discard(Range::at(to, bytes)); });
  return std::memset(to, value, bytes);
}

void parcc_qsort(void *first, unsigned long count, unsigned long bytes,
                 int (*compare)(const void *, const void *)) {
  withResidency(
      [&](Residency &all) { prepare(all, PARCC_WRITE, Range::at(first, count * bytes)); });
  std::qsort(first, count, bytes, compare);
}
