// The user's headers, as far as it takes to put rewritten text in their place.
#pragma once
#include "parcc/Support/Place.h"
#include <map>
#include <optional>
#include <set>
#include <vector>

namespace parcc::ir {

/// One `#include` that the preprocessor obeyed.
struct Inclusion {
  std::string includer, included;
  std::size_t begin = 0, end = 0; ///< byte offsets, from the `#` to the end of the name
  Place place;                    ///< of its end, as `__FILE__` and `__LINE__` give it
  bool wasEntered = false;        ///< as opposed to skipped, because of a guard
  bool isBesideIncluder = false;  ///< found relative to the includer, not by a search path
  /// For `-include`, which counts as a directive before the main file's text: its operand.
  std::string forcedName = {};
  bool isOfSystem = false; ///< known only for a forced one
};

struct Header {
  std::string text;
  bool hasPragmaOnce = false;
};

struct Headers {
  std::string mainFile;
  /// Those whose text may stand in for their `#include`: the user's own, and read just once.
  std::map<std::string, Header> movable;
  std::vector<Inclusion> inclusions;
  /// Whether the compiler can be called without its `-include` flags, so that their headers move.
  bool mayMoveForced = false;

  /// The headers that must be written into the main file for `header` to be: itself, those on the
  /// way to it, and those that would bring in a second copy. Nothing if one is not movable.
  std::optional<std::set<std::string>> movingWith(const std::string &header) const;
};

} // namespace parcc::ir
