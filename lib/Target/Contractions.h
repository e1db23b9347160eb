// Finds the contractions among parallel loops, for either target.
#pragma once
#include "Problem.h"

namespace parcc {

/// A phase with a contraction schedule but no axes, if the two hyperplanes are the rows and columns
/// of any.
std::optional<Phase> contractionsOf(const Model &model, const Chain &chain, unsigned row,
                                    unsigned column);
/// One statement after another. It may have no contraction.
ContractionSchedule contractionsOf(const Model &model, const std::vector<StatementId> &statements,
                                   unsigned depth, const Edges &edges, const Hyperplane &row,
                                   const Hyperplane &column);

/// The one loop of the statement that the hyperplane follows, if there is just one.
std::optional<unsigned> loopOf(const Model &model, const Hyperplane &hyperplane, StatementId id,
                               unsigned depth);
Transform transformOf(const Model &model, const Contraction &contraction,
                      applied::Contraction::Means means);

} // namespace parcc
