// Signed arithmetic is exact, as overflow is undefined. So is arithmetic on 64 bits, where a sum
// that wraps still gives the right address. Narrower unsigned arithmetic is a symbol of its own.
#include "Symbolic.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace parcc::effects {
namespace {

/// A larger factor belongs to a hash, whose products are meant to wrap.
constexpr unsigned mostConstantBits = 40;

bool isWide(const Value *value) {
  return value->getType()->isPointerTy() || value->getType()->isIntegerTy(64);
}

bool isNumber(const Value *value) {
  return value->getType()->isPointerTy() ||
         (value->getType()->isIntegerTy() && value->getType()->getIntegerBitWidth() <= 64);
}

bool isExact(const Operator &operation, bool isSigned) {
  const auto *wrapping = dyn_cast<OverflowingBinaryOperator>(&operation);
  return isWide(&operation) ||
         (wrapping && (isSigned ? wrapping->hasNoSignedWrap() : wrapping->hasNoUnsignedWrap()));
}

/// An earlier parameter that is known to point into the same array, and the bytes from it.
std::pair<const Argument *, std::int64_t> findRelative(const Argument &parameter,
                                                       const Body &body) {
  const auto placeOf = [&](const Argument &each) {
    APInt offset(64, 0);
    const Value *base = cast<CallInst>(body.marker)->getArgOperand(each.getArgNo());
    if (base->getType()->isPointerTy())
      base =
          base->stripAndAccumulateConstantOffsets(each.getParent()->getDataLayout(), offset, true);
    const bool counts = base->getType()->isPointerTy() && !isa<ConstantData>(base) &&
                        body.inputs[each.getArgNo()].isByValue &&
                        offset.isSignedIntN(mostConstantBits);
    return std::pair(counts ? base : nullptr, offset.getSExtValue());
  };
  const auto [base, offset] = placeOf(parameter);
  for (const Argument *other = parameter.getParent()->arg_begin(); base && other != &parameter;
       ++other)
    if (const auto [otherBase, otherOffset] = placeOf(*other); otherBase == base)
      return {other, offset - otherOffset};
  return {};
}

std::string typeName(unsigned bits, bool isSigned) {
  return (isSigned || bits == 64 ? "i" : "u") + std::to_string(bits);
}

} // namespace

void split(Condition condition, std::vector<Condition> &parts) {
  const Value *first = nullptr, *second = nullptr;
  if (condition.holds ? match(condition.test, m_LogicalAnd(m_Value(first), m_Value(second)))
                      : match(condition.test, m_LogicalOr(m_Value(first), m_Value(second)))) {
    split({first, condition.holds}, parts);
    split({second, condition.holds}, parts);
  } else if (match(condition.test, m_Not(m_Value(first)))) {
    split({first, !condition.holds}, parts);
  } else {
    parts.push_back(condition);
  }
}

std::string spellPeek(const std::string &address, unsigned bits, bool isSigned) {
  return "PARCC_PEEK(" + typeName(bits, isSigned) + ", " + address + ')';
}

std::string spellRelation(CmpInst::Predicate predicate) {
  return predicate == CmpInst::ICMP_EQ   ? " == "
         : predicate == CmpInst::ICMP_NE ? " != "
         : ICmpInst::isLT(predicate)     ? " < "
         : ICmpInst::isLE(predicate)     ? " <= "
         : ICmpInst::isGT(predicate)     ? " > "
                                         : " >= ";
}

Symbolic::Symbolic(const Body &body, const Function &function, const Value *counterValue,
                   Leaves leaves)
    : body(body), function(function), counterValue(counterValue), leaves(std::move(leaves)),
      layout(function.getDataLayout()), tree(const_cast<Function &>(function)), loops(tree) {
  symbols[firstCounter] = {nullptr, {}, Spelling{firstCounterName}};
  symbols[lastCounter] = {nullptr, {}, Spelling{lastCounterName}};
  Facts &facts = (symbols[counter] = {counterValue}).facts;
  if (const std::optional<std::int64_t> start = body.mark.start)
    facts.push_back((Polynomial::of(counter) - *start) * (body.mark.countsUp ? 1 : -1));
}

