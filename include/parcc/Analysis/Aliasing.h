#pragma once
#include "parcc/Analysis/Model.h"

namespace parcc {

/// Memory that the region touches: an array, or promoted scalars at constant offsets from one base.
struct Area {
  std::string name;
  ir::Expr base;            ///< null for rows
  std::optional<Span> span; ///< of each row, for rows
  std::optional<ArrayId> array;
  bool isWritten;
  Place place = {}; ///< of an access
};

/// What must be tested before the region, so that different arrays and promoted scalars are
/// different memory.
struct AliasChecks {
  std::vector<Area> areas;
  std::vector<std::pair<unsigned, unsigned>> pairs; ///< of areas that must not overlap
  /// The pairs of arrays that may instead be the very same.
  std::vector<const SharedBase *> inPlace;
  /// If there are rows: the areas that are to be sorted by address and compared in one sweep.
  std::vector<unsigned> swept;
  /// An array of unknown footprint that is only read, and a written area that no read may hit.
  std::vector<std::pair<unsigned, unsigned>> watched;
  /// `#pragma parcc independent` stands in for a check, so areas may overlap within an iteration.
  bool isIncomplete = false;
};

/// Refuses where an overlap can be neither ruled out nor tested.
Refusable<AliasChecks> planAliasChecks(const Model &model);

/// Two areas whose check fails for all but the smallest sizes.
struct CertainOverlap {
  Refusal refusal;
  ir::Var first, second; ///< the inputs of one origin that they are reached through, or null
};
std::optional<CertainOverlap> findCertainOverlap(const Model &model, const AliasChecks &checks);

/// The region with the input `second` as an offset from `first`, so that one array holds both.
ir::Region withOneBase(ir::Region region, const ir::Var &first, const ir::Var &second);

/// The address without its constant offsets, and their sum.
std::pair<ir::Expr, std::int64_t> peelConstants(ir::Expr address);

} // namespace parcc
