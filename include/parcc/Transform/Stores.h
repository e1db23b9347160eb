// Memory that the original loop does not store to may be read-only, or another thread's.
#pragma once
#include "parcc/Analysis/Model.h"

namespace parcc {

/// `#pragma parcc independent` stands in for the checks that cannot be made. It sets iterations
/// apart, but within one, two pointers may still reach the same element.
bool hasUncheckedArrays(const Model &model);
/// Whether the code stores to memory in such a region, and so may change what any load gives.
bool storesUnchecked(const Model &model, const ir::Block &code);

std::vector<const Access *> accessesOf(const Model &model, ArrayId array);
/// Null unless the array is the program's, and is used.
const Access *firstUseOf(const Model &model, ArrayId array);

/// Whether each access of the array is known to touch exactly one element, all of one size.
bool hasExactAccesses(const Model &model, ArrayId array);

/// Holds if the region certainly stores to every byte of the array's span.
ir::Expr storesToAll(const Model &model, ArrayId array);
/// Whether the statements before `reader` have stored to every element that the region ever stores
/// to, in each iteration of its `depth` outer loops.
bool isFilledBefore(const Model &model, ArrayId array, StatementId reader, unsigned depth);

} // namespace parcc
