// parcc cannot read another compiler's precompiled header, and reads its source instead.
#pragma once
#include "Flags.h"

namespace parcc::driver {

/// Notes what it was made of at the end of a header that GCC has precompiled with these flags.
void noteSources(const std::string &precompiled, const std::string &source, const Words &flags);

/// Those that the flags force, with its sources in the place of a precompiled one.
Words forcedHeadersOf(const Words &flags);

/// Whether a flag forces a header that GCC has precompiled, but not under parcc.
bool forcesForeignHeader(const Words &flags);

/// The flags with which Clang reads each forced header as text.
Words withHeadersAsText(const Words &flags);

/// Without all that force a header.
Words withoutForcedHeaders(const Words &flags);

} // namespace parcc::driver
