#pragma once
#include "parcc/IR/Region.h"
#include "parcc/Support/Tracer.h"

namespace parcc {

/// A region in the form that Analysis reads, with the same meaning.
///
/// - Memory at a fixed address is a promoted scalar, unless the region also reaches it as part of
/// an array and
///   no bound or address needs it.
/// - Every loop whose trip count is known on entry is a `For`, and its induction variables are
///   closed forms of the counter, with their final values assigned after the loop.
/// - Addresses, bounds and conditions are spelled out in counters, inputs and promoted scalars
/// wherever they
///   can be. An address is a chain of `Offset`s on an input, a promoted scalar, an allocation or a
///   load.
/// - A jump that only skips the rest of an iteration or of a call has become an `If`, where that
///   copies no code. Nothing is computed that is never used.
struct NormalRegion {
  ir::Region region;
  /// What each loop needed, as in "induction k".
  std::vector<std::pair<LoopId, std::string>> needs;
};

/// Whether the random generators of the outermost loops get closed forms.
enum class Generators : std::uint8_t { Leave, Jump };

/// In their order. Each is a stage of the `Tracer`, whenever it changes the region.
inline constexpr std::array normalizationSteps = {
    "simplify",           "promote-scalars",      "count-loops",      "solve-inductions",
    "unroll-short-loops", "rebase-loops",         "unroll-rotations", "index-pointers",
    "keep-indices",       "remember-best-values", "sink-loads",       "uncoalesce-loops",
    "jump-generators"};

Refusable<NormalRegion> normalize(const ir::Region &region, Generators generators,
                                  const Tracer &trace);

/// Gives the region an `EarlyExit` if its last loop, like a solver's, holds counted loops and runs
/// until a test of their results. Analysis can then look into that loop.
ir::Region withEarlyExit(const ir::Region &region);

/// If the region is one search with a cheap test, through a container or a declared array: the same
/// as a reduction over the whole range, which a device can run.
std::optional<ir::Region> searchAsReduction(const ir::Region &region);

} // namespace parcc
