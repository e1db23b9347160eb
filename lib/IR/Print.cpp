#include "parcc/IR/Print.h"
#include "llvm/ADT/StringExtras.h"
#include <array>
#include <charconv>
#include <set>
#include <unordered_map>

namespace parcc::ir {
namespace {

/// Null for an operation that is written as a call.
const char *infixOf(Op op) {
  static const std::unordered_map<Op, const char *> operators = {
      {Op::Add, "+"},    {Op::Sub, "-"},       {Op::Mul, "*"},  {Op::Div, "/"},
      {Op::Rem, "%"},    {Op::Shl, "<<"},      {Op::Shr, ">>"}, {Op::BitAnd, "&"},
      {Op::BitOr, "|"},  {Op::BitXor, "^"},    {Op::Less, "<"}, {Op::LessEqual, "<="},
      {Op::Equal, "=="}, {Op::NotEqual, "!="}, {Op::And, "&&"}, {Op::Or, "||"}};
  const auto found = operators.find(op);
  return found == operators.end() ? nullptr : found->second;
}

std::string typeName(Type type) { return std::string(nameOf(type)); }

template <class Real> std::string shortest(Real value) {
  std::array<char, 64> digits{};
  std::string text(digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr);
  return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
}

std::string constantText(const Expr &expr) {
  const std::int64_t value = expr.asInteger().value_or(0);
  switch (expr.type()) {
  case Type::Bool:
    return value ? "true" : "false";
  case Type::U64:
    return std::to_string(static_cast<std::uint64_t>(value));
  case Type::F32:
    return shortest(static_cast<float>(expr.real())) + 'f';
  case Type::F64:
    return shortest(static_cast<double>(expr.real()));
  case Type::LongDouble:
    return shortest(expr.real()) + 'L';
  default:
    return expr.type() == Type::Ptr && value == 0 ? "null" : std::to_string(value);
  }
}

class Printer {
public:
  explicit Printer(llvm::raw_ostream &out, unsigned depth = 0) : out(out), depth(depth) {}

  std::string text(const Expr &expr) {
    if (const char *infix = infixOf(expr.op())) {
      const std::string left = operand(expr[0]);
      return left + ' ' + infix + ' ' + operand(expr[1]);
    }
    switch (expr.op()) {
    case Op::Constant:
      return constantText(expr);
    case Op::Read:
      return name(expr.var());
    case Op::Load:
      return memory(expr.type(), expr[0]);
    case Op::Cast:
      return call(typeName(expr.type()), expr.operands());
    case Op::Bitcast:
      return call("bitcast<" + typeName(expr.type()) + '>', expr.operands());
    case Op::Neg:
      return '-' + operand(expr[0]);
    case Op::Not:
      return '!' + operand(expr[0]);
    case Op::BitNot:
      return '~' + operand(expr[0]);
    case Op::FloorDiv:
      return call("floordiv", expr.operands());
    case Op::Min:
      return call("min", expr.operands());
    case Op::Max:
      return call("max", expr.operands());
    case Op::Distance:
      return call("distance", expr.operands());
    case Op::Select: {
      const std::string condition = operand(expr[0]), ifTrue = operand(expr[1]);
      return condition + " ? " + ifTrue + " : " + operand(expr[2]);
    }
    case Op::Offset: {
      const std::string base = text(expr[0]);
      return base + " + " + std::to_string(expr.scale()) + '*' + operand(expr[1]);
    }
    case Op::Call:
      return call(expr.name(), expr.operands());
    default:
      return expr.name();
    }
  }

  void write(const Block &block) {
    for (const Stmt &stmt : block)
      stmt.visit([&](const auto &content) { write(content); });
  }

  void write(const Region &region) {
    static constexpr std::array provenances = {"", " parameter", " restrict", " object",
                                               " unaliased"};
    line() << "region " << region.name << " at " << region.id
           << (region.strictAliasing ? "\n" : " no-strict-aliasing\n");
    ++depth;
    for (const Input &input : region.inputs) {
      line() << "input " << typed(input.var)
             << provenances.at(static_cast<std::size_t>(input.provenance));
      if (input.readableBytes)
        out << " readable " << input.readableBytes;
      out << (input.deadAfter ? " dead-after\n" : "\n");
    }
    for (const PromotedScalar &promoted : region.promotedScalars) {
      line() << "promoted " << typed(promoted.var) << " at " << text(promoted.address);
      if (promoted.guard && promoted.guard.asInteger() != 1)
        out << " if " << text(promoted.guard);
      out << '\n';
    }
    for (const Extent &extent : region.extents)
      line() << "extent " << text(extent.base) << ": " << text(extent.bytes) << " bytes\n";
    if (!region.inspection.empty()) {
      line() << "inspection\n";
      ++depth;
      write(region.inspection);
      --depth;
    }
    write(region.body);
    --depth;
  }

