#pragma once
#include "References.h"

namespace parcc {

/// Gives each array its dimensions, span and pointer, and each statement its accesses to memory.
/// `counters` has the counter of each loop of the model.
std::optional<Refusal> describeArrays(AffineEvaluator &evaluator, Model &model,
                                      const ReferenceFinder &found,
                                      const std::vector<ir::Var> &counters);

/// { S[i] -> A[a] }: what the reference touches, if it has these subscripts.
isl::map elementsOf(AffineEvaluator &evaluator, Model &model, const Reference &reference,
                    const std::vector<Polynomial> &subscripts, std::int64_t unit);

/// `accesses` has one for the position of each reference.
std::vector<SharedBase> findSharedBases(AffineEvaluator &evaluator, Model &model,
                                        const ReferenceFinder &found,
                                        const std::map<std::size_t, Access> &accesses,
                                        const std::map<ArrayId, Layout> &layouts);

/// Gives a span to each array of scattered updates whose subscripts the code tests or clamps.
void boundByGuards(Model &model, Ranges &ranges);

/// Withdraws what the arrays say of tables of tables, where listing their rows before the region
/// would follow a pointer or read an entry that the region itself does not.
void limitRowListing(AffineEvaluator &evaluator, Model &model,
                     const std::vector<Reference> &references);

/// Makes an array of each variable that passes between statements or out of the region.
void describeScalars(Model &model, const Ranges &ranges, const std::vector<ir::Var> &counters);

/// The promoted scalars whose values may be read after the region.
ir::VarSet liveAtExit(const ir::Region &region);

/// The dimensions of the loops around a statement, as its tuple.
isl::multi_id instanceOf(const Model &model, isl::ctx ctx, StatementId statement,
                         const std::vector<LoopIndex> &loops);

} // namespace parcc
