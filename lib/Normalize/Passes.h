// The steps of normalization. Each keeps the meaning of a region, and does what it can see now;
// `normalize` repeats them until nothing changes.
#pragma once
#include "Algebra.h"
#include <set>

namespace parcc::normal {

/// Variables go by name here, as that stays the same when normalization starts again.
struct Inductions {
  std::set<std::string> excluded;
  std::set<std::string> solved = {};
  std::vector<std::pair<LoopId, std::string>> needs = {};
};

/// Substitutes the values of variables into their uses, where that is right and shows more.
Block propagate(const Region &region);

/// Removes what affects neither memory, nor a check, nor a promoted scalar that is read after the
/// region.
Block removeDeadCode(const Region &region);

/// Turns jumps into `If`s, and `If`s that only choose a value into expressions.
Block simplifyBranches(const Block &body);

/// Replaces each local object that is only reached at fixed offsets by variables.
Block splitObjects(const Block &body);

/// Moves memory at fixed addresses into promoted scalars. A promoted scalar that is written starts
/// the body with `var = first`.
Region promoteScalars(Region region);

/// A condition on inputs and promoted scalars which implies that the body loads from or stores to
/// `address`, given in its canonical form. Null if none is found.
Expr guardOf(const Block &body, const Expr &address);

/// Records how far the data of each container reaches.
Region addExtents(Region region);

/// A work array stands for memory from the heap, which is right only if it stays in the region.
std::optional<Refusal> findEscape(const Region &region);
/// Generated code stands before the user's functions, and so cannot name one.
std::optional<Refusal> findFunctionAddress(const Region &region);

/// Turns each `Loop` whose trip count is known on entry into a `For`.
Block countLoops(const Block &body);

/// Unrolls the short inner loops of library code, as in `std::max({a, b, c})`, and those that walk
/// a small local array, which can then become variables.
Block unrollShortLoops(const Region &region);

/// Lets a loop from `i * n` to `(i + 1) * n` count from 0, which makes its bounds affine.
Block rebaseLoops(const Block &body);

/// Turns a loop that stores by `t / n` and `t % n` into a loop over each of them.
Block uncoalesceLoops(const Block &body);

/// Moves the checks and sizes that depend on data into `Region::inspection`, where that pays.
Region addInspection(const Region &region);

/// Unrolls a loop that swaps or rotates buffers by their number, so that each pointer is fixed.
Block unrollRotations(const Region &region);

/// Moves the load of an element that is never written into the inner loops that use it, which shows
/// a product of matrices for what it is. Right only under the checks that arrays do not overlap.
Block sinkLoads(const Block &body);

/// Turns `if (a[i] < a[at]) at = i` into `if (a[i] < best) { best = a[i]; at = i; }`.
Block rememberBestValues(const Block &body);

/// Gives closed forms to the variables that a `For` changes by a rule.
Block solveInductions(const Block &body, Inductions &inductions);

/// Gives closed forms to the linear congruential generators of the outermost loops.
Block jumpGenerators(const Block &body, Inductions &inductions);

/// Excludes each cursor, as `k` in `out[k++]`, that was solved in an inner loop but not in the one
/// around it: as written, it is a compaction. Returns whether there was one.
bool excludeHalfSolvedCursors(const Block &body, Inductions &inductions);

/// Turns a pointer that loops or branches move irregularly into a fixed base and an index.
Block indexPointers(const Block &body);

/// Gives the index in `p = base + k` a variable of its own, so that `p` can be spelled out even
/// after `k` has changed. `done` keeps a pointer from being treated twice.
Block keepIndices(const Block &body, VarSet &done);

} // namespace parcc::normal