Polynomial Symbolic::add(Kind kind, Meaning meaning) {
  const Symbol symbol = (Symbol(kind) << kindShift) + symbols.size();
  symbols[symbol] = std::move(meaning);
  return Polynomial::of(symbol);
}

bool Symbolic::isInvariant(const Polynomial &value) const {
  return all_of(value.symbols(), [&](Symbol symbol) { return kindOf(symbol) == Kind::Invariant; });
}

bool Symbolic::isPartOfCounter(Symbol symbol) const {
  return symbol == counter || any_of(allDivisions, [&](const Division &each) {
           return each.quotient == symbol || each.remainder == symbol;
         });
}

std::optional<Symbol> Symbolic::iterationOf(const Loop &loop) const {
  return iterations.contains(&loop) ? std::optional(iterations.at(&loop)) : std::nullopt;
}

bool Symbolic::changesIn(const Loop &loop, Symbol symbol) const {
  if (kindOf(symbol) != Kind::Variant || isPartOfCounter(symbol))
    return false;
  if (const auto *instruction = dyn_cast_or_null<Instruction>(valueOf(symbol)))
    return !tree.properlyDominates(instruction->getParent(), loop.getHeader());
  return none_of(iterations, [&](const auto &each) {
    return each.second == symbol && each.first != &loop && each.first->contains(&loop);
  });
}

Polynomial Symbolic::of(const Value *value, bool isSigned) {
  isSigned |= isWide(value);
  if (const auto found = known.find({value, isSigned}); found != known.end())
    return found->second;
  ++depth;
  Polynomial result = compute(value, isSigned);
  --depth;
  return known[{value, isSigned}] = std::move(result);
}

Polynomial Symbolic::compute(const Value *value, bool isSigned) {
  constexpr unsigned deepest = 200;
  if (depth > deepest)
    return add(Kind::Variant, {value});
  if (value == counterValue) {
    const auto input = find_if(body.inputs, [&](const Input &each) {
      return each.variable && each.variable->number == body.mark.counter;
    });
    const bool isNatural = body.mark.countsUp && body.mark.start.value_or(-1) >= 0;
    if (isWide(value) || isSigned == input->variable->isSigned || (!isSigned && isNatural))
      return Polynomial::of(counter);
    return add(Kind::Variant, {value});
  }
  if (isa<ConstantPointerNull>(value))
    return 0;
  if (const auto *parameter = dyn_cast<Argument>(value))
    if (const auto [other, offset] = findRelative(*parameter, body);
        other && !leaves.varies(*other) && other != counterValue)
      return of(other) + offset;
  if (const auto *constant = dyn_cast<ConstantInt>(value);
      constant && constant->getValue().getSignificantBits() <= mostConstantBits && isNumber(value))
    return isSigned ? constant->getSExtValue() : std::int64_t(constant->getZExtValue());
  try {
    const auto *phi = dyn_cast<PHINode>(value);
    const auto *operation = dyn_cast<Operator>(value);
    if (const std::optional<Polynomial> result = !isNumber(value) ? std::nullopt
                                                 : phi            ? ofInduction(*phi, isSigned)
                                                 : operation      ? ofOperator(*operation, isSigned)
                                                                  : std::nullopt)
      return *result;
    return ofUnknown(value, isSigned);
  } catch (const Polynomial::TooLarge &) {
    return add(Kind::Variant, {value});
  }
}

