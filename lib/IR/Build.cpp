#include "parcc/IR/Build.h"
#include "llvm/Support/FormatVariadic.h"

namespace parcc::ir {

Var define(Block &block, const std::string &name, const Expr &value, std::optional<Type> pointee) {
  Var var = makeVar(name, value.type(), pointee);
  block.push_back(Assign{var, value});
  return var;
}

Expr let(Block &block, const std::string &name, const Expr &value) {
  return value.is(Op::Constant) || value.is(Op::Read) ? value : Expr(define(block, name, value));
}

Stmt repeat(const std::string &name, const Expr &begin, const Expr &end,
            llvm::function_ref<Block(const Var &)> body, std::int64_t step) {
  const Var counter = makeVar(name, Type::I64);
  return For{counter, begin, end, step, body(counter)};
}

Stmt unrolled(const std::string &name, const Expr &count,
              llvm::function_ref<Block(const Var &)> body) {
  const Var counter = makeVar(name, Type::I64);
  return For{.counter = counter,
             .begin = i64(0),
             .end = count,
             .step = 1,
             .body = body(counter),
             .isUnrolled = true};
}

Stmt repeatWhile(const Expr &condition, Block body) {
  const Label done = makeLabel("done");
  body.insert(body.begin(), If{negation(condition), {Exit{done}}});
  return Scope{done, {ir::Loop{std::move(body)}}};
}

Block when(const Expr &condition, Block body) {
  if (condition.asInteger() == 0 || body.empty())
    return {};
  return condition.asInteger() == 1 ? std::move(body) : Block{If{condition, std::move(body)}};
}

Expr addressOf(const Var &pointer, const Expr &index) {
  return offset(pointer, index, sizeOf(pointer->pointee.value()));
}

Expr elementOf(const Var &pointer, const Expr &index) {
  return load(pointer->pointee.value(), addressOf(pointer, index));
}

Stmt setElement(const Var &pointer, const Expr &index, const Expr &value) {
  return Store{addressOf(pointer, index), value};
}

Stmt assignTo(const Expr &target, const Expr &value) {
  if (target.is(Op::Load))
    return Store{target[0], value, target.access()};
  return Assign{target.var(), value};
}

Var allocate(Block &block, const std::string &name, Type element, std::int64_t count,
             bool blockShared) {
  Var pointer = makeVar(name, Type::Ptr, element);
  block.push_back(Allocate{pointer, i64(count * sizeOf(element)), {}, blockShared});
  return pointer;
}

Block inElements(const Block &code, const std::unordered_map<Var, Var> &arrays, const Expr &index) {
  Substitution elements;
  for (const auto &[scalar, array] : arrays)
    elements[scalar] = elementOf(array, index);
  return rewriteStmts(substitute(code, elements), [&](const Stmt &stmt) -> Block {
    const auto found = arrays.find(targetOf(stmt));
    return {found == arrays.end() ? stmt : setElement(found->second, index, exprsOf(stmt).front())};
  });
}

Expr ceilDiv(const Expr &dividend, const Expr &divisor) {
  return (dividend + (divisor - i64(1))) / divisor;
}

Expr floorDiv(const Expr &dividend, std::int64_t divisor) {
  return binary(Op::FloorDiv, dividend, i64(divisor));
}

Expr limited(const Expr &value, const Expr &least, const Expr &greatest) {
  return min(max(value, least), greatest);
}

Expr cutAt(const Expr &count, const Expr &part, const Expr &parts) { return count * part / parts; }

Expr differs(const Expr &left, const Expr &right) {
  const Type type = left.type();
  if (type == Type::LongDouble)
    return equal(call(Type::I32, "parcc_same_bits", {left, right}), constant(Type::I32, 0));
  const Type bits = isFloat(type) ? integerType(sizeOf(type), false) : type;
  return unequal(bitcast(bits, left), bitcast(bits, right));
}

Expr stringLiteral(const std::string &text) {
  std::string quoted = "\"";
  for (const char character : text) {
    const auto code = static_cast<unsigned char>(character);
    if (code < ' ' || code > '~' || character == '"' || character == '\\' || character == '?')
      quoted += llvm::formatv("\\{0}{1}{2}", code / 64, code / 8 % 8, code % 8).str();
    else
      quoted += character;
  }
  return symbol(Type::Ptr, quoted + '"');
}

} // namespace parcc::ir
