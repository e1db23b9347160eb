// Turns a value into words that end in a zero byte, and back. A type takes part through a function
// `fields(codec, value)` that lists its members, once for both directions.
#pragma once
#include "llvm/ADT/StringRef.h"
#include <map>
#include <optional>
#include <vector>

namespace parcc::driver {

class Codec {
public:
  template <class T> static std::string encode(T value) {
    Codec codec;
    codec(value);
    return codec.written;
  }
  template <class T> static T decode(llvm::StringRef bytes) {
    Codec codec;
    codec.unread = bytes;
    T value = {};
    codec(value);
    return value;
  }

  template <class... Ts> void operator()(Ts &...values) { (pass(values), ...); }

private:
  std::string written;
  std::optional<llvm::StringRef> unread;

  template <class T> void pass(T &value) {
    if constexpr (std::is_class_v<T>) {
      fields(*this, value);
    } else if (unread) {
      const auto [word, rest] = unread->split('\0');
      long number = 0;
      value = static_cast<T>(word.getAsInteger(10, number) ? 0 : number);
      unread = rest;
    } else {
      written += std::to_string(static_cast<long>(value)) + '\0';
    }
  }

  /// Each element takes a byte at least, which bounds the count in a damaged text.
  std::size_t passCount(std::size_t count) {
    pass(count);
    return unread ? std::min(count, unread->size()) : count;
  }

  void pass(std::string &text) {
    const std::size_t size = passCount(text.size());
    if (!unread) {
      written += text;
      return;
    }
    text = unread->take_front(size);
    unread = unread->drop_front(size);
  }

  template <class T> void pass(std::vector<T> &values) {
    values.resize(passCount(values.size()));
    for (T &value : values)
      pass(value);
  }

  template <class T> void pass(std::optional<T> &value) {
    if (passCount(value.has_value()) != 0)
      pass(value ? *value : value.emplace());
  }

  template <class Key, class Value> void pass(std::map<Key, Value> &map) {
    std::vector<std::pair<Key, Value>> entries(map.begin(), map.end());
    pass(entries);
    map = {entries.begin(), entries.end()};
  }

  template <class A, class B> void pass(std::pair<A, B> &pair) { (*this)(pair.first, pair.second); }
};

} // namespace parcc::driver
