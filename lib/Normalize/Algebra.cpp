#include "Algebra.h"
#include <numeric>

namespace parcc::normal {
namespace {

/// Sums hold only numbers so small that their products cannot overflow.
bool isModest(std::int64_t number) { return number > INT32_MIN && number < INT32_MAX; }

bool isModest(const Sum &sum) {
  return isModest(sum.constant) &&
         llvm::all_of(sum.terms, [](const auto &term) { return isModest(term.second); });
}

bool spend(const Expr &expr, unsigned &budget) {
  if (budget == 0)
    return false;
  --budget;
  return llvm::all_of(expr.operands(), [&](const Expr &part) { return spend(part, budget); });
}

} // namespace

void Sum::add(const Expr &term, std::int64_t factor) {
  const auto known = llvm::find_if(terms, [&](const auto &other) { return other.first == term; });
  if (known == terms.end())
    terms.emplace_back(term, factor);
  else
    known->second += factor;
  std::erase_if(terms, [](const auto &each) { return each.second == 0; });
}

void Sum::add(const Sum &other, std::int64_t factor) {
  for (const auto &[term, own] : other.terms)
    add(term, own * factor);
  constant += other.constant * factor;
}

std::int64_t Sum::factorOf(const Expr &term) const {
  const auto known = llvm::find_if(terms, [&](const auto &other) { return other.first == term; });
  return known == terms.end() ? 0 : known->second;
}

Sum exactSumOf(const Expr &written) {
  const Expr expr = withoutWidening(written);
  const Sum whole{{{expr, 1}}};
  if (const std::optional<std::int64_t> known = expr.asInteger())
    return isModest(*known) && (*known >= 0 || isSigned(expr.type())) ? Sum{{}, *known} : whole;
  if (!cannotOverflow(expr.type()))
    return whole;
  Sum sum;
  if (expr.is(Op::Neg)) {
    sum.add(exactSumOf(expr[0]), -1);
  } else if (expr.is(Op::Add) || expr.is(Op::Sub)) {
    sum = exactSumOf(expr[0]);
    sum.add(exactSumOf(expr[1]), expr.is(Op::Add) ? 1 : -1);
  } else if (expr.is(Op::Mul)) {
    const Sum left = exactSumOf(expr[0]), right = exactSumOf(expr[1]);
    if (!left.terms.empty() && !right.terms.empty())
      return whole;
    left.terms.empty() ? sum.add(right, left.constant) : sum.add(left, right.constant);
  } else {
    return whole;
  }
  return isModest(sum) ? sum : whole;
}

Address splitAddress(const Expr &address) {
  if (!address.is(Op::Offset))
    return {address, {}};
  Address parts = splitAddress(address[0]);
  parts.unit = std::gcd(parts.unit, address.scale());
  const std::optional<std::int64_t> index = address[1].asInteger();
  if (index && isModest(*index) && isModest(address.scale()))
    parts.bytes += *index * address.scale();
  else
    parts.indices.emplace_back(address[1], address.scale());
  return parts;
}

Var originOf(const Expr &address) {
  return address.is(Op::Offset) || address.is(Op::Load) ? originOf(address[0]) : address.var();
}

Expr Address::canonical() const {
  Expr address = root;
  for (const auto &[index, scale] : indices)
    address = offset(address, index, scale);
  return offset(address, i64(bytes), 1);
}

Expr Address::indexIn(std::int64_t size) const {
  Expr sum = i64(0);
  for (const auto &[index, scale] : indices)
    sum = sum + index * i64(scale / size);
  return sum + i64(bytes / size);
}

bool keepsValue(Type from, Type to) {
  if (!isInteger(to) || !(isInteger(from) || from == Type::Bool))
    return false;
  return from == Type::Bool || from == to ||
         (sizeOf(to) > sizeOf(from) && (isSigned(to) || !isSigned(from)));
}

Expr withoutWidening(const Expr &expr) {
  return expr.is(Op::Cast) && keepsValue(expr[0].type(), expr.type()) ? withoutWidening(expr[0])
                                                                      : expr;
}

bool isLargerThan(const Expr &expr, unsigned limit) { return !spend(expr, limit); }

bool mayDivideByZero(const Expr &node) {
  return (node.is(Op::Div) || node.is(Op::Rem)) && isInteger(node.type()) &&
         !(node[1].asInteger() > 0);
}

bool readsAny(const Expr &expr, const VarSet &vars) {
  return anyOf(expr, [&](const Expr &part) { return part.var() && vars.contains(part.var()); });
}

Expr isEntered(const For &loop) {
  const Expr begin = cast(loop.end.type(), loop.begin);
  return simplify(loop.step > 0 ? less(begin, loop.end) : less(loop.end, begin));
}

bool endsInExit(const Block &block) {
  if (block.empty())
    return false;
  const auto *branch = block.back().as<If>();
  return branch ? endsInExit(branch->then) && endsInExit(branch->otherwise)
                : block.back().is<Exit>();
}

Stmt mapBlocks(const Stmt &stmt, llvm::function_ref<Block(const Block &)> change) {
  return blocksOf(stmt).empty() ? stmt
                                : mapParts(stmt, [](const Expr &expr) { return expr; }, change);
}

Counts countReads(const Block &block) {
  Counts counts;
  forEachExpr(block, [&](const Expr &expr) {
    if (expr.is(Op::Read))
      ++counts[expr.var()];
  });
  return counts;
}

Counts countAssignments(const Block &block) {
  Counts counts;
  forEachStmt(block, [&](const Stmt &stmt) {
    if (const Var target = targetOf(stmt))
      ++counts[target];
  });
  return counts;
}

} // namespace parcc::normal
