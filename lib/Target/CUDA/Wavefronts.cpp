// Finds the tables of a wavefront that a block keeps in shared memory while it runs a tile:
//
//   h[i][j] = f(h[i - 1][j], h[i][j - 1]);   to   tile = the row above, and the column to the left;
//                                                 tile[y][x] = f(tile[y - 1][x], tile[y][x - 1]);
//                                                 h = tile, by rows;
#include "Kernels.h"
#include "parcc/Transform/Stores.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
using namespace ir;
namespace {

constexpr std::int64_t widestHalo = 4;

using Table = WavefrontKernel::Table;

/// Whether each statement lies in just two loops of the phase, which are its axes.
bool isTiledAsWritten(const Model &model, const Phase &phase) {
  return llvm::all_of(phase.statements, [&](StatementId id) {
    const std::vector<LoopIndex> &loops = model.statements[id].loops;
    return loops.size() == phase.depth + 2 &&
           loopsOfAxes(model, phase, id) == std::vector(loops.end() - 2, loops.end());
  });
}

/// `owned` gives each point an element. How far away is the owner of what the access touches?
std::optional<Shift> shiftOf(const isl::map &elements, const isl::map &owned, unsigned depth) {
  const isl::map owners = poly::equalOn(elements.apply_range(owned.reverse()), depth);
  if (owners.is_empty() || !elements.is_single_valued() ||
      !elements.domain().is_subset(owners.domain()))
    return std::nullopt;
  const isl::set distances = poly::differences(owners, depth + 2);
  const auto along = [&](unsigned dimension) {
    const isl::val least = distances.dim_min_val(int(dimension));
    return least.eq(distances.dim_max_val(int(dimension))) ? poly::integerOf(least) : std::nullopt;
  };
  const std::optional<std::int64_t> y = along(depth), x = along(depth + 1);
  return x && y && std::max(std::abs(*x), std::abs(*y)) <= widestHalo ? std::optional(Shift{*x, *y})
                                                                      : std::nullopt;
}

/// Whether the element can be named outside the statement.
bool hasPlainAddress(const Statement &statement, const Access &access) {
  const VarSet own = assignedVars(statement.body);
  return access.isAffine && !access.flat && access.address && !hasLoad(access.address) &&
         !anyOf(access.address, [&](const Expr &part) { return own.contains(part.var()); });
}

/// Whether each instance that may make the store does store to its element, there or in another
/// branch.
bool isCertainStore(const Statement &statement, const Access &access) {
  const Var stored = makeVar("stored", Type::Bool);
  const Block marked = rewriteStmts(statement.body, [&](const Stmt &stmt) -> Block {
    const auto *store = stmt.as<Store>();
    return {store && store->address == access.address ? Assign{stored, boolean(true)} : stmt};
  });
  return access.isCertain || flowOf(marked).assigned.contains(stored);
}

/// Whether each point that may write its element certainly does. The tile stores them all.
bool hasCertainStores(const Model &model, const Table &table) {
  const auto pointsOf = [](const WavefrontKernel::Use &use) {
    return isl::manage(isl_set_reset_tuple_id(use.access->elements.domain().release()));
  };
  isl::set possible = isl::set::empty(pointsOf(table.uses.front()).space()), certain = possible;
  for (const WavefrontKernel::Use &use : table.uses)
    if (use.access->isWrite) {
      isl::set &points =
          isCertainStore(model.statements[use.statement], *use.access) ? certain : possible;
      points = points.unite(pointsOf(use));
    }
  return possible.is_subset(certain);
}

/// Nothing unless each point writes only its own element, and reads only near it.
std::optional<Table> tableAround(const Model &model, const Phase &phase, const Access &reference) {
  const isl::map owned = reference.elements.affine_hull();
  if (!owned.is_single_valued())
    return std::nullopt;
  Table table{.isTransposed =
                  std::abs(reference.strides[phase.depth].value_or(0)) == sizeOf(reference.type)};
  for (const StatementId id : phase.statements)
    for (const Access &access : model.statements[id].accesses) {
      if (access.array != reference.array)
        continue;
      const std::optional<Shift> shift =
          hasPlainAddress(model.statements[id], access) && access.type == reference.type
              ? shiftOf(access.elements, owned, phase.depth)
              : std::nullopt;
      if (!shift || (access.isWrite && (shift->x != 0 || shift->y != 0)))
        return std::nullopt;
      table.uses.push_back({id, &access, *shift});
      table.least = {std::min(table.least.x, shift->x), std::min(table.least.y, shift->y)};
      table.greatest = {std::max(table.greatest.x, shift->x), std::max(table.greatest.y, shift->y)};
    }
  return hasCertainStores(model, table) ? std::optional(table) : std::nullopt;
}

std::optional<Table> tableOf(const Model &model, const Phase &phase, ArrayId id) {
  const Array &array = model.arrays[id];
  if ((array.kind != Array::Kind::Memory && array.kind != Array::Kind::Local) || !array.span)
    return std::nullopt;
  for (const StatementId statement : phase.statements)
    for (const Access &access : model.statements[statement].accesses)
      if (access.array == id && access.isAffine && access.type != Type::Ptr)
        if (std::optional<Table> table = tableAround(model, phase, access))
          return table;
  return std::nullopt;
}

} // namespace

WavefrontKernel planWavefront(const Problem &problem, const Phase &phase) {
  const Model &model = problem.model;
  WavefrontKernel kernel;
  if (hasUncheckedArrays(model) || !isTiledAsWritten(model, phase))
    return kernel;
  for (ArrayId id = 0; id < model.arrays.size(); ++id)
    if (const std::optional<Table> table = tableOf(model, phase, id))
      kernel.tables.push_back(*table);
  const auto fits = [&] {
    std::int64_t bytes = 0;
    for (const Table &table : kernel.tables)
      bytes += kernel.elementsOf(table) * sizeOf(table.first().type);
    return occupancyOf(multiprocessorOf(problem.settings.cudaArch),
                       {kernel.side, registersOf({}), bytes})
               .blocks > 0;
  };
  if (!fits())
    kernel.side = warpSize;
  while (!fits())
    kernel.tables.pop_back();
  return kernel;
}

} // namespace parcc
