// An integer or a pointer is an `unsigned long` that holds its bits, with zeros above them.
#include "SlicePrinter.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace parcc::effects {
namespace {

/// Of a leading slice, the first two are the counter's first value and its step.
constexpr std::size_t counterInputs = 2;

std::string typeOf(const Value *value) {
  const Type *type = value->getType();
  return type->isFloatTy() ? "float" : type->isDoubleTy() ? "double" : "unsigned long";
}

std::string inMemory(const Value *value, const std::string &address) {
  static const std::map<unsigned, const char *> types = {
      {1, "unsigned char"}, {8, "unsigned char"}, {16, "unsigned short"}, {32, "unsigned"}};
  const bool isNarrow = value->getType()->isIntegerTy() && bitsOf(value) != 64;
  return formatv("PARCC_UNALIGNED({0}, {1})", isNarrow ? types.at(bitsOf(value)) : typeOf(value),
                 address);
}

std::string fromBits(const std::string &bits, const Value *value) {
  return value->getType()->isFloatTy()    ? "PARCC_BITCAST(float, unsigned, (unsigned)" + bits + ')'
         : value->getType()->isDoubleTy() ? "PARCC_BITCAST(double, unsigned long, " + bits + ')'
                                          : bits;
}

class Printer {
public:
  explicit Printer(const Slice &slice) : slice(slice), isLeading(slice.counter != nullptr) {
    for (const auto &[number, block] : enumerate(*slice.function))
      names[&block] = "parcc_b" + std::to_string(number);
  }

  SliceCode run() {
    for (const Spelling &input : slice.inputs)
      code.inputs.push_back(input.text);
    std::string &text = code.body;
    text = formatv("  long parcc_fuel = PARCC_{0}_FUEL;\n", isLeading ? "SLICE" : "INSPECTOR");
    for (const Value *value : slice.values)
      text += declare(value);
    const std::string ending = isLeading ? startIterations() : "";
    text += "  " + jump(nullptr, slice.firstFrom(&slice.function->getEntryBlock())) + '\n';
    for (const BasicBlock &block : *slice.function)
      if (slice.blocks.contains(&block))
        text += print(block);
    text += ending;
    return code;
  }

private:
  const Slice &slice;
  const bool isLeading;
  SliceCode code;
  DenseMap<const Value *, std::string> names;
  std::set<std::size_t> windows;
  unsigned declared = 0, indexLoads = 0;

  std::string input(std::size_t number) const {
    return formatv("(unsigned long)parcc_in[{0}]", number + (isLeading ? counterInputs : 0));
  }

  static std::uint64_t bytesOf(const AllocaInst &local) {
    return local.getAllocationSize(local.getDataLayout()).value();
  }

  std::string declareWindow(std::size_t number) {
    return windows.insert(number).second
               ? formatv("  const parcc_window parcc_w{0} = parcc_windows[{0}];\n", number).str()
               : "";
  }

  std::string declare(const Value *value) {
    const bool isInput = slice.inputOf.contains(value);
    const auto window = slice.windows.find(value);
    std::string text = window == slice.windows.end() || window->second.local
                           ? ""
                           : declareWindow(window->second.workArray);
    if ((!isInput && isa<Constant>(value)) || value->getType()->isVoidTy())
      return text;
    const std::string name = names[value] = "parcc_v" + std::to_string(declared++);
    if (const auto *local = dyn_cast<AllocaInst>(value))
      return formatv("  char {0}_bytes[{1} + 1] = {{0};\n"
                     "  const unsigned long {0} = (unsigned long){0}_bytes;\n"
                     "  const parcc_window {0}_window = {{{0}, {1}, 0};\n",
                     name, bytesOf(*local));
    return text + "  " + typeOf(value) + ' ' + name + " = " +
           (isInput ? truncated(fromBits(input(slice.inputOf.at(value)), value), value) : "0") +
           (isa<PHINode>(value) ? ", " + name + "_next = 0;\n" : ";\n");
  }

  /// Opens the loop over the iterations, and returns what closes it. The recurrences stay in
  /// variables until then.
  std::string startIterations() {
    std::string &text = code.body;
    std::string starts, passes, stores;
    for (const auto &[number, each] : enumerate(slice.recurrences)) {
      text += declareWindow(slice.windowOfRecurrences);
      code.inputs.push_back(formatv("PARCC_AT({0}{1})", recurrentPrefix, each.variable));
      const std::string home = inMemory(
          each.after, formatv("{0} + {1} + parcc_w{2}.parcc_shift", input(code.inputs.size() - 1),
                              each.offset, slice.windowOfRecurrences));
      text += formatv("  {0} parcc_r{1} = {2};\n", typeOf(each.after), number, home);
      if (names.contains(each.before))
        starts += formatv("  {0} = parcc_r{1};\n", nameOf(each.before), number);
      passes += formatv("  parcc_r{0} = {1};\n", number, nameOf(each.after));
      stores += formatv("  {0} = parcc_r{1};\n", home, number);
    }
    text += "parcc_start:\n  if (parcc_first >= parcc_last) goto parcc_finish;\n"
            "  if (--parcc_fuel < 0) return 0;\n" +
            starts;
    if (names.contains(slice.counter))
      text += formatv(
          "  {0} = {1};\n", nameOf(slice.counter),
          truncated("(unsigned long)(parcc_in[0] + parcc_first * parcc_in[1])", slice.counter));
    return "parcc_end:\n" + passes + "  ++parcc_first;\n  goto parcc_start;\nparcc_finish:\n" +
           stores + "  return 1;\n";
  }

