// Finds the loads of a kernel that are better read from a tile in shared memory, as PPCG does
// (Verdoolaege and others, 2013):
//
//   b[i][j] = a[j][i];   to   tile[y][x] = a[j0 + y][i0 + x];
//                             __syncthreads();
//                             b[i0 + y][j0 + x] = tile[x][y];
#include "Kernels.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
using namespace ir;
namespace {

constexpr std::int64_t widestHalo = 4;
/// A wider tile has less halo for its area, and is worth some occupancy.
constexpr std::int64_t widestTile = 128, leastOccupancy = 75;
/// With fewer loads of one tile, the cache does as well.
constexpr std::size_t leastReuse = 3;

/// The one load that the access stands for.
Expr loadOf(const Statement &statement, const Access &access) {
  std::vector<Expr> loads;
  forEachExpr(statement.body, [&](const Expr &expr) {
    if (expr.is(Op::Load) && expr.access() == access.info && !llvm::is_contained(loads, expr))
      loads.push_back(expr);
  });
  const auto sharesInfo = [&](const Access &other) { return other.info == access.info; };
  return access.info && loads.size() == 1 && llvm::count_if(statement.accesses, sharesInfo) == 1
             ? loads.front()
             : Expr();
}

std::optional<Shift> shiftBetween(const isl::multi_aff &from, const isl::multi_aff &to, unsigned x,
                                  unsigned y) {
  const isl::multi_aff difference = to.sub(from);
  for (std::int64_t reach = 0; reach <= widestHalo; ++reach)
    for (Shift shift{-reach, -reach}; shift.y <= reach;
         shift = shift.x < reach ? Shift{shift.x + 1, shift.y} : Shift{-reach, shift.y + 1}) {
      bool matches = true;
      for (int index = 0; matches && index < static_cast<int>(from.size()); ++index)
        matches =
            difference.at(index).is_cst() &&
            difference.at(index).constant_val().eq(shift.x * poly::coefficient(from.at(index), x) +
                                                   shift.y * poly::coefficient(from.at(index), y));
      if (matches)
        return shift;
    }
  return std::nullopt;
}

/// Groups the loads of a statement into tiles.
class TileFinder {
public:
  TileFinder(const Model &model, const Statement &statement, StagedKernel &kernel)
      : model(model), statement(statement), kernel(kernel) {}

  void add(const Access &access) {
    const Array &array = model.arrays[access.array];
    const bool isWritten = llvm::any_of(statement.accesses, [&](const Access &other) {
      return other.array == access.array && other.isWrite;
    });
    const Expr load = array.kind == Array::Kind::Memory && array.span && !isWritten &&
                              access.isAffine && !access.flat
                          ? loadOf(statement, access)
                          : Expr();
    if (!load || !load[0].is(Op::Offset) || hasLoad(load[0]) ||
        access.type != array.pointer->pointee || !access.elements.is_single_valued())
      return;
    const VarSet own = assignedVars(statement.body);
    const isl::pw_multi_aff function = access.elements.as_pw_multi_aff();
    const std::int64_t alongX = std::abs(access.strides[kernel.loops[0]].value_or(0)),
                       alongY = std::abs(access.strides[kernel.loops[1]].value_or(0));
    if (function.n_piece() != 1 || alongX == 0 || alongY == 0 ||
        std::min(alongX, alongY) != sizeOf(access.type) || anyOf(load, [&](const Expr &part) {
          return own.contains(part.var()) || part.is(Op::Div) || part.is(Op::Rem) ||
                 part.is(Op::Select);
        }))
      return;
    isl::multi_aff subscripts;
    function.foreach_piece([&](const isl::set &where, const isl::multi_aff &piece) {
      if (statement.domain.is_subset(where))
        subscripts = piece;
    });
    if (subscripts.is_null() || subscripts.involves_locals())
      return;
    for (const auto &[group, known] : llvm::zip(kernel.tiles, subscriptsOf))
      if (const auto shift =
              group.access->array == access.array && group.access->strides == access.strides
                  ? shiftBetween(known, subscripts, kernel.loops[0], kernel.loops[1])
                  : std::nullopt) {
        group.loads.emplace_back(load, *shift);
        group.least = {std::min(group.least.x, shift->x), std::min(group.least.y, shift->y)};
        group.greatest = {std::max(group.greatest.x, shift->x),
                          std::max(group.greatest.y, shift->y)};
        return;
      }
    subscriptsOf.push_back(subscripts);
    kernel.tiles.push_back({&access, load, alongX > alongY, {{load, Shift()}}});
  }

private:
  const Model &model;
  const Statement &statement;
  StagedKernel &kernel;
  std::vector<isl::multi_aff> subscriptsOf; ///< of each tile's reference
};

} // namespace

std::optional<StagedKernel> planStaging(const Problem &problem, const Phase &phase) {
  const Statement &statement = problem.model.statements[phase.statements.front()];
  if (phase.statements.size() != 1 || phase.axes.size() < 2 || phase.axes.size() > 3 ||
      phase.relaxedLoops == 0 || statement.loops.size() != phase.depth + phase.axes.size())
    return std::nullopt;
  StagedKernel kernel;
  for (const Axis &axis : phase.axes) {
    unsigned loop = phase.depth;
    while (poly::coefficient(axis.hyperplane.values.begin()->second, loop) == 0)
      ++loop;
    kernel.loops.push_back(loop);
  }
  TileFinder finder(problem.model, statement, kernel);
  for (const Access &access : statement.accesses)
    finder.add(access);
  std::erase_if(kernel.tiles, [](const StagedKernel::Tile &tile) {
    return !tile.isTransposed && tile.loads.size() < leastReuse;
  });
  const auto occupancy = [&] {
    std::int64_t bytes = 0;
    for (const StagedKernel::Tile &tile : kernel.tiles)
      bytes += kernel.pitchOf(tile) * StagedKernel::heightOf(tile) * sizeOf(tile.access->type);
    return occupancyOf(multiprocessorOf(problem.settings.cudaArch),
                       {warpSize * StagedKernel::blockRows, registersOf(statement.body), bytes});
  };
  const double columns = problem.sizes.tripsOf(statement.loops[kernel.loops.front()]);
  kernel.width = llvm::any_of(kernel.tiles, std::mem_fn(&StagedKernel::Tile::isTransposed))
                     ? warpSize
                     : widestTile;
  while (kernel.width > warpSize &&
         (occupancy().percent < leastOccupancy || 2 * columns <= double(kernel.width)))
    kernel.width /= 2;
  while (occupancy().blocks == 0)
    kernel.tiles.pop_back();
  return kernel.tiles.empty() ? std::nullopt : std::optional(kernel);
}

} // namespace parcc
