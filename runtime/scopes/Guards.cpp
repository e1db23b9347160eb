// What the host's code in a data scope calls before it touches memory.
#include "Guards.h"
#include "RemoteMemory.h"
#include "parcc/session.h"
#include "threads/Environment.h"
#include "threads/Stack.h"
#include <array>
#include <dlfcn.h>
#include <malloc.h>

using namespace parcc::runtime;

__thread parcc_scope_state parcc_scope;

namespace {

/// A library that the program loads calls the program's functions, where it has them. A link must
/// thus take guards and sessions together, or the two would each have a `RemoteMemory` of their
/// own.
[[gnu::used]] constexpr auto linksSessions = parcc_cuda_plan;

void prepare(RemoteMemory &remote, int use, const Rows &rows) {
  if (use == PARCC_FREE)
    return remote.release(rows.hull);
  remote.charge(rows, use == PARCC_READ);
  if (use == PARCC_READ)
    remote.fetch(rows);
  else
    remote.settle(rows);
}

template <class Action> void withRemote(Action action) {
  RemoteMemory *remote = RemoteMemory::current();
  if (!remote)
    return;
  const ErrnoKeeper keeper;
  const CancellationGuard guard;
  action(*remote);
  remote->finishCall();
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
void prepareBuffers(RemoteMemory &remote, int use, Address object, const char *layout) {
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
        remote.fetch(buffer);
        for (Address element = first; element < second; element += elementBytes)
          prepareBuffers(remote, use, element, rest + 1);
      }
    }
    layout = *rest == '$' ? rest + 1 : skipLayout(rest);
    prepare(remote, use, buffer);
    if (use == PARCC_WRITE)
      remote.release(buffer);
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

void releaseBlock(RemoteMemory &remote, void *block) {
  remote.release(Range::at(block, malloc_usable_size(block)));
}

} // namespace

void parcc::runtime::prepareForHost(int use, const Rows &rows) {
  withRemote([&](RemoteMemory &remote) { prepare(remote, use, rows); });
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
  RemoteMemory *remote = RemoteMemory::current();
  if (remote && remote->areGuardsTooCostly())
    parcc_host_uses_all(PARCC_WRITE);
  else if (remote && remote->holds(range, use == PARCC_READ))
    prepareForHost(use, remote->withNeighbours(range));
}

void parcc_host_uses_owner(int use, const volatile void *object, unsigned long bytes,
                           const char *layout) {
  withRemote([&](RemoteMemory &remote) {
    const Range range = Range::at(object, bytes);
    if (*layout != '\0')
      remote.fetch(range);
    prepareBuffers(remote, use, range.begin, layout);
    prepare(remote, use, range);
  });
}

void parcc_host_deletes(const volatile void *block, Allocator allocateOne, Allocator allocateMany) {
  withRemote([&](RemoteMemory &remote) {
    if (isOfLibrary(allocateOne) && isOfLibrary(allocateMany))
      releaseBlock(remote, const_cast<void *>(block));
    else
      prepare(remote, PARCC_WRITE, Range::everything());
  });
}

int parcc_is_variable(const volatile void *object) {
  const ErrnoKeeper keeper;
  return mayHoldVariables(PARCC_ADDRESS(object), PARCC_ADDRESS(object) + 1);
}

void parcc_free(void *block) {
  withRemote([&](RemoteMemory &remote) { releaseBlock(remote, block); });
  std::free(block);
}

void *parcc_memmove(void *to, const void *from, unsigned long bytes) {
  bool isDone = false;
  withRemote([&](RemoteMemory &remote) {
    isDone = remote.copy(Range::at(to, bytes), Range::at(from, bytes));
    if (isDone)
      return;
    prepare(remote, PARCC_READ, Range::at(from, bytes));
    remote.discard(Range::at(to, bytes));
  });
  return isDone ? to : std::memmove(to, from, bytes);
}

void *parcc_memset(void *to, int value, unsigned long bytes) {
  withRemote([&](RemoteMemory &remote) { remote.discard(Range::at(to, bytes)); });
  return std::memset(to, value, bytes);
}

void parcc_qsort(void *first, unsigned long count, unsigned long bytes,
                 int (*compare)(const void *, const void *)) {
  prepareForHost(PARCC_WRITE, Range::at(first, count * bytes));
  std::qsort(first, count, bytes, compare);
}
