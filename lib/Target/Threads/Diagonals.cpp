#include "Diagonals.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
using namespace ir;
namespace {

/// A diagonal is several vectors long, and the buffers of a tile stay in the second-level cache.
constexpr std::int64_t tileRows = 64, mostColumns = 1024, leastColumns = 256, bytesOfRow = 4096;
/// Operands that differ in each cell are copied one by one, which soon costs what vectors gain.
constexpr unsigned mostOperandsOfCell = 1;
constexpr std::size_t mostTables = 4;

using Table = DiagonalSweep::Table;

class SweepFinder {
public:
  SweepFinder(const Model &model, const Phase &phase)
      : model(model), phase(phase), loops(model.statements[phase.statements.front()].loops),
        rows(model.loops[loops[phase.depth]]), columns(model.loops[loops.back()]),
        cell(poly::tuple(rows.id.ctx(), "cell", {rows.id, columns.id})),
        sweep{.interior = poly::universe(rows.id.ctx()).unbind_params(cell)} {}

  std::optional<DiagonalSweep> run() {
    findInterior();
    const isl::set computed = sweep.interior;
    for (const StatementId id : inside)
      if (!addTables(model.statements[id]))
        return std::nullopt;
    for (const StatementId id : inside)
      if (!addLoads(model.statements[id], computed))
        return std::nullopt;
    return sweep.tables.size() <= mostTables && !sweep.interior.is_empty() && writeCell()
               ? std::optional(sweep)
               : std::nullopt;
  }

private:
  const Model &model;
  const Phase &phase;
  const std::vector<LoopIndex> &loops;
  const AffineLoop &rows, &columns;
  const isl::multi_id cell;
  DiagonalSweep sweep;
  std::vector<StatementId> inside; ///< the others run only on some lines, as at a border
  Block body;
  /// By the array: the number of its table, and the element of each cell.
  std::map<ArrayId, std::pair<std::size_t, isl::map>> written;
  std::unordered_map<Expr, std::size_t> tableAt; ///< by the address of a store
  Replacements values;

  isl::multi_id countersOf(const Statement &statement) const {
    std::vector<isl::id> ids;
    for (const LoopIndex loop : loops)
      ids.push_back(model.loops[loop].id);
    return isl::multi_id(statement.domain.space(), poly::tuple(cell.ctx(), "", ids).list());
  }

  void findInterior() {
    for (const StatementId id : phase.statements) {
      const Statement &statement = model.statements[id];
      const isl::set points = statement.domain.bind(countersOf(statement)),
                     hull = points.affine_hull();
      if (poly::involves(hull, rows.id) || poly::involves(hull, columns.id)) {
        sweep.interior = sweep.interior.subtract(points.unbind_params(cell));
        continue;
      }
      sweep.interior = sweep.interior.intersect(points.unbind_params(cell));
      inside.push_back(id);
      append(body, statement.body);
    }
  }

  bool isFixedInCell(const Expr &address) const {
    return llvm::none_of(assignedVars(body), [&](const Var &var) { return reads(address, var); });
  }

  /// { cell -> element }, if that is one affine function.
  std::optional<isl::map> elementOf(const Statement &statement, const Access &access) const {
    const isl::map function = access.elements.bind_domain(countersOf(statement))
                                  .unbind_params_insert_domain(cell)
                                  .affine_hull();
    return access.isAffine && function.is_bijective() &&
                   isl::set::universe(cell.space())
                       .is_subset(function.domain().project_out_all_params())
               ? std::optional(function)
               : std::nullopt;
  }

  /// How far up and to the left lies the cell that writes what the access touches.
  std::optional<std::pair<std::int64_t, std::int64_t>> distanceOf(const Statement &statement,
                                                                  const Access &access) const {
    const std::optional<isl::map> element = elementOf(statement, access);
    if (!element)
      return std::nullopt;
    const isl::map readers = written.at(access.array).second.apply_range(element->reverse());
    const isl::set distances = readers.deltas();
    const auto along = [&](int dimension) {
      const isl::val least = distances.dim_min_val(dimension);
      return least.eq(distances.dim_max_val(dimension)) ? poly::integerOf(least) : std::nullopt;
    };
    const auto up = along(0), left = along(1);
    return up && left && element->domain().is_subset(readers.range())
               ? std::optional(std::pair(*up, *left))
               : std::nullopt;
  }

  bool addTable(const Statement &statement, const Access &write) {
    if (!written.contains(write.array)) {
      const std::optional<isl::map> element = elementOf(statement, write);
      if (!element || write.strides.back() != sizeOf(write.type) || sizeOf(write.type) > 8 ||
          write.type == Type::Ptr)
        return false;
      written.try_emplace(write.array, sweep.tables.size(), *element);
      sweep.tables.push_back(
          {write.address, makeVar(model.arrays[write.array].name + "_new", write.type)});
    }
    return write.type == sweep.tables[written.at(write.array).first].value->type &&
           isFixedInCell(write.address) &&
           distanceOf(statement, write) == std::pair<std::int64_t, std::int64_t>();
  }

  bool addTables(const Statement &statement) {
    bool suits = canVectorize(statement);
    forEachStmt(statement.body, [&](const Stmt &stmt) {
      suits &= !stmt.is<Allocate>();
      const auto *store = stmt.as<Store>();
      if (!store)
        return;
      for (const Access *access : accessesOf(statement, targetValueOf(stmt), true))
        if ((suits = suits && addTable(statement, *access)))
          tableAt[store->address] = written.at(access->array).first;
      suits &= tableAt.contains(store->address);
    });
    return suits;
  }

