// Each access of a kept body as a range of addresses, for one iteration.
#pragma once
#include "Iteration.h"

namespace parcc::effects {

struct Section {
  const Access *access;
  const llvm::BasicBlock *block;
  Polynomial start, bytes;
  /// It stands for the buffer of the container that lies there.
  bool isOwned;
  Facts facts = {};
  bool isRow = false; ///< of a declared array, or a record in one
};

/// Nothing if the access has no known extent.
std::optional<std::vector<Section>> sectionsOf(const Access &access, Symbolic &values);

/// For an address that is a choice among others, as the best element so far is: one for each.
std::vector<Section> splitChoices(const Section &section, Symbolic &values);

/// The largest element or row of a declared array that holds the section, and that moves with the
/// counter as the section does. For `a[i][k][2]` in a loop over `i`, that is `a[i]`.
Section widenToRow(const Section &section, Symbolic &values);

/// Adds the section, or joins it to one that differs only by constants.
void merge(std::vector<Section> &sections, Section section);

/// The lowest address of some sections and the one past their highest, over the whole loop, less
/// `base`.
struct Hull {
  Spelling low, high;
};
std::optional<Hull> hullOf(llvm::ArrayRef<Section> sections, Symbolic &values,
                           const Polynomial &base = 0, bool staysInRows = true);

void addGuards(std::vector<Check> &checks, llvm::ArrayRef<Spelling> uses);
/// Adds the check, after the guards of the spellings that it uses.
void addCheck(std::vector<Check> &checks, Check check, llvm::ArrayRef<Spelling> uses);

} // namespace parcc::effects
