#include "Coalescing.h"
#include "parcc/IR/Walk.h"
#include "parcc/Target/Occupancy.h"
#include "llvm/ADT/Hashing.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"
#include <set>

namespace parcc::lowering {
using namespace ir;
namespace {

constexpr std::uint64_t typicalSize = 4096, sectorBytes = 32;
/// An unrolled loop of so few trips may move a vector, so all of them count together.
constexpr std::int64_t vectorTrips = 4;

/// The sum of a number and of what is not known, for which a hash stands.
struct Value {
  std::uint64_t known = 0, unknown = 0;

  Value plus(const Value &other, std::uint64_t times) const {
    return {known + (other.known * times), unknown + (other.unknown * times)};
  }
};

Value unknownValue(llvm::hash_code code) { return {0, code}; }

struct Lane {
  std::array<std::int64_t, 3> thread;
  std::unordered_map<Var, Value> values = {};
};

struct Footprint {
  AccessRemark access;
  std::set<std::uint64_t> bases = {}, bytes = {}, sectors = {};
};

class Warp {
public:
  Warp(const Function &kernel, std::vector<std::int64_t> blockShape)
      : shape(std::move(blockShape)) {
    shape.resize(3, 1);
    for (std::int64_t lane = 0; lane < std::min(warpSize, shape[0] * shape[1] * shape[2]); ++lane)
      lanes.push_back({{lane % shape[0], lane / shape[0] % shape[1], lane / shape[0] / shape[1]}});
    for (const Parameter &parameter : kernel.parameters)
      if (isInteger(parameter.var->type))
        for (Lane &lane : lanes)
          lane.values[parameter.var] = {typicalSize};
    run(kernel.body);
  }

  std::vector<Footprint> footprints;

private:
  std::vector<std::int64_t> shape;
  std::vector<Lane> lanes;
  VarSet onChip;

  Value builtIn(llvm::StringRef name, const Lane &lane) const {
    if (name.starts_with("threadIdx."))
      return {static_cast<std::uint64_t>(lane.thread.at(name.back() - 'x'))};
    return {name.starts_with("blockDim.") ? static_cast<std::uint64_t>(shape[name.back() - 'x'])
                                          : 0};
  }

  Value evaluate(const Expr &expr, const Lane &lane) const {
    if (const std::optional<std::int64_t> value = expr.asInteger())
      return {static_cast<std::uint64_t>(*value)};
    if (expr.is(Op::Symbol))
      return builtIn(expr.name(), lane);
    if (const auto found = lane.values.find(expr.var()); found != lane.values.end())
      return found->second;
    std::vector<Value> parts;
    std::vector<Expr> constants;
    llvm::hash_code code = llvm::hash_combine(expr.op(), expr.var() ? expr.var()->name : "");
    for (const Expr &operand : expr.operands()) {
      const Value part = parts.emplace_back(evaluate(operand, lane));
      code = llvm::hash_combine(code, part.known, part.unknown);
      if (part.unknown == 0)
        constants.push_back(constant(operand.type(), static_cast<std::int64_t>(part.known)));
    }
    if (isFloat(expr.type()) || parts.empty() || expr.is(Op::Load))
      return unknownValue(code);
    if (expr.is(Op::Offset) || expr.is(Op::Add) || expr.is(Op::Sub))
      return parts[0].plus(parts[1], expr.is(Op::Offset) ? expr.scale()
                                     : expr.is(Op::Add)  ? 1
                                                         : -1);
    if (expr.is(Op::Mul) && (parts[0].unknown == 0 || parts[1].unknown == 0))
      return parts[0].unknown == 0 ? Value().plus(parts[1], parts[0].known)
                                   : Value().plus(parts[0], parts[1].known);
    if (expr.is(Op::Select) && parts[0].unknown == 0)
      return parts[parts[0].known != 0 ? 1 : 2];
    if (constants.size() == parts.size())
      if (const std::optional<std::int64_t> folded = expr.with(constants).asInteger())
        return {static_cast<std::uint64_t>(*folded)};
    return expr.is(Op::Cast) && isInteger(expr.type()) ? parts[0] : unknownValue(code);
  }

  void touch(const Expr &address, Type type, const AccessRemark &access) {
    if (onChip.contains(rootOf(address).var()))
      return;
    auto own = std::ranges::find(footprints, access, &Footprint::access);
    if (own == footprints.end())
      own = footprints.insert(own, {access});
    for (const Lane &lane : lanes) {
      const Value at = evaluate(address, lane);
      own->bases.insert(at.unknown);
      for (std::int64_t byte = 0; byte < sizeOf(type); ++byte) {
        own->bytes.insert(at.known + byte);
        own->sectors.insert((at.known + byte) / sectorBytes);
      }
    }
  }

  void touchAll(const Stmt &stmt) {
    const auto remarkOf = [](const AccessInfo &info, bool isWrite) {
      return AccessRemark{{info.place, info.spelling}, isWrite, std::nullopt};
    };
    for (const Expr &expr : exprsOf(stmt))
      forEachExpr(expr, [&](const Expr &part) {
        if (part.is(Op::Load) && part.access())
          touch(part[0], part.type(), remarkOf(*part.access(), false));
      });
    if (const auto *store = stmt.as<Store>(); store && store->access)
      touch(store->address, store->value.type(), remarkOf(*store->access, true));
    if (const auto *call = stmt.as<Invoke>(); call && call->function == "parcc_atomic_add")
      if (const Var array = rootOf(call->arguments[0]).var())
        touch(call->arguments[0], call->arguments[1].type(),
              {{{}, array->name}, true, std::nullopt});
  }

  void assign(const Var &var, const Expr &value) {
    for (Lane &lane : lanes)
      lane.values[var] = evaluate(value, lane);
  }

  void run(const Block &block) {
    for (const Stmt &stmt : block) {
      touchAll(stmt);
      if (const auto *assignment = stmt.as<Assign>()) {
        assign(assignment->var, assignment->value);
      } else if (const auto *array = stmt.as<Allocate>()) {
        onChip.insert(array->pointer);
      } else if (const auto *loop = stmt.as<For>()) {
        const std::int64_t trips = loop->isUnrolled ? loop->end.asInteger().value_or(1) : 1;
        for (std::int64_t trip = 0; trip < (trips <= vectorTrips ? trips : 1); ++trip) {
          assign(loop->counter, loop->begin + constant(loop->begin.type(), trip));
          run(loop->body);
        }
      } else {
        for (const Block *inner : blocksOf(stmt))
          run(*inner);
      }
    }
  }
};

} // namespace

std::vector<AccessRemark> judgeAccesses(const Function &kernel,
                                        const std::vector<std::int64_t> &blockShape) {
  std::vector<AccessRemark> accesses;
  for (const Warp warp(kernel, blockShape); const Footprint &footprint : warp.footprints) {
    accesses.push_back(footprint.access);
    // One more sector is the price of a run that starts within one.
    if (footprint.bases.size() == 1)
      accesses.back().coalesces =
          2 * footprint.bytes.size() > footprint.sectors.size() * sectorBytes ||
          (footprint.sectors.size() - 1) * sectorBytes < footprint.bytes.size() + sectorBytes;
  }
  return accesses;
}

} // namespace parcc::lowering
