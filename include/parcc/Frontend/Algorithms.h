#pragma once
#include "llvm/ADT/Twine.h"

namespace parcc {

/// Whether a call of the standard function of this name may become a nest.
inline bool isAlgorithmName(llvm::StringRef name) {
  constexpr llvm::StringRef names =
      " accumulate adjacent_difference copy copy_if copy_n count count_if exclusive_scan fill "
      "fill_n for_each for_each_n generate generate_n inclusive_scan inner_product iota "
      "max_element min_element partial_sum reduce replace replace_if transform transform_reduce ";
  return names.contains((" " + name + " ").str());
}

/// The same for one that ends at its first hit.
inline bool isSearchName(llvm::StringRef name) {
  return llvm::StringRef(" all_of any_of find_if find_if_not none_of ")
      .contains((" " + name + " ").str());
}

} // namespace parcc