std::optional<Polynomial> Symbolic::ofOperator(const Operator &operation, bool isSigned) {
  const auto operand = [&](unsigned index) { return of(operation.getOperand(index), isSigned); };
  const auto *shift = operation.getOpcode() == Instruction::Shl
                          ? dyn_cast<ConstantInt>(operation.getOperand(1))
                          : nullptr;
  if (const auto *step = dyn_cast<GEPOperator>(&operation)) {
    SmallMapVector<Value *, APInt, 4> scales;
    APInt offset(64, 0);
    if (!step->collectOffset(layout, 64, scales, offset))
      return std::nullopt;
    Polynomial address = operand(0) + offset.getSExtValue();
    for (const auto &[index, scale] : scales)
      address = address + of(index) * scale.getSExtValue();
    return address;
  }
  if (std::optional<Polynomial> count = ofCount(operation))
    return count;
  if (operation.getNumOperands() == 0 || !isNumber(operation.getOperand(0)))
    return std::nullopt;
  switch (operation.getOpcode()) {
  case Instruction::SExt:
    return isSigned ? std::optional(operand(0)) : std::nullopt;
  case Instruction::ZExt:
    return of(operation.getOperand(0), false);
  case Instruction::PtrToInt:
  case Instruction::IntToPtr:
    return isWide(&operation) && isWide(operation.getOperand(0)) ? std::optional(operand(0))
                                                                 : std::nullopt;
  default:
    break;
  }
  if (std::optional<Polynomial> digit = ofDivision(operation, isSigned))
    return digit;
  if (!isExact(operation, isSigned))
    return std::nullopt;
  switch (operation.getOpcode()) {
  case Instruction::Add:
    return operand(0) + operand(1);
  case Instruction::Sub:
    return operand(0) - operand(1);
  case Instruction::Mul:
    return operand(0) * operand(1);
  default:
    if (shift && shift->getZExtValue() < mostConstantBits)
      return operand(0) * (std::int64_t(1) << shift->getZExtValue());
    return std::nullopt;
  }
}

/// The lengths that the standard library computes: a difference of pointers in elements, and a
/// count for which -1 would mean "all the rest".
std::optional<Polynomial> Symbolic::ofCount(const Operator &operation) {
  const Value *value = nullptr;
  const APInt *size = nullptr;
  if (!operation.getType()->isIntegerTy(64))
    return std::nullopt;
  if (match(&operation, m_Exact(m_SDiv(m_Value(value), m_APInt(size)))) &&
      size->isStrictlyPositive())
    return of(value).dividedBy(size->getSExtValue());
  if (!match(&operation, m_Select(m_SpecificICmp(CmpInst::ICMP_EQ, m_Value(value), m_AllOnes()),
                                  m_Value(), m_Deferred(value))))
    return std::nullopt;
  const Polynomial count = of(value);
  if (isNonNegative(count, boundsIn(count)))
    return count;
  const std::optional<Spelling> spelling = spell(count);
  if (spelling)
    assumedCounts.push_back(*spelling);
  return spelling ? std::optional(count) : std::nullopt;
}

/// For a counter that is never negative.
std::optional<Polynomial> Symbolic::ofDivision(const Operator &operation, bool isSigned) {
  const unsigned opcode = operation.getOpcode();
  const bool hasSign = opcode == Instruction::SDiv || opcode == Instruction::SRem;
  const APInt *constant = nullptr;
  Polynomial divisor;
  if (match(&operation, m_Shr(m_Value(), m_APInt(constant))) && constant->ult(mostConstantBits))
    divisor = std::int64_t(1) << constant->getZExtValue();
  else if (match(&operation, m_And(m_Value(), m_LowBitMask(constant))) && constant->isIntN(30))
    divisor = constant->getSExtValue() + 1;
  else if (hasSign || opcode == Instruction::UDiv || opcode == Instruction::URem)
    divisor = of(operation.getOperand(1), hasSign);
  if (!body.mark.countsUp || body.mark.start.value_or(-1) < 0 || !isInvariant(divisor) ||
      divisor.asConstant().value_or(1) < 1 ||
      (!divisor.asConstant() && !isWide(&operation) && hasSign != isSigned))
    return std::nullopt;
  const Polynomial dividend = of(operation.getOperand(0), isSigned);
  const std::set<Symbol> parts = dividend.symbols();
  if (parts.size() != 1 || dividend != Polynomial::of(*parts.begin()) ||
      !isPartOfCounter(*parts.begin()) || (hasSign && !isSigned))
    return std::nullopt;
  const Division &division = divide(*parts.begin(), divisor);
  return Polynomial::of(
      is_contained({Instruction::SRem, Instruction::URem, Instruction::And}, opcode)
          ? division.remainder
          : division.quotient);
}

