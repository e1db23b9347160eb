#include "Packing.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
using namespace ir;
namespace {

constexpr std::size_t mostPackedOperands = 8;

class OperandFinder {
public:
  OperandFinder(const Model &model, const Chain &chain, StatementId id, unsigned stripLoop)
      : model(model), chain(chain), id(id), statement(model.statements[id]), stripLoop(stripLoop) {
    for (const StatementId each : chain.statements)
      for (const Var &var : assignedVars(model.statements[each].body))
        assigned.insert(var);
  }

  std::optional<PackedOperand> consider(const Expr &load) const {
    const Access *access = accessOf(load);
    if (!access || load.type() == Type::Ptr || !movesWith(load, stripLoop) || !canReadEarly(load))
      return std::nullopt;
    if (const auto stride = access->strides[stripLoop];
        stride && std::abs(*stride) <= sizeOf(load.type()))
      return std::nullopt;
    PackedOperand operand{id, load, std::nullopt};
    bool isReused = false;
    for (unsigned loop = chain.depth + chain.hyperplanes.size(); loop < statement.loops.size();
         ++loop)
      if (!movesWith(load, loop))
        isReused = true;
      else if (std::exchange(operand.inner, loop))
        return std::nullopt;
    return isReused ? std::optional(operand) : std::nullopt;
  }

  const Access *accessOf(const Expr &load) const {
    const std::vector<const Access *> reads = accessesOf(statement, load);
    return reads.empty() ? nullptr : reads.front();
  }

private:
  const Model &model;
  const Chain &chain;
  StatementId id;
  const Statement &statement;
  unsigned stripLoop;
  VarSet assigned;

  /// The chain's edges leave out those on such an array.
  bool isRelaxed(ArrayId array) const {
    return llvm::any_of(chain.relaxations,
                        [&](const Relaxation &each) { return each.array == array; });
  }

  bool movesWith(const Expr &load, unsigned loop) const {
    return reads(load, model.loops[statement.loops[loop]].dimension);
  }

  /// Whether the accesses that the load stands for are sure to be made, and read nothing that the
  /// chain writes.
  bool isSettled(const Expr &load) const {
    return accessOf(load) && llvm::all_of(accessesOf(statement, load), [&](const Access *read) {
             const AccessId own{id, unsigned(read - statement.accesses.data())};
             return read->isCertain && model.arrays[read->array].kind != Array::Kind::Local &&
                    !isRelaxed(read->array) &&
                    llvm::none_of(chain.edges, [&](const Dependence &edge) {
                      return edge.source == own || edge.sink == own;
                    });
           });
  }

  bool canReadEarly(const Expr &load) const {
    return !anyOf(load, [&](const Expr &part) {
      return assigned.contains(part.var()) || (part.is(Op::Load) && !isSettled(part));
    });
  }
};

} // namespace

std::optional<Phase> withPackedOperands(const Model &model, const Chain &chain, Phase phase) {
  // Under the pragma, a store may reach what the same iteration then reads.
  if (llvm::any_of(model.loops, [](const AffineLoop &loop) { return loop.source.vouchedFor; }))
    return std::nullopt;
  const auto strip = llvm::find_if(phase.axes, [](const Axis &axis) { return axis.strip > 1; });
  std::vector<std::string> names;
  for (const StatementId id : chain.statements) {
    const OperandFinder finder(model, chain, id, chain.depth + (strip - phase.axes.begin()));
    forEachExpr(model.statements[id].body, [&](const Expr &expr) {
      const auto operand = expr.is(Op::Load) ? finder.consider(expr) : std::nullopt;
      if (!operand || llvm::any_of(phase.packed, [&](const PackedOperand &known) {
            return known.statement == id && known.load == expr;
          }))
        return;
      phase.packed.push_back(*operand);
      if (const std::string &name = model.arrays[finder.accessOf(expr)->array].name;
          !llvm::is_contained(names, name))
        phase.transforms.emplace_back(applied::Packing{names.emplace_back(name)});
    });
  }
  return phase.packed.empty() || phase.packed.size() > mostPackedOperands ? std::nullopt
                                                                          : std::optional(phase);
}

bool isPacked(const Phase &phase, const Access &access) {
  return llvm::any_of(phase.packed, [&](const PackedOperand &operand) {
    return anyOf(operand.load, [&](const Expr &part) {
      return part.is(Op::Load) && !access.isWrite && access.address && part[0] == access.address;
    });
  });
}

} // namespace parcc
