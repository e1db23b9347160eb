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

/// Whether the mode accepts the other grouping that the relaxation brings.
bool isAllowed(const Model &model, const Relaxation &relaxation, FloatMode mode);

/// Fills in `isDeferred` and `readsAhead`. Refuses if a worker could fault where the serial loop
/// does not.
Refusable<Relaxations> withSafeSpeculation(const Model &model, const LoopPart &part,
                                           Relaxations relaxations);

/// The bodies of the statements, one after another, without the loops between them.
ir::Block bodiesOf(const Model &model, const LoopPart &part);

using Carried = std::vector<const Dependence *>;
/// Whether no subscript of either access had to be left open.
bool isAffine(const Model &model, const Dependence &dependence);
/// Whether it stores some bits of a word that a division picks, as for a `vector<bool>`.
bool setsBits(const Model &model, const AccessId &access);
/// The clearest of the dependences in words, with a witness if it `explains`.
Refusal obstacleAmong(const Model &model, const AffineLoop &loop, const Carried &carried,
                      bool explains);
/// Two iterations, with small numbers, that show the dependence. `isOfBits`: its source stands for
/// a bit, but rewrites a word.
std::optional<Note> witnessOf(const Model &model, const Dependence &dependence, bool isOfBits);

/// Where an iteration of the loop holds several of the user's: in which of them the access is.
std::int64_t unrolledCopyOf(const Model &model, const AffineLoop &loop, const AccessId &access);
/// In the iterations that the user wrote.
DistanceVector distancesAsWritten(const Model &model, const Dependence &dependence);

} // namespace parcc
