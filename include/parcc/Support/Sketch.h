// A small sample of a nest's iterations, for a picture.
#pragma once
#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace parcc {

/// One parallel phase, in two dimensions: those of the source, and those that workers share out.
struct Sketch {
  using Position = std::array<std::int64_t, 2>;
  struct Point {
    unsigned statement; ///< counted from 0 within the sketch
    Position before, after;
  };
  struct Arrow {
    unsigned from, to; ///< indices of points
    bool isRelaxed;    ///< a private copy, a reduction or a scan stands in for it
  };

  unsigned line = 0;
  std::array<std::string, 2> loops, axes; ///< the second is empty for a single loop
  std::array<std::int64_t, 2> tile = {};  ///< 0 along an axis that is not tiled
  unsigned sharedAxes = 1;
  bool isPipeline = false;
  std::vector<Point> points = {};
  std::vector<Arrow> arrows = {};
};

} // namespace parcc
