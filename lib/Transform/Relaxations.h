// The ways to remove a carried dependence. Each gives nothing where it does not apply.
#pragma once
#include "parcc/Transform/Relaxation.h"

namespace parcc {

std::optional<Relaxation> privatize(const Model &model, const LoopPart &part, ArrayId array);

/// `carried` has the dependences that the loop carries through the array.
std::optional<Relaxation> findReduction(const Model &model, const LoopPart &part, ArrayId array,
                                        const std::vector<const Dependence *> &carried);
/// The selection, then its companions.
Relaxations findSelection(const Model &model, const LoopPart &part, ArrayId array);

std::optional<Relaxation> findScan(const Model &model, const LoopPart &part, ArrayId array);
std::optional<Relaxation> findCompaction(const Model &model, const LoopPart &part, ArrayId array,
                                         const Relaxations &scans);

/// The bodies of the statements, one after another, without the loops between them.
ir::Block bodiesOf(const Model &model, const LoopPart &part);

/// Two iterations, with small numbers, that show the dependence.
std::optional<Note> witnessOf(const Model &model, const Dependence &dependence);

} // namespace parcc