/// `t / a / b` is `t / (a * b)`, and `t % (a * b) % a` is `t % a`.
const Symbolic::Division &Symbolic::divide(Symbol dividend, const Polynomial &divisor) {
  for (const Division &known : allDivisions)
    if (known.dividend == dividend && known.divisor == divisor)
      return known;
  const auto isMultiple = [&](const Polynomial &whole) {
    const auto &[part, factor] = *divisor.terms.begin();
    return divisor.terms.size() == 1 && all_of(whole.terms, [&](const auto &term) {
             return term.second % factor == 0 && std::ranges::includes(term.first, part);
           });
  };
  std::pair quotientKey(dividend, divisor), remainderKey = quotientKey;
  for (const Division &known : allDivisions)
    if (known.quotient == dividend)
      quotientKey = {known.dividend, known.divisor * divisor};
    else if (known.remainder == dividend && isMultiple(known.divisor))
      remainderKey.first = known.dividend;
  const auto symbolFor = [&](auto &named, const auto &key) {
    if (!named.contains(key))
      named[key] = *add(Kind::Variant, {nullptr}).symbols().begin();
    return named.at(key);
  };
  const Symbol quotient = symbolFor(quotients, quotientKey),
               remainder = symbolFor(remainders, remainderKey);
  if (divisor.asConstant() &&
      isNonNegative(Polynomial::of(dividend), boundsIn(Polynomial::of(dividend)))) {
    const Polynomial rest = Polynomial::of(dividend) - Polynomial::of(quotient) * divisor;
    symbols[quotient].facts = {Polynomial::of(quotient), rest, divisor - rest - 1};
    symbols[remainder].facts = {Polynomial::of(remainder), divisor - Polynomial::of(remainder) - 1};
  }
  return allDivisions.emplace_back(dividend, quotient, remainder, divisor);
}

/// As `start + step * t`, where `t` counts the iterations of the inner loop.
std::optional<Polynomial> Symbolic::ofInduction(const PHINode &phi, bool isSigned) {
  const Loop *loop = loops.getLoopFor(phi.getParent());
  if (!loop || loop->getHeader() != phi.getParent())
    return std::nullopt;
  SmallPtrSet<const Value *, 2> starts, nexts;
  for (const auto &[block, value] : zip(phi.blocks(), phi.incoming_values()))
    (loop->contains(block) ? nexts : starts).insert(value);
  const auto *next = dyn_cast<Operator>(*nexts.begin());
  if (starts.size() != 1 || nexts.size() != 1 || !next || !isExact(*next, isSigned) ||
      next->getNumOperands() != 2 || next->getOperand(0) != &phi ||
      !loop->isLoopInvariant(next->getOperand(1)))
    return std::nullopt;
  Polynomial step;
  if (const auto *move = dyn_cast<GEPOperator>(next))
    step = std::int64_t(layout.getTypeAllocSize(move->getSourceElementType()).getFixedValue());
  else if (next->getOpcode() == Instruction::Add || next->getOpcode() == Instruction::Sub)
    step = next->getOpcode() == Instruction::Add ? 1 : -1;
  else
    return std::nullopt;
  step = step * of(next->getOperand(1), isSigned);
  const Polynomial start = of(*starts.begin(), isSigned);
  if (!iterations.contains(loop)) {
    const Polynomial count = add(Kind::Variant, {nullptr});
    symbols[iterations[loop] = *count.symbols().begin()].facts = {count};
  }
  return start + step * Polynomial::of(iterations[loop]);
}

Polynomial Symbolic::ofUnknown(const Value *value, bool isSigned) {
  const auto *instruction = dyn_cast<Instruction>(value);
  const auto *load = dyn_cast<LoadInst>(value);
  Meaning meaning{value};
  Kind kind = Kind::Variant;
  std::optional<Key> key;
  if (leaves.varies(*value)) {
    kind = Kind::Variant;
  } else if (!instruction) {
    kind = isa<UndefValue>(value) ? Kind::Variant : Kind::Invariant;
    meaning.spelling = spellLeaf(value, isSigned);
  } else if (load ? load->isSimple()
                  : isa<BinaryOperator, CastInst, CmpInst, SelectInst>(instruction)) {
    std::vector<Polynomial> operands;
    for (const Value *operand : instruction->operands())
      operands.push_back(of(operand));
    if (all_of(operands, [&](const Polynomial &each) { return isInvariant(each); })) {
      kind = Kind::Invariant;
      meaning.spelling =
          load ? spellLoad(*load, operands[0], isSigned) : spellDivision(*instruction, isSigned);
    }
    // The operands of a cast or a comparison do not tell all that it does.
    if (load ? kind == Kind::Invariant || leaves.isReadOnly(*load)
             : isa<BinaryOperator>(instruction))
      key = {instruction->getOpcode(), value->getType(), isSigned, operands};
  }
  if (key && numbered.contains(*key))
    return Polynomial::of(numbered.at(*key));
  const Polynomial self = add(kind, std::move(meaning));
  const Symbol symbol = *self.symbols().begin();
  if (key)
    numbered[*key] = symbol;
  if (isNumber(value))
    symbols[symbol].facts = boundsOf(value, isSigned, self);
  return self;
}

