#pragma once
#include <compare>
#include <string>

namespace parcc {

/// A physical position in a source file; `#line` does not move it. Line 0 means nowhere.
struct Place {
  std::string file;
  unsigned line = 0;
  unsigned column = 0;

  explicit operator bool() const { return line != 0; }
  auto operator<=>(const Place &) const = default;
  /// As in `a.cpp:12:3`.
  std::string str() const {
    return file + ':' + std::to_string(line) + ':' + std::to_string(column);
  }
};

} // namespace parcc
