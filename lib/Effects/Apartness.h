// When a section of one iteration lies apart from a section of every later iteration.
#pragma once
#include "Sections.h"

namespace parcc::effects {

/// Polynomials over invariants that must all be at least 0.
using Conjunction = std::set<Polynomial>;
/// One of these must hold.
using Clause = std::set<Conjunction>;
/// All of these must hold. Without any, the claim is proved.
using Obligations = std::set<Clause>;

/// Nothing if no check could show it, or if a check would fail for all but the smallest sizes.
std::optional<Obligations> whenApart(const Section &earlier, const Section &later,
                                     const Symbolic &values, std::optional<std::int64_t> step,
                                     bool countsUp);

/// As one condition in the user's language.
Spelling spell(const Obligations &obligations, const Symbolic &values);

} // namespace parcc::effects
