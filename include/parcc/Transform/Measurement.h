// An inspector for subscripts that depend on data. Copies of an array, and checks for overlap,
// need the range of its subscripts. A first pass computes only those:
//
//                                    for (i …) least = min(least, p[i]), most = max(most, p[i]);
//   for (i …)                  =>    check that a[least … most] overlaps nothing;
//     a[p[i]] += costly(i);          for (i …) copy_of_a[p[i]] += costly(i);
#pragma once
#include "parcc/Analysis/Model.h"

namespace parcc {

/// Sets `Model::measurement` and the spans that it finds, if that pass cannot fault and is much
/// less work than the nest.
void measureScatters(Model &model, FloatMode mode);
/// The same for arrays that a device needs copies of, whatever the nest does with them.
void measureForDevice(Model &model, const std::vector<ArrayId> &arrays);

} // namespace parcc