  static std::string truncated(const std::string &text, const Value *value) {
    if (bitsOf(value) == 64 || isa<ICmpInst>(value) || value->getType()->isFloatTy())
      return text;
    if (bitsOf(value) == 32)
      return "(unsigned long)(unsigned)(" + text + ')';
    return formatv("(({0}) & {1}UL)", text, maskTrailingOnes<std::uint64_t>(bitsOf(value)));
  }

  std::string nameOf(const Value *value) const {
    if (const auto *constant = dyn_cast<ConstantInt>(value))
      return std::to_string(constant->getZExtValue()) + "UL";
    if (const auto *constant = dyn_cast<ConstantFP>(value))
      return fromBits(toString(constant->getValue().bitcastToAPInt(), 16, false, true) + "UL",
                      value);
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
    if (const auto *call = dyn_cast<IntrinsicInst>(&operation))
      return compute(*call);
    if (operation.getNumOperands() == 1)
      return convert(operation);
    const Value *second = operation.getOperand(1);
    if (isa<SelectInst>(operation))
      return nameOf(first) + " ? " + nameOf(second) + " : " + nameOf(operation.getOperand(2));
    if (const auto *test = dyn_cast<ICmpInst>(&operation))
      return test->isSigned()
                 ? signedNameOf(first) + spellRelation(test->getPredicate()) + signedNameOf(second)
                 : nameOf(first) + spellRelation(test->getPredicate()) + nameOf(second);
    if (const auto *test = dyn_cast<FCmpInst>(&operation))
      return compare(*test);
    // An iteration may stop before a division by zero, where the slice goes on.
    static const std::map<unsigned, const char *> formats = {
        {Instruction::Add, "{0} + {1}"},
        {Instruction::Sub, "{0} - {1}"},
        {Instruction::Mul, "{0} * {1}"},
        {Instruction::FAdd, "{0} + {1}"},
        {Instruction::FSub, "{0} - {1}"},
        {Instruction::FMul, "{0} * {1}"},
        {Instruction::FDiv, "{0} / {1}"},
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

  std::string compute(const IntrinsicInst &call) const {
    const Value *first = call.getArgOperand(0);
    if (call.getIntrinsicID() == Intrinsic::abs)
      return formatv("{0} < 0 ? 0 - {1} : {1}", signedNameOf(first), nameOf(first));
    if (call.getIntrinsicID() == Intrinsic::fabs)
      return formatv("__builtin_fabs{0}({1})", call.getType()->isFloatTy() ? "f" : "",
                     nameOf(first));
    return nameOf(first) + " * " + nameOf(call.getArgOperand(1)) + " + " +
           nameOf(call.getArgOperand(2));
  }

  std::string convert(const Operator &operation) const {
    const Value *operand = operation.getOperand(0);
    switch (operation.getOpcode()) {
    case Instruction::SExt:
    case Instruction::SIToFP:
      return signedNameOf(operand);
    case Instruction::FPToSI:
      return "(long)" + nameOf(operand);
    case Instruction::FPToUI:
      return "(unsigned long)" + nameOf(operand);
    case Instruction::FNeg:
      return '-' + nameOf(operand);
    case Instruction::BitCast:
      if (operand->getType()->isFloatingPointTy())
        return formatv("PARCC_BITCAST({0}, {1}, {2})",
                       bitsOf(operand) == 32 ? "unsigned" : "unsigned long", typeOf(operand),
                       nameOf(operand));
      return fromBits(nameOf(operand), &operation);
    default:
      return nameOf(operand);
    }
  }

  /// The bits of a predicate say which of the four relations make it true.
  std::string compare(const FCmpInst &test) const {
    constexpr std::array relations = {"{0} == {1}", "{0} > {1}", "{0} < {1}",
                                      "__builtin_isunordered({0}, {1})"};
    std::string text = "0";
    for (const auto &[bit, relation] : enumerate(relations))
      if (test.getPredicate() >> bit & 1)
        text += " || " +
                formatv(relation, nameOf(test.getOperand(0)), nameOf(test.getOperand(1))).str();
    return text;
  }

  /// Whether a compiler might fuse it, or a part of it, with a sum.
  bool mayBeFused(const Instruction &product) const {
    if (const auto *call = dyn_cast<IntrinsicInst>(&product))
      return call->getIntrinsicID() == Intrinsic::fmuladd;
    return product.getOpcode() == Instruction::FMul &&
           any_of(product.users(), [&](const User *user) {
             const unsigned opcode = Operator::getOpcode(user);
             return (slice.values.contains(user) || isMarker(user, outMarker)) &&
                    !is_contained<unsigned>(
                        {Instruction::FCmp, Instruction::FPToSI, Instruction::FPToUI}, opcode);
           });
  }

  std::string printAccess(const Instruction &access) {
    const auto *fill = dyn_cast<MemSetInst>(&access);
    const Value *value = isa<LoadInst>(access) ? &access : access.getOperand(0);
    std::string address = nameOf(fill ? fill->getRawDest() : getLoadStorePointerOperand(&access));
    const std::string bytes = fill ? nameOf(fill->getLength()) : std::to_string(bitsOf(value) / 8);
    std::string text;
    if (const auto found = slice.windows.find(&access); found != slice.windows.end()) {
      const std::string window = found->second.local
                                     ? nameOf(found->second.local) + "_window"
                                     : "parcc_w" + std::to_string(found->second.workArray);
      text = formatv("  if (parcc_is_outside({0}, {1}, {2})) return 0;\n", window, address, bytes);
      address += " + " + window + ".parcc_shift";
    } else if (!slice.touches.empty()) {
      text = formatv(
          "  if (parcc_footprint && !parcc_note_index(parcc_footprint, {0}, {1}, {2})) return 0;\n",
          indexLoads++, address, bytes);
    }
    if (fill)
      return text + formatv("  __builtin_memset((void *)({0}), (int){1}, {2});\n", address,
                            nameOf(fill->getValue()), bytes)
                        .str();
    return text + formatv(isa<LoadInst>(access) ? "  {0} = {1};\n" : "  {1} = {0};\n",
                          nameOf(value), inMemory(value, address))
                      .str();
  }

  std::string print(const Instruction &instruction) {
    if (slice.isStart(&instruction) || slice.inputOf.contains(&instruction) ||
        isa<BranchInst, AllocaInst>(instruction))
      return "";
    if (isa<LoadInst, StoreInst, MemSetInst>(instruction))
      return printAccess(instruction);
    std::string text;
    if (mayBeFused(instruction))
      text = formatv("  if (!PARCC_IS_EXACT({0}, {1}, {2})) return 0;\n",
                     instruction.getType()->isFloatTy() ? "fmaf" : "fma",
                     nameOf(instruction.getOperand(0)), nameOf(instruction.getOperand(1)));
    return text + "  " + nameOf(&instruction) + " = " +
           (isa<PHINode>(instruction)
                ? nameOf(&instruction) + "_next"
                : truncated(compute(cast<Operator>(instruction)), &instruction)) +
           ";\n";
  }

  std::string print(const Range &range) const {
    const std::string arguments =
        formatv("{0}{1}, {2}, {3}", nameOf(range.address),
                range.low ? " + " + std::to_string(range.low) : "",
                range.bytes ? nameOf(range.bytes) : std::to_string(range.high - range.low),
                int(range.isWrite));
    if (!isLeading)
      return "  if (!parcc_touch(parcc_trace, " + arguments + ")) return 0;\n";
    return formatv(
        "  if (parcc_footprint && !parcc_note_{0}(parcc_footprint, parcc_first, {1})) return 0;\n",
        range.isCarried ? "carried" : "access", arguments);
  }

  std::string jump(const BasicBlock *from, const BasicBlock *to) {
    if (!to)
      return isLeading ? "goto parcc_end;" : "return 1;";
    std::string text;
    for (const PHINode &phi : to->phis())
      if (slice.values.contains(&phi))
        text += nameOf(&phi) + "_next = " + nameOf(phi.getIncomingValueForBlock(from)) + "; ";
    return text + "goto " + nameOf(to) + ';';
  }

  std::string print(const BasicBlock &block) {
    std::string text = nameOf(&block) + ":\n";
    if (!isLeading || slice.values.contains(block.getTerminator()))
      text += "  if (--parcc_fuel < 0) return 0;\n";
    for (const Instruction &instruction : block)
      if (slice.values.contains(&instruction))
        text += print(instruction);
    for (const Range &range : slice.touches.lookup(&block))
      text += print(range);
    if (const auto guard = slice.guards.find(&block); guard != slice.guards.end())
      text += formatv("  if ({0}{1}) return 0;\n", guard->second.holds ? "!" : "",
                      nameOf(guard->second.test));
    if (slice.values.contains(block.getTerminator()))
      text += "  if (" + nameOf(cast<BranchInst>(block.getTerminator())->getCondition()) + ") { " +
              jump(&block, slice.after(block, 0)) + " }\n";
    return text + "  " + jump(&block, slice.after(block, 1)) + '\n';
  }
};

} // namespace

SliceCode printSlice(const Slice &slice) { return Printer(slice).run(); }

} // namespace parcc::effects
