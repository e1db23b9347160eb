// How the arrays of a phase lie along the axes that ranks cut. These are estimates for typical
// sizes, which guide choices and the report. Messages come from exact footprints.
#pragma once
#include "parcc/Target/Plan.h"

namespace parcc {

struct Alignment {
  /// The least and the greatest distance of the subscripts from one axis.
  struct Spread {
    std::int64_t least = INT64_MAX, greatest = INT64_MIN;
    bool moves = false;    ///< some access does, with the axis
    bool isUniform = true; ///< all do so alike
    std::optional<std::int64_t> stride = {};
  };
  std::vector<Spread> axes;
  std::vector<std::string> innerLoops = {}; ///< the phase's others that an access moves with
  /// The bytes of each field that is used, by its offset in an element.
  std::map<std::int64_t, std::int64_t> fields = {};
  bool isPredictable = true, isWritten = false;

  std::int64_t bytesOfElement() const;
};

/// Of the arrays that the phase's workers share, along so many of its first axes.
std::map<ArrayId, Alignment> alignmentsOf(const Model &model, const Phase &phase, unsigned axes);

/// How many iterations apart those of a stencil read and write. Nothing for any other phase.
std::optional<std::int64_t> radiusOf(const std::map<ArrayId, Alignment> &alignments);

} // namespace parcc
