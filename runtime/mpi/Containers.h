// The program may replace `operator new`, and count its calls. The runtime must not show there.
#pragma once
#include <cstdlib>
#include <map>
#include <memory>
#include <utility>
#include <vector>

namespace parcc::runtime::mpi {

/// Says so, and ends the whole job.
[[noreturn]] void fail(const char *what);

template <class T> struct Allocator {
  using value_type = T; // NOLINT(readability-identifier-naming)

  Allocator() = default;
  template <class Other> Allocator(const Allocator<Other> &) {}

  T *allocate(std::size_t count) {
    void *memory = std::malloc(count * sizeof(T)); // NOLINT(bugprone-sizeof-expression)
    if (!memory)
      fail("is out of memory");
    return static_cast<T *>(memory);
  }
  void deallocate(T *memory, std::size_t) { std::free(static_cast<void *>(memory)); }
  bool operator==(const Allocator &) const = default;
};

template <class T> using Vector = std::vector<T, Allocator<T>>;
template <class Key, class Value>
using Map = std::map<Key, Value, std::less<>, Allocator<std::pair<const Key, Value>>>;
using Bytes = Vector<char>;
using Words = Vector<long>;

template <class T> std::shared_ptr<T> share(T value) {
  return std::allocate_shared<T>(Allocator<T>(), std::move(value));
}

/// Made at its first use, and never destroyed: nests may run in the program's last destructors.
template <class T> T &instanceOf() {
  static T *const instance = std::construct_at(Allocator<T>().allocate(1));
  return *instance;
}

} // namespace parcc::runtime::mpi
