// In a data scope, the host's copy of an array may be stale. Generated code that runs on the host
// first tells the runtime what it will touch. For the threads target, all of this is empty.
#pragma once
#include "Lowering.h"

namespace parcc::lowering {

Expr gpuHoldsData(const Lowering &lowering);
Expr isInDataScope(const Lowering &lowering);

/// The same call for a range, made to the function that also takes its rows.
Invoke withRows(Invoke use, const std::string &function, const Span::Rows &rows);

/// Before the scalar is loaded, and before it is stored.
Block usePromoted(const Lowering &lowering, const PromotedScalar &promoted);
/// The checks, each after a fetch of the arrays that it reads.
Block withReadsFetched(const Lowering &lowering, const Block &checks);
Block fetchAll(const Lowering &lowering);
/// Before the table's row pointers are read.
Block fetchTable(const Lowering &lowering, const RowTable &rows);
/// After the checks, for a nest that runs on the host.
Block useArraysOnHost(const Lowering &lowering);

/// Whether only its function can reach the scalar, so that no data scope holds it.
bool isPrivateToFunction(const Region &region, const PromotedScalar &promoted);

} // namespace parcc::lowering