Facts Symbolic::boundsOf(const Value *value, bool isSigned, const Polynomial &self) {
  Facts facts;
  const Value *first = nullptr, *second = nullptr;
  const APInt *constant = nullptr;
  const auto isSmall = [&] { return constant->isIntN(31) && !constant->isNegative(); };
  if (!isSigned)
    facts = {self};
  if (!isSigned && value->getType()->getIntegerBitWidth() <= 16)
    facts.push_back(Polynomial((1 << value->getType()->getIntegerBitWidth()) - 1) - self);
  if (match(value, m_And(m_Value(), m_APInt(constant))) && isSmall())
    facts = {self, Polynomial(constant->getSExtValue()) - self};
  if (match(value, m_URem(m_Value(), m_APInt(constant))) && isSmall())
    facts = {self, Polynomial(constant->getSExtValue() - 1) - self};
  if (isSigned && match(value, m_SRem(m_Value(), m_APInt(constant))) && isSmall())
    facts = {self + (constant->getSExtValue() - 1),
             Polynomial(constant->getSExtValue() - 1) - self};
  if (isSigned && match(value, m_SMin(m_Value(first), m_Value(second))))
    facts = {of(first) - self, of(second) - self};
  if (isSigned && match(value, m_SMax(m_Value(first), m_Value(second))))
    facts = {self - of(first), self - of(second)};
  return facts;
}

std::vector<Condition> Symbolic::conditionsAt(const BasicBlock *block) const {
  std::vector<Condition> conditions;
  for (const DomTreeNode *node = tree[block]; node && node->getIDom(); node = node->getIDom()) {
    const BasicBlock *above = node->getIDom()->getBlock();
    const auto *branch = dyn_cast<BranchInst>(above->getTerminator());
    for (const unsigned side : {0, 1})
      if (branch && branch->isConditional() &&
          tree.dominates(BasicBlockEdge(above, branch->getSuccessor(side)), block))
        split({branch->getCondition(), side == 0}, conditions);
  }
  return conditions;
}

Facts Symbolic::boundsIn(const Polynomial &value) const {
  Facts facts;
  for (const Symbol symbol : value.symbols())
    append_range(facts, symbols.at(symbol).facts);
  return facts;
}

/// An unsigned comparison says the same of signed values only if its larger side is not negative.
/// That is taken for granted of a fixed bound on what varies, unless it is a difference.
bool Symbolic::isSize(const Polynomial &high, const Polynomial &low) const {
  return isNonNegative(high, boundsIn(high)) ||
         (isInvariant(high) && !isInvariant(low) &&
          none_of(high.terms, [](const auto &term) { return term.second < 0; }));
}

/// A loop that only `!=` ends must come to its bound, so a step at least is left before it.
std::optional<Polynomial> Symbolic::restUntilEqual(const ICmpInst &test,
                                                   const Polynomial &gap) const {
  const Loop *loop = loops.getLoopFor(test.getParent());
  if (!loop || !iterations.contains(loop) || loop->getExitingBlock() != test.getParent() ||
      !loop->getLoopLatch() || !tree.dominates(test.getParent(), loop->getLoopLatch()) ||
      !test.getOperand(0)->getType()->isPointerTy())
    return std::nullopt;
  const auto *exit = dyn_cast<BranchInst>(test.getParent()->getTerminator());
  std::vector<Condition> stays;
  if (exit)
    split({exit->getCondition(), loop->contains(exit->getSuccessor(0))}, stays);
  const Symbol trips = iterations.at(loop);
  const std::int64_t step = gap.factorOf(trips).asConstant().value_or(0);
  if (stays.size() != 1 || stays.front().test != &test || step == 0 ||
      stays.front().holds != (test.getPredicate() == CmpInst::ICMP_NE) ||
      any_of(gap.symbols(), [&](Symbol each) { return each != trips && changesIn(*loop, each); }))
    return std::nullopt;
  return gap * (step < 0 ? 1 : -1) - std::abs(step);
}

