#pragma once
#include "parcc/Analysis/Model.h"

namespace parcc {

/// Memory that the region touches: an array, or cells at constant offsets from one base.
struct Area {
  std::string name;
  ir::Expr base;            ///< null for rows
  std::optional<Span> span; ///< of each row, for rows
  std::optional<ArrayId> array;
  bool isWritten;
};

/// What must be tested before the region, so that different arrays and cells are different memory.
struct AliasChecks {
  std::vector<Area> areas;
  std::vector<std::pair<unsigned, unsigned>> pairs; ///< of areas that must not overlap
  /// If there are rows: the areas that are to be sorted by address and compared in one sweep.
  std::vector<unsigned> swept;
  /// An array of unknown footprint that is only read, and a written area that no read may hit.
  std::vector<std::pair<unsigned, unsigned>> watched;
};

/// Refuses where an overlap can be neither ruled out nor tested.
Refusable<AliasChecks> planAliasChecks(const Model &model);

/// The address without its constant offsets, and their sum.
std::pair<ir::Expr, std::int64_t> peelConstants(ir::Expr address);

} // namespace parcc
