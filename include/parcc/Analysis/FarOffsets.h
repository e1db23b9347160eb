// Two ranges of one array may lie a distance apart that is known only at run time:
//
//   for (i = 0; i < n; ++i)
//     a[i] = a[i + gap];   // carries nothing if `gap >= n`
#pragma once
#include "parcc/Analysis/Dependences.h"

namespace parcc {

/// The dependences that remain if the region's one loop is assumed to carry none that an offset
/// can avoid.  Nothing if there is no
/// such dependence.
std::optional<Dependences> assumeFarOffsets(const Dependences &dependences);

} // namespace parcc