void Symbolic::addFacts(Condition condition, Facts &facts) {
  const auto *comparison = dyn_cast<ICmpInst>(condition.test);
  if (!comparison || !isNumber(comparison->getOperand(0)))
    return;
  CmpInst::Predicate predicate =
      condition.holds ? comparison->getPredicate() : comparison->getInversePredicate();
  const Value *low = comparison->getOperand(0), *high = comparison->getOperand(1);
  if (ICmpInst::isGT(predicate) || ICmpInst::isGE(predicate)) {
    std::swap(low, high);
    predicate = CmpInst::getSwappedPredicate(predicate);
  }
  const bool isSigned = !CmpInst::isUnsigned(predicate);
  const Polynomial gap = of(high, isSigned) - of(low, isSigned);
  if (predicate == CmpInst::ICMP_EQ) {
    facts.insert(facts.end(), {gap, gap * -1});
  } else if (predicate == CmpInst::ICMP_NE) {
    for (const Polynomial &side : {gap, gap * -1})
      if (isNonNegative(side, boundsIn(side)))
        facts.push_back(side - 1);
    if (const std::optional<Polynomial> rest = restUntilEqual(*comparison, gap))
      facts.push_back(*rest);
  } else {
    if (!isSigned && isWide(low) && !low->getType()->isPointerTy() && !isSize(of(high), of(low)))
      return;
    facts.push_back(gap - (ICmpInst::isLT(predicate) ? 1 : 0));
    if (!isSigned && !low->getType()->isPointerTy())
      facts.push_back(of(low, false));
  }
}

Facts Symbolic::factsAt(const BasicBlock *block, ArrayRef<Polynomial> values) {
  if (!factsOfBlocks.contains(block)) {
    Facts all;
    for (const Condition condition : conditionsAt(block))
      try {
        addFacts(condition, all);
      } catch (const Polynomial::TooLarge &) { // NOLINT(bugprone-empty-catch): one fact fewer
      }
    factsOfBlocks[block] = std::move(all);
  }
  const Facts &all = factsOfBlocks.at(block);
  Facts facts;
  SetVector<Symbol> relevant;
  for (const Polynomial &value : values)
    relevant.insert_range(value.symbols());
  for (std::size_t done = 0; done < relevant.size(); ++done)
    for (const Polynomial &fact : concat<const Polynomial>(symbols.at(relevant[done]).facts, all))
      if (fact.has(relevant[done]) && !is_contained(facts, fact)) {
        facts.push_back(fact);
        relevant.insert_range(fact.symbols());
      }
  return facts;
}

bool Symbolic::isAlwaysRun(const BasicBlock *block) const {
  return all_of(function, [&](const BasicBlock &each) {
    return !isa<ReturnInst>(each.getTerminator()) || tree.dominates(block, &each);
  });
}

std::optional<Spelling> Symbolic::spellLeaf(const Value *value, bool isSigned) const {
  if (const auto *global = dyn_cast<GlobalVariable>(value)) {
    const std::string symbol = leaves.symbolOf(*global);
    return symbol.empty() ? std::nullopt : std::optional(Spelling{"PARCC_AT(@" + symbol + "@)"});
  }
  const auto *parameter = dyn_cast<Argument>(value);
  const Input *input = parameter ? &body.inputs[parameter->getArgNo()] : nullptr;
  if (input && input->isThis)
    return Spelling{"(long)this"};
  if (!input || !input->variable || !isNumber(value))
    return std::nullopt;
  const std::string &text = input->isByValue ? input->variable->value : input->variable->address;
  if (text.empty())
    return std::nullopt;
  return Spelling{isWide(value) || isSigned == input->variable->isSigned
                      ? text
                      : "(long)(parcc_any_" +
                            typeName(value->getType()->getIntegerBitWidth(), isSigned) + ')' +
                            text};
}

