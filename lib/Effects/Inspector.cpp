// Every value is an `unsigned long` that holds its bits, with zeros above them.
#include "Inspector.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace parcc::effects {
namespace {

class Printer {
public:
  explicit Printer(const Slice &slice) : slice(slice) {}

  std::string run() {
    std::string text = "  long parcc_fuel = PARCC_INSPECTOR_FUEL;\n";
    for (const Value *value : slice.values) {
      const bool isInput = slice.inputOf.contains(value);
      if (!isInput && isa<Constant, BranchInst>(value))
        continue;
      const std::string name = "parcc_v" + std::to_string(names.size());
      names[value] = name;
      text += "  unsigned long " + name + " = " +
              (isInput ? truncated(formatv("(unsigned long)parcc_in[{0}]", slice.inputOf.at(value)),
                                   value)
                       : "0") +
              (isa<PHINode>(value) ? ", " + name + "_next = 0;\n" : ";\n");
    }
    for (const auto &[number, block] : enumerate(*slice.function))
      names[&block] = "parcc_b" + std::to_string(number);
    text += "  " + jump(nullptr, slice.firstFrom(&slice.function->getEntryBlock())) + '\n';
    for (const BasicBlock &block : *slice.function)
      if (slice.blocks.contains(&block))
        text += print(block);
    return text;
  }

private:
  const Slice &slice;
  DenseMap<const Value *, std::string> names;

  static std::string truncated(const std::string &text, const Value *value) {
    if (bitsOf(value) == 64 || isa<ICmpInst>(value))
      return text;
    if (bitsOf(value) == 32)
      return "(unsigned long)(unsigned)(" + text + ')';
    return formatv("(({0}) & {1}UL)", text, maskTrailingOnes<std::uint64_t>(bitsOf(value)));
  }

  std::string nameOf(const Value *value) const {
    if (const auto *constant = dyn_cast<ConstantInt>(value))
      return std::to_string(constant->getZExtValue()) + "UL";
    if (names.contains(value))
      return names.at(value);
    return isa<GEPOperator>(value) ? '(' + compute(*cast<Operator>(value)) + ')' : "0UL";
  }

  std::string signedNameOf(const Value *value) const {
    if (const auto *constant = dyn_cast<ConstantInt>(value);
        constant && !constant->isMinValue(true))
      return std::to_string(constant->getSExtValue()) + 'L';
    if (bitsOf(value) == 64 || bitsOf(value) == 32)
      return (bitsOf(value) == 64 ? "(long)" : "(long)(int)") + nameOf(value);
    return formatv("((long)({0} << {1}) >> {1})", nameOf(value), 64 - bitsOf(value));
  }

  std::string compute(const Operator &operation) const {
    const Value *first = operation.getOperand(0);
    if (const auto *step = dyn_cast<GEPOperator>(&operation)) {
      SmallMapVector<Value *, APInt, 4> scales;
      APInt offset(64, 0);
      step->collectOffset(slice.function->getDataLayout(), 64, scales, offset);
      std::string sum =
          nameOf(first) + (offset == 0 ? "" : " + " + toString(offset, 10, false) + "UL");
      for (const auto &[index, scale] : scales)
        sum += formatv(" + {0} * {1}UL", signedNameOf(index), scale.getZExtValue());
      return sum;
    }
    if (operation.getNumOperands() == 1)
      return isa<SExtInst>(operation) ? signedNameOf(first) : nameOf(first);
    const Value *second = operation.getOperand(1);
    if (isa<SelectInst>(operation))
      return nameOf(first) + " ? " + nameOf(second) + " : " + nameOf(operation.getOperand(2));
    if (const auto *test = dyn_cast<ICmpInst>(&operation))
      return test->isSigned()
                 ? signedNameOf(first) + spellRelation(test->getPredicate()) + signedNameOf(second)
                 : nameOf(first) + spellRelation(test->getPredicate()) + nameOf(second);
    // An iteration may stop before a division by zero, where the slice goes on.
    static const std::map<unsigned, const char *> formats = {
        {Instruction::Add, "{0} + {1}"},
        {Instruction::Sub, "{0} - {1}"},
        {Instruction::Mul, "{0} * {1}"},
        {Instruction::And, "{0} & {1}"},
        {Instruction::Or, "{0} | {1}"},
        {Instruction::Xor, "{0} ^ {1}"},
        {Instruction::Shl, "{0} << ({1} & 63)"},
        {Instruction::LShr, "{0} >> ({1} & 63)"},
        {Instruction::AShr, "{2} >> ({1} & 63)"},
        {Instruction::UDiv, "{1} ? {0} / {1} : 0"},
        {Instruction::URem, "{1} ? {0} % {1} : 0"},
        {Instruction::SDiv, "{3} < -1 || {3} > 0 ? {2} / {3} : (long)(0 - {0})"},
        {Instruction::SRem, "{3} < -1 || {3} > 0 ? {2} % {3} : 0"}};
    return formatv(false, formats.at(operation.getOpcode()), nameOf(first), nameOf(second),
                   signedNameOf(first), signedNameOf(second));
  }

  std::string jump(const BasicBlock *from, const BasicBlock *to) {
    if (!to)
      return "return 1;";
    std::string text;
    for (const PHINode &phi : to->phis())
      if (slice.values.contains(&phi))
        text += nameOf(&phi) + "_next = " + nameOf(phi.getIncomingValueForBlock(from)) + "; ";
    return text + "goto " + nameOf(to) + ';';
  }

  std::string print(const BasicBlock &block) {
    std::string text = nameOf(&block) + ":\n  if (--parcc_fuel < 0) return 0;\n";
    for (const Instruction &instruction : block)
      if (slice.values.contains(&instruction) && !isa<BranchInst, LoadInst>(instruction))
        text += formatv("  {0} = {1};\n", nameOf(&instruction),
                        isa<PHINode>(instruction)
                            ? nameOf(&instruction) + "_next"
                            : truncated(compute(cast<Operator>(instruction)), &instruction));
    for (const Range &range : slice.touches.lookup(&block))
      text += formatv("  if (!parcc_touch(parcc_trace, {0}{1}, {2}, {3})) return 0;\n",
                      nameOf(range.address), range.low ? " + " + std::to_string(range.low) : "",
                      range.bytes ? nameOf(range.bytes) : std::to_string(range.high - range.low),
                      int(range.isWrite));
    if (slice.values.contains(block.getTerminator()))
      text += "  if (" + nameOf(cast<BranchInst>(block.getTerminator())->getCondition()) + ") { " +
              jump(&block, slice.after(block, 0)) + " }\n";
    return text + "  " + jump(&block, slice.after(block, 1)) + '\n';
  }
};

} // namespace

Inspector printInspector(const Slice &slice) {
  Inspector inspector{Printer(slice).run(), {}};
  for (const Spelling &input : slice.inputs)
    inspector.inputs.push_back(input.text);
  return inspector;
}

} // namespace parcc::effects
