// Phases that run their contractions by packed panels and register tiles.
#pragma once
#include "../Problem.h"

namespace parcc {

std::vector<Phase> productsOf(const Model &model, const Chain &chain);
/// `orders` are the bodies to choose from for what is not run as a contraction.
std::vector<Phase> productsOf(const Model &model, const std::vector<StatementId> &statements,
                              unsigned depth, const Edges &edges, const Band &band,
                              const std::vector<ScheduleForest> &orders);

} // namespace parcc