  void write(const Function &function) {
    static constexpr std::array kinds = {"entry", "host",   "worker",  "callback",
                                         "task",  "kernel", "launcher"};
    line() << kinds.at(static_cast<std::size_t>(function.kind)) << ' ' << function.name << '(';
    llvm::ListSeparator comma;
    for (const Parameter &parameter : function.parameters)
      out << comma << typed(parameter.var) << (parameter.isRestrict ? " restrict" : "");
    out << ")\n";
    nested(function.body);
  }

private:
  llvm::raw_ostream &out;
  unsigned depth;
  std::unordered_map<std::shared_ptr<const void>, std::string> names;
  std::set<std::string> taken;

  std::unordered_map<std::string, unsigned> suffixes; ///< how many each hint has had

  const std::string &unique(const std::shared_ptr<const void> &identity, const std::string &hint) {
    const auto [entry, isNew] = names.try_emplace(identity, hint);
    while (isNew && !taken.insert(entry->second).second)
      entry->second = hint + '.' + std::to_string(2 + suffixes[hint]++);
    return entry->second;
  }
  const std::string &name(const Var &var) {
    return unique(var, var->name.empty() ? "tmp" : var->name);
  }
  const std::string &name(const Label &label) { return unique(label, *label); }
  std::string typed(const Var &var) { return name(var) + ": " + typeName(var->type); }

  std::string operand(const Expr &expr) {
    const bool compound = infixOf(expr.op()) || expr.is(Op::Select) || expr.is(Op::Offset);
    return compound ? '(' + text(expr) + ')' : text(expr);
  }

  std::string call(const std::string &callee, llvm::ArrayRef<Expr> arguments) {
    std::vector<std::string> parts;
    for (const Expr &argument : arguments)
      parts.push_back(text(argument));
    return callee + '(' + llvm::join(parts, ", ") + ')';
  }

  std::string memory(Type type, const Expr &address) {
    return typeName(type) + '[' + text(address) + ']';
  }

  llvm::raw_ostream &line() { return out.indent(2 * depth); }

  void nested(const Block &block) {
    ++depth;
    write(block);
    --depth;
  }

  void write(const Assign &assign) {
    line() << name(assign.var) << " = " << text(assign.value) << '\n';
  }

  void write(const Store &store) {
    line() << memory(store.value.type(), store.address) << " = " << text(store.value) << '\n';
  }

  void write(const If &branch) {
    line() << "if " << text(branch.condition) << '\n';
    nested(branch.then);
    if (branch.otherwise.empty())
      return;
    line() << "else\n";
    nested(branch.otherwise);
  }

  void write(const For &loop) {
    line() << "for " << typed(loop.counter) << " from " << text(loop.begin)
           << (loop.step > 0 ? " below " : " above ") << text(loop.end);
    if (loop.step != 1)
      out << " step " << loop.step;
    out << (loop.independent ? " independent" : "") << (loop.source.vouchedFor ? " vouched" : "")
        << '\n';
    nested(loop.body);
  }

  void write(const Loop &loop) {
    line() << "loop\n";
    nested(loop.body);
  }

  void write(const Scope &scope) {
    line() << "scope " << name(scope.label) << '\n';
    nested(scope.body);
  }

  void write(const Exit &exit) { line() << "exit " << name(exit.label) << '\n'; }

  void write(const Allocate &allocate) {
    line() << name(allocate.pointer) << " = "
           << call(allocate.blockShared ? "allocate shared" : "allocate", allocate.bytes) << '\n';
  }

  void write(const Require &require) {
    line() << "require " << text(require.condition) << " // " << require.what << '\n';
  }

  void write(const Invoke &invoke) {
    line() << (invoke.result ? name(invoke.result) + " = " : "")
           << call(invoke.function, invoke.arguments) << '\n';
  }

  void write(const Fork &fork) {
    line() << (fork.result ? name(fork.result) + " = " : "") << "fork "
           << call(fork.worker, fork.arguments)
           << call(" by " + (fork.runner.empty() ? "parcc_run" : fork.runner), fork.operands)
           << '\n';
  }

  void write(const Launch &launch) {
    line() << "launch " << call(launch.kernel, launch.arguments) << call(" grid", launch.grid)
           << call(" block", launch.block) << '\n';
  }

  void write(const Return &result) {
    line() << "return" << (result.value ? ' ' + text(result.value) : "") << '\n';
  }

  void write(const Comment &comment) { line() << "// " << comment.text << '\n'; }
};

} // namespace

std::string toString(const Expr &expr) { return Printer(llvm::nulls()).text(expr); }

void print(llvm::raw_ostream &out, const Block &block, unsigned depth) {
  Printer(out, depth).write(block);
}

void print(llvm::raw_ostream &out, const Region &region) { Printer(out).write(region); }

void print(llvm::raw_ostream &out, const Program &program) {
  out << "program " << program.id << '\n';
  for (const Function &function : program.functions)
    Printer(out).write(function);
}

} // namespace parcc::ir
