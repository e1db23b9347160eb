// parcc cannot read another compiler's precompiled header, and reads its sources instead.
#pragma once
#include "Flags.h"

namespace parcc::driver {

/// Notes what a header was made of, after it has been precompiled with these flags.
void noteSources(const std::string &precompiled, const std::string &source, const Words &flags);

/// What `-include` and `-include-pch` bring in before a file's own text.
struct ForcedHeaders {
  explicit ForcedHeaders(const Words &flags);

  Words headers; ///< with its sources in the place of a precompiled one
  /// The flags with which Clang reads them, and all the others.
  Words readingFlags;
  Words otherFlags;
  /// Whether their text surely means to the compiler what the flags do.
  bool equalText = true;
  bool hasForeign = false; ///< one was precompiled, but not under parcc
};

} // namespace parcc::driver
