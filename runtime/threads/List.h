#pragma once
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <span>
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
  List(List &&other) noexcept { swap(other); }
  List &operator=(const List &) = delete;
  ~List() { std::free(static_cast<void *>(items)); }

  List &operator=(List &&other) noexcept {
    swap(other);
    return *this;
  }

  /// Null if memory is short.
  T *add(const T &item) {
    if (count == capacity && !reserve(2 * capacity + 16))
      return nullptr;
    items[count] = item;
    return &items[count++];
  }
  /// Returns false if memory is short.
  bool assign(std::size_t copies, const T &item) {
    if (copies > capacity && !reserve(copies))
      return false;
    std::fill_n(items, count = copies, item);
    return true;
  }

  /// Puts `others` in the place of `removed` items from `index` on. Returns false if memory is
  /// short.
  bool splice(std::size_t index, std::size_t removed, std::span<const T> others = {}) {
    const std::size_t total = count - removed + others.size();
    if (total > capacity && !reserve(2 * total + 16))
      return false;
    if (removed != others.size())
      std::memmove(static_cast<void *>(items + index + others.size()), items + index + removed,
                   (count - index - removed) * sizeof(T));
    std::ranges::copy(others, items + index);
    count = total;
    return true;
  }

  void clear() { count = 0; }
  void truncate(std::size_t kept) { count = kept; }
  void swap(List &other) noexcept {
    std::swap(items, other.items);
    std::swap(count, other.count);
    std::swap(capacity, other.capacity);
  }

  std::size_t size() const { return count; }
  T &operator[](std::size_t index) const { return items[index]; }
  T *begin() const { return items; }
  T *end() const { return items + count; }

private:
  T *items = nullptr;
  std::size_t count = 0, capacity = 0;

  bool reserve(std::size_t larger) {
    void *moved = std::realloc(static_cast<void *>(items), larger * sizeof(T));
    if (!moved)
      return false;
    items = static_cast<T *>(moved);
    capacity = larger;
    return true;
  }
};

} // namespace parcc::runtime
