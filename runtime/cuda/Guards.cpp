// What the host's code in a data scope calls before it touches memory.
#include "Guards.h"
#include "Choice.h"
#include "threads/Environment.h"
#include "threads/Stack.h"
#include <array>
#include <dlfcn.h>
#include <malloc.h>

using namespace parcc::runtime;

__thread parcc_scope_state parcc_scope;

namespace {

void prepare(Residency &residency, int use, const Rows &rows) {
  if (use == PARCC_FREE)
    return residency.release(rows.hull);
  chargeForTraffic(residency.directory.bytesIn(rows, use == PARCC_READ));
  if (use == PARCC_READ)
    residency.fetch(rows);
  else
    residency.settle(rows);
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

using Allocator = void (*)();

/// The C++ library's own `operator new` gives what `malloc` gives. Any file may replace it.
bool isOfLibrary(Allocator allocator) {
  static thread_local constinit std::array<Allocator, 2> known = {};
  Dl_info place;
  if (std::ranges::count(known, allocator) != 0)
    return true;
  if (!dladdr(reinterpret_cast<void *>(allocator), &place) || !place.dli_fname ||
      !(std::strstr(place.dli_fname, "/libstdc++.so") || std::strstr(place.dli_fname, "/libc++")))
    return false;
  known[1] = std::exchange(known[0], allocator);
  return true;
}

void releaseBlock(Residency &residency, void *block) {
  residency.release(Range::at(block, malloc_usable_size(block)));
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

void parcc::runtime::prepareForHost(int use, const Rows &rows) {
  withResidency([&](Residency &residency) { prepare(residency, use, rows); });
}

void parcc_host_uses_all(int use) { prepareForHost(use, Range::everything()); }

void parcc_host_uses_range(int use, const void *base, long low, long high) {
  prepareForHost(use, Range::from(base, low, high));
}

void parcc_host_uses_rows(int use, const void *base, long low, long high, long first, long width,
                          long pitch) {
  prepareForHost(use, Rows::from(base, low, high, first, width, pitch));
}

void parcc_host_uses_element(int use, const volatile void *object, unsigned long bytes) {
  const Range range = Range::at(object, bytes);
  Residency *residency = Residency::current();
  if (residency && residency->areGuardsTooCostly())
    parcc_host_uses_all(PARCC_WRITE);
  else if (residency && residency->directory.bytesIn(range, use == PARCC_READ) != 0)
    prepareForHost(use, residency->withNeighbours(range));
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

void parcc_host_deletes(const volatile void *block, Allocator allocateOne, Allocator allocateMany) {
  withResidency([&](Residency &residency) {
    if (isOfLibrary(allocateOne) && isOfLibrary(allocateMany))
      releaseBlock(residency, const_cast<void *>(block));
    else
      prepare(residency, PARCC_WRITE, Range::everything());
  });
}

int parcc_is_variable(const volatile void *object) {
  const ErrnoKeeper keeper;
  return mayHoldVariables(PARCC_ADDRESS(object), PARCC_ADDRESS(object) + 1);
}

void parcc_free(void *block) {
  withResidency([&](Residency &residency) { releaseBlock(residency, block); });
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
  prepareForHost(PARCC_WRITE, Range::at(first, count * bytes));
  std::qsort(first, count, bytes, compare);
}
