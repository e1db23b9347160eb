// Finds the contractions among parallel loops, for either target.
#pragma once
#include "Target.h"

namespace parcc {

/// A phase with a shortcut but no axes, if the two members are the rows and columns of any.
std::optional<Phase> contractionsOf(const Model &model, const Chain &chain, unsigned row,
                                    unsigned column);
/// One statement after another. It may have no contraction.
Shortcut contractionsOf(const Model &model, const std::vector<StatementId> &statements,
                        unsigned depth, const Edges &edges, const Member &row,
                        const Member &column);

/// The one loop of the statement that the member follows, if there is just one.
std::optional<unsigned> loopOf(const Model &model, const Member &member, StatementId id,
                               unsigned depth);
/// For the report, with the `means` by which the target runs it.
std::string describe(const Model &model, const Contraction &contraction, const std::string &means);

} // namespace parcc
