#pragma once
#include "parcc/Transform/Schedule.h"

namespace parcc {

/// Says how an order differs from the source's: as interchange and skewing, with the matrix T and
/// the distances d and T·d, and as shifting and fusion. With `asWavefront`, the first two loops of
/// the order advance along their diagonal.
Transforms classifyOrder(const Model &model, const ScheduleForest &order, unsigned depth,
                         const Edges &edges, bool asWavefront);

} // namespace parcc