std::optional<Spelling> Symbolic::spellLoad(const LoadInst &load, const Polynomial &address,
                                            bool isSigned) const {
  std::optional<Spelling> spelling = spell(address);
  const unsigned bits = layout.getTypeSizeInBits(load.getType());
  if (!spelling || !isNumber(&load) || !is_contained({8U, 16U, 32U, 64U}, bits))
    return std::nullopt;
  // The loop may test a pointer before it uses it.
  APInt offset(64, 0);
  const Value *base =
      load.getPointerOperand()->stripAndAccumulateConstantOffsets(layout, offset, false);
  const auto *parameter = dyn_cast<Argument>(base);
  const Input *input = parameter ? &body.inputs[parameter->getArgNo()] : nullptr;
  if (!isa<GlobalVariable>(base) &&
      !(input && (input->isThis || !input->isByValue || input->variable->address.empty())))
    spelling->guards.push_back("parcc_is_readable((const void *)(" + spelling->text + "), 0, " +
                               std::to_string(bits / 8) + ')');
  spelling->text = spellPeek(spelling->text, bits, isSigned);
  return spelling;
}

/// Only by a positive constant, which cannot trap.
std::optional<Spelling> Symbolic::spellDivision(const Instruction &division, bool isSigned) {
  const APInt *divisor = nullptr;
  if (!isSigned || !isNumber(&division) ||
      !(match(&division, m_SDiv(m_Value(), m_APInt(divisor))) ||
        match(&division, m_SRem(m_Value(), m_APInt(divisor)))) ||
      !divisor->isStrictlyPositive())
    return std::nullopt;
  std::optional<Spelling> spelling = spell(of(division.getOperand(0)));
  if (spelling)
    spelling->text = "((" + spelling->text +
                     (division.getOpcode() == Instruction::SDiv ? ") / " : ") % ") +
                     std::to_string(divisor->getSExtValue()) + ')';
  return spelling;
}

std::optional<Spelling> Symbolic::spell(const Polynomial &value,
                                        const std::string &counterName) const {
  Spelling result;
  for (const auto &[monomial, coefficient] : reverse(value.terms)) {
    std::vector<std::string> factors;
    if (std::abs(coefficient) != 1 || monomial.empty())
      factors.push_back(std::to_string(std::abs(coefficient)));
    for (const Symbol symbol : monomial) {
      const std::optional<Spelling> &own = symbols.at(symbol).spelling;
      if (symbol == counter ? counterName.empty() : !own)
        return std::nullopt;
      factors.push_back(own ? own->text : counterName);
      if (own)
        append_range(result.guards, own->guards);
    }
    result.text +=
        result.text.empty() ? (coefficient < 0 ? "-" : "") : (coefficient < 0 ? " - " : " + ");
    result.text += join(factors, " * ");
  }
  if (result.text.empty())
    result.text = "0";
  return result;
}

std::optional<Spelling> Symbolic::spellSize(const Polynomial &value,
                                            const std::string &counterName) const {
  std::optional<Spelling> spelling = spell(value, counterName);
  for (const Symbol symbol : value.symbols())
    if (const Meaning &each = symbols.at(symbol);
        spelling && each.spelling && each.value && each.value->getType()->isIntegerTy(64))
      spelling->guards.push_back("parcc_is_size(" + each.spelling->text + ')');
  return spelling;
}

std::optional<Spelling> Symbolic::spell(Condition condition) {
  const auto *test = dyn_cast<ICmpInst>(condition.test);
  if (!test || !isNumber(test->getOperand(0)))
    return std::nullopt;
  const CmpInst::Predicate predicate =
      condition.holds ? test->getPredicate() : test->getInversePredicate();
  const bool isSigned = !test->isUnsigned();
  std::optional<Spelling> left = spell(of(test->getOperand(0), isSigned));
  const std::optional<Spelling> right = spell(of(test->getOperand(1), isSigned));
  if (!left || !right)
    return std::nullopt;
  const auto side = [&](const std::string &text) {
    return isSigned ? text : "(unsigned long)(" + text + ')';
  };
  left->text = side(left->text) + spellRelation(predicate) + side(right->text);
  append_range(left->guards, right->guards);
  return left;
}

} // namespace parcc::effects