  /// What a later cell writes is still in the table, as a tile stores its cells last.
  bool addLoadOfTable(const Statement &statement, const Access &access, const Expr &load,
                      const isl::set &computed) {
    Table &table = sweep.tables[written.at(access.array).first];
    const auto distance = distanceOf(statement, access);
    if (!distance || load.type() != table.value->type || !isFixedInCell(load))
      return false;
    const auto [up, left] = *distance;
    if (up == 0 && left == 0)
      return values.emplace(load, table.value), true;
    if (up <= 0 && left <= 0)
      return addOperand(statement, access, load), true;
    if (std::min(up, left) < 0 || std::max(up, left) > DiagonalSweep::reach)
      return false;
    if (const auto [known, isNew] = values.try_emplace(load); isNew)
      known->second =
          table.neighbours.emplace_back(makeVar("neighbour", load.type()), up, left).value;
    // The tile copies its surroundings whether or not it reads them, so they must be cells.
    const isl::multi_val step(
        cell.space(), isl::val_list(isl::val(cell.ctx(), -up)).add(isl::val(cell.ctx(), -left)));
    sweep.interior = sweep.interior.intersect(
        computed.preimage(cell.space().identity_multi_aff_on_domain().add_constant(step)));
    return true;
  }

  /// Any other load stays where it is.
  void addOperand(const Statement &statement, const Access &access, const Expr &load) {
    if (access.isCertain && load.type() != Type::Ptr && isFixedInCell(load) &&
        !values.contains(load) && statement.domain.is_subset(access.elements.domain()))
      values[load] = sweep.operands.emplace_back(load, makeVar("operand", load.type())).value;
  }

  bool addLoads(const Statement &statement, const isl::set &computed) {
    bool suits = true;
    forEachExpr(statement.body, [&](const Expr &expr) {
      if (!expr.is(Op::Load))
        return;
      const std::vector<const Access *> reads = accessesOf(statement, expr);
      suits &= !reads.empty();
      for (const Access *read : reads)
        if (written.contains(read->array))
          suits &= addLoadOfTable(statement, *read, expr, computed);
        else
          addOperand(statement, *read, expr);
    });
    return suits;
  }

  bool writeCell() {
    const Block withoutStores = rewriteStmts(body, [&](const Stmt &stmt) -> Block {
      const auto *store = stmt.as<Store>();
      return {store ? Assign{sweep.tables[tableAt.at(store->address)].value, store->value} : stmt};
    });
    sweep.cell = replace(withoutStores, values);
    const VarFlow flow = flowOf(sweep.cell);
    std::erase_if(sweep.operands,
                  [&](const auto &each) { return !flow.exposed.contains(each.value); });
    for (const Table &table : sweep.tables) {
      if (!flow.assigned.contains(table.value))
        return false;
      if (flow.exposed.contains(table.value))
        sweep.operands.emplace_back(load(table.value->type, table.address), table.value);
    }
    return llvm::count_if(sweep.operands, [&](const auto &each) {
             return reads(each.load, rows.dimension) && reads(each.load, columns.dimension);
           }) <= mostOperandsOfCell;
  }
};

/// Whether the phase is two loops of the source around plain statements, tiled as they are.
bool isPlainTable(const Model &model, const Phase &phase) {
  const std::vector<LoopIndex> &loops = model.statements[phase.statements.front()].loops;
  if (phase.kind != Phase::Kind::Pipeline || phase.contracted || phase.axes.size() != 2 ||
      loops.size() != phase.depth + 2 ||
      llvm::any_of(model.loops, [](const AffineLoop &loop) { return loop.source.vouchedFor; }))
    return false;
  const auto isOwnScalar = [&](const Relaxation &relaxation) {
    return model.arrays[relaxation.array].kind == Array::Kind::Scalar && !relaxation.keepsLast;
  };
  const auto isTiledAsItIs = [&](StatementId id) {
    const Statement &statement = model.statements[id];
    return statement.loops == loops &&
           llvm::all_of(llvm::enumerate(phase.axes), [&](const auto &axis) {
             return isl::pw_aff(axis.value().hyperplane.values.at(id))
                 .ne_set(poly::coordinate(statement.domain.space(), phase.depth + axis.index()))
                 .is_empty();
           });
  };
  return llvm::all_of(phase.relaxations, isOwnScalar) &&
         llvm::all_of(phase.statements, isTiledAsItIs);
}

} // namespace

void sweepDiagonals(const Model &model, Phase &phase) {
  if (!isPlainTable(model, phase) || !(phase.diagonals = SweepFinder(model, phase).run()))
    return;
  std::int64_t bytes = 0;
  for (const Table &table : phase.diagonals->tables)
    bytes += sizeOf(table.value->type);
  phase.axes[0].strip = tileRows;
  phase.axes[1].strip = std::clamp(bytesOfRow / bytes, leastColumns, mostColumns);
  std::erase_if(phase.transforms, [](const Transform &transform) {
    return std::holds_alternative<applied::Tiling>(transform) ||
           std::holds_alternative<applied::RowInterleaving>(transform);
  });
  phase.transforms.emplace_back(
      applied::DiagonalVectors{namesOf({phase.axes[0].hyperplane, phase.axes[1].hyperplane})});
}

} // namespace parcc
