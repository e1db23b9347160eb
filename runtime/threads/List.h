#pragma once
#include <cstdlib>
#include <type_traits>
#include <utility>

namespace parcc::runtime {

/// A vector that neither throws nor needs the C++ library at link time.
template <class T>
  requires std::is_trivially_copyable_v<T>
class List {
public:
  List() = default;
  List(const List &) = delete;
  List &operator=(const List &) = delete;
  ~List() { std::free(items); }

  /// Null if memory is short.
  T *add(const T &item) {
    if (size == capacity) {
      const std::size_t larger = 2 * capacity + 16;
      void *moved = std::realloc(items, larger * sizeof(T));
      if (!moved)
        return nullptr;
      items = static_cast<T *>(moved);
      capacity = larger;
    }
    items[size] = item;
    return &items[size++];
  }

  void clear() { size = 0; }
  void swap(List &other) noexcept {
    std::swap(items, other.items);
    std::swap(size, other.size);
    std::swap(capacity, other.capacity);
  }

  T *begin() const { return items; }
  T *end() const { return items + size; }

private:
  T *items = nullptr;
  std::size_t size = 0, capacity = 0;
};

} // namespace parcc::runtime
