#include "Statements.h"
#include "Structure.h"
#include "parcc/IR/Walk.h"
#include "llvm/ADT/StringExtras.h"

namespace parcc::emit {
namespace {

using namespace ir;

/// The variables that a statement reads or sets itself, apart from a loop's counter.
VarSet ownVars(const Stmt &stmt) {
  VarSet vars;
  for (const Expr &expr : exprsOf(stmt))
    forEachExpr(expr, [&](const Expr &part) {
      if (part.is(Op::Read))
        vars.insert(part.var());
    });
  if (const Var target = targetOf(stmt); target && !stmt.is<For>())
    vars.insert(target);
  return vars;
}

/// Those of the statement and of all inside it, apart from counters within their loops.
VarSet freeVars(const Stmt &stmt) {
  VarSet vars = ownVars(stmt);
  for (const Block *block : blocksOf(stmt))
    for (const Stmt &inner : *block)
      for (const Var &var : freeVars(inner))
        if (var != targetOf(stmt))
          vars.insert(var);
  return vars;
}

/// The variables that cannot be left to inner blocks to declare: the block names them itself, or
/// their values enter an inner block.
VarSet localsOf(const Block &block) {
  VarSet locals;
  for (const Stmt &stmt : block) {
    for (const Var &var : ownVars(stmt))
      locals.insert(var);
    for (const Block *inner : blocksOf(stmt))
      for (const VarFlow flow = flowOf(*inner); const Var &var : flow.exposed)
        if (var != targetOf(stmt))
          locals.insert(var);
  }
  return locals;
}

/// Clang takes the hint that a loop is independent as leave to reorder floating-point sums.
bool carriesFloat(const For &loop) {
  const VarSet assigned = assignedVars(loop.body);
  return llvm::any_of(flowOf(loop.body).exposed,
                      [&](const Var &var) { return isFloat(var->type) && assigned.contains(var); });
}

/// The condition of an `if (…) break;`, or null.
Expr breakCondition(const Stmt &stmt) {
  const auto *branch = stmt.as<If>();
  if (!branch || branch->then.size() + branch->otherwise.size() != 1)
    return {};
  const auto *exit = (branch->then.empty() ? branch->otherwise : branch->then)[0].as<Exit>();
  if (!exit || *exit->label != breakStatement)
    return {};
  return branch->then.empty() ? negation(branch->condition) : branch->condition;
}

/// Of a statement that the user has written. One that a transform has made from it still has the
/// user's loads.
Place placeOf(const Stmt &stmt) {
  const auto *store = stmt.as<Store>();
  const auto *assign = stmt.as<Assign>();
  Place place = assign ? assign->place : store && store->access ? store->access->place : Place();
  if (assign || store)
    forEachExpr({stmt}, [&](const Expr &expr) {
      if (!place && expr.access())
        place = expr.access()->place;
    });
  return place;
}

bool runsLoops(const Function &function) {
  return function.kind == FunctionKind::Task || function.kind == FunctionKind::Kernel;
}

/// C's labels belong to the whole function.
struct Labels {
  Names names;
  std::unordered_map<Label, std::string> spelled = {};
};

class BlockPrinter {
public:
  BlockPrinter(const Setting &setting, Names outer, Labels &labels)
      : setting(setting), names(std::move(outer)), labels(labels), print(setting, names) {}

  Lines run(const Block &block) {
    const VarSet locals = localsOf(block);
    forEachStmt(block, [&](const Stmt &stmt) { ++assignments[targetOf(stmt)]; });
    for (const Stmt &stmt : block) {
      declareUsedBy(stmt, locals);
      const std::size_t before = lines.size();
      stmt.visit([&](const auto &content) { write(content); });
      if (const Place place = placeOf(stmt);
          place && lines.size() > before && runsLoops(setting.function))
        lines.back() += placeMark(place);
    }
    append(declarations, lines);
    return declarations;
  }

private:
  const Setting &setting;
  Names names;
  Labels &labels;
  ExpressionPrinter print;
  Lines declarations, lines;
  std::unordered_map<Var, unsigned> assignments;
  bool needsBraces = false;

  std::string typeOf(const Var &var) const {
    return emit::typeOf(var, setting.function, setting.dialect);
  }

  void declare(const std::string &declaration) {
    (setting.dialect.declaresFirst ? declarations : lines).push_back(declaration + ';');
    needsBraces = true;
  }

  /// Leaves out a variable that the statement can declare as it sets it.
  void declareUsedBy(const Stmt &stmt, const VarSet &locals) {
    const Var target = targetOf(stmt);
    const Var initialized = readVars({stmt}).contains(target) ? nullptr : target;
    for (const Var &var : freeVars(stmt))
      if (var != initialized && locals.contains(var) && !names.isDeclared(var))
        declare(declarator(typeOf(var), names.declare(var)) + " = 0");
  }

  void set(const Var &var, const std::string &value) {
    if (!names.isDeclared(var)) {
      const std::string declaration = declarator(typeOf(var), names.declare(var));
      if (!setting.dialect.declaresFirst) {
        declare(declaration + " = " + value);
        return;
      }
      declare(declaration);
    }
    lines.push_back(names[var] + " = " + value + ';');
  }

  void setOrDiscard(const Var &result, const Code &call) {
    if (result)
      set(result, (result->type == Type::Ptr ? castTo(typeOf(result), call) : call).text);
    else
      lines.push_back(call.text + ';');
  }

  struct Body {
    Lines lines;
    bool needsBraces;
  };

  Body nested(const Block &block, const Names &inner) const {
    BlockPrinter printer(setting, inner, labels);
    Lines text = printer.run(block);
    const bool isOneStatement =
        block.size() == 1 && !printer.needsBraces && !block[0].is<Comment>();
    return {std::move(text), !isOneStatement};
  }

  void writeBraced(const std::string &head, const Lines &body) {
    lines.push_back(head.empty() ? "{" : head + " {");
    append(lines, body, 2);
    lines.emplace_back("}");
  }

  void writeCompound(const std::string &head, const Body &body) {
    if (body.needsBraces || body.lines.size() > 1) {
      writeBraced(head, body.lines);
      return;
    }
    lines.push_back(head);
    append(lines, body.lines, 2);
  }

  void write(const Assign &assign) {
    const std::string type = typeOf(assign.var);
    if (names.isDeclared(assign.var))
      lines.push_back(print.assignment({names[assign.var]}, type, assign.var, assign.value) + ';');
    else
      set(assign.var, print.as(type, assign.value).text);
  }

  void write(const Store &store) {
    const Type type = store.value.type();
    lines.push_back(print.assignment(print.object(type, store.address, store.access),
                                     typeName(type, setting.dialect), load(type, store.address),
                                     store.value) +
                    ';');
  }

  void write(const If &branch) {
    if (branch.then.empty() && !branch.otherwise.empty()) {
      write(If{negation(branch.condition), branch.otherwise});
      return;
    }
    const std::string head = "if (" + print.exact(branch.condition).text + ')';
    if (branch.otherwise.empty()) {
      writeCompound(head, nested(branch.then, names));
      return;
    }
    writeBraced(head, nested(branch.then, names).lines);
    lines.pop_back();
    Body otherwise = nested(branch.otherwise, names);
    if (!otherwise.needsBraces && branch.otherwise[0].is<If>()) {
      otherwise.lines[0].insert(0, "} else ");
      append(lines, otherwise.lines);
    } else {
      writeBraced("} else", otherwise.lines);
    }
  }

  /// `i < n + 1` as `i <= n`, and `i > -1` as `i >= 0`.
  static std::string test(const For &loop, const ExpressionPrinter &print, const Names &names) {
    const std::string op = loop.step > 0 ? "<" : ">";
    const std::int64_t unit = loop.step > 0 ? 1 : -1;
    const Expr &end = loop.end;
    Expr last;
    if (cannotOverflow(end.type())) {
      if ((end.is(Op::Add) && end[1].asInteger() == unit) ||
          (end.is(Op::Sub) && end[1].asInteger() == -unit))
        last = end[0];
      else if (unit < 0 && end.asInteger() == -1)
        last = constant(end.type(), 0);
    }
    const Expr &bound = last ? last : end;
    const Code limit = end.type() == loop.counter->type ? print.loose(bound) : print.exact(bound);
    return infix({names[loop.counter]}, last ? op + '=' : op, Level::Comparison, limit).text;
  }

  void write(const For &loop) {
    Names inner = names;
    const std::string counter = inner.declare(loop.counter);
    const std::string declaration = declarator(typeOf(loop.counter), counter);
    const std::string stride = std::to_string(llvm::AbsoluteValue(loop.step));
    const std::string sign = loop.step > 0 ? "+" : "-";
    const std::string step =
        stride == "1" ? sign + sign + counter : counter + ' ' + sign + "= " + stride;
    const bool ownBlock = setting.dialect.declaresFirst;

    BlockPrinter block(setting, inner, labels);
    if (ownBlock)
      block.lines.push_back(declaration + ';');
    if (loop.independent && setting.function.kind != FunctionKind::Kernel && !carriesFloat(loop))
      block.lines.emplace_back("PARCC_IVDEP");
    if (loop.isUnrolled)
      block.lines.emplace_back(setting.function.kind == FunctionKind::Kernel ? "PARCC_DEVICE_UNROLL"
                                                                             : "PARCC_UNROLL");
    block.writeCompound("for (" + (ownBlock ? counter : declaration) + " = " +
                            print.loose(loop.begin).text + "; " + test(loop, print, inner) + "; " +
                            step + ')',
                        nested(loop.body, inner));
    if (ownBlock)
      writeBraced("", block.lines);
    else
      append(lines, block.lines);
  }

  void write(const Loop &loop) {
    if (const Expr stop = loop.body.empty() ? Expr() : breakCondition(loop.body[0]))
      writeCompound("while (" + print.exact(negation(stop)).text + ')',
                    nested({loop.body.begin() + 1, loop.body.end()}, names));
    else
      writeCompound("for (;;)", nested(loop.body, names));
  }

  void write(const Scope &scope) {
    if (*scope.label == breakStatement) {
      write(*scope.body.front().as<Loop>());
      return;
    }
    // The braces keep the `goto` from jumping past an initialization, which C++ forbids.
    const std::string label = labels.spelled[scope.label] = labels.names.fresh(*scope.label);
    const Body body = nested(scope.body, names);
    if (body.needsBraces)
      writeBraced("", body.lines);
    else
      append(lines, body.lines);
    lines.push_back(label + ":;");
    needsBraces = true;
  }

  void write(const Exit &exit) {
    const bool isKeyword = *exit.label == breakStatement || *exit.label == continueStatement;
    invariant(isKeyword || labels.spelled.contains(exit.label), "an exit is outside its scope");
    lines.push_back(isKeyword ? *exit.label : "goto " + labels.spelled[exit.label] + ';');
  }

  void write(const Allocate &allocate) {
    const Var &pointer = allocate.pointer;
    const std::optional<std::int64_t> bytes = allocate.bytes.asInteger();
    invariant(bytes.has_value(), "the size of a local array is not a constant");
    const std::int64_t unit = pointer->pointee ? sizeOf(*pointer->pointee) : 1;
    const std::int64_t count = std::max<std::int64_t>(1, (bytes.value_or(0) + unit - 1) / unit);
    const bool isTheArray = !names.isDeclared(pointer) && assignments[pointer] == 1;
    const std::string array =
        isTheArray ? names.declare(pointer) : names.fresh(pointer->name + "_storage");
    const std::string element =
        pointer->pointee ? typeName(*pointer->pointee, setting.dialect) : "char";
    declare((allocate.blockShared ? "__shared__ " : "") + declarator(element, array) + '[' +
            std::to_string(count) + (count > 1 || !pointer->pointee ? "] PARCC_ALIGNED" : "]"));
    if (!isTheArray)
      set(pointer, array);
  }

  static void write(const Require &) {
    throw InternalError("a requirement was not turned into a check");
  }

  const Function *findFunction(const std::string &name) const {
    const auto found = llvm::find_if(setting.program.functions,
                                     [&](const Function &each) { return each.name == name; });
    return found == setting.program.functions.end() ? nullptr : &*found;
  }

  const Function &functionNamed(const std::string &name) const {
    if (const Function *function = findFunction(name))
      return *function;
    throw InternalError("generated code starts a function that it does not define");
  }

  /// A worker's first parameter is the team, which the runtime passes.
  std::vector<std::string> pass(const Function &callee, llvm::ArrayRef<Expr> arguments) const {
    const std::size_t skipped = isCalledByRuntime(callee.kind) ? 1 : 0;
    invariant(callee.parameters.size() == skipped + arguments.size(),
              "generated code passes the wrong number of arguments");
    std::vector<std::string> texts;
    for (const auto &[index, argument] : llvm::enumerate(arguments)) {
      const Var &parameter = callee.parameters[skipped + index].var;
      const std::string type = emit::typeOf(parameter, callee, setting.dialect);
      texts.push_back(print.as(type, cast(parameter->type, argument)).text);
    }
    return texts;
  }

  void write(const Invoke &invoke) {
    const Function *callee = findFunction(invoke.function);
    setOrDiscard(invoke.result,
                 callee ? callOf(functionName(callee->name), pass(*callee, invoke.arguments))
                        : print.externalCall(invoke.function, invoke.arguments));
  }

  void write(const Fork &fork) {
    const Function &worker = functionNamed(fork.worker);
    const std::string values = llvm::join(pass(worker, fork.arguments), ", ");
    const std::string packed = values.empty() ? "" : names.fresh("arguments");
    const std::string declaration = argumentStruct(worker) + ' ' + packed + " = {" + values + "};";
    std::vector<std::string> operands = {functionName(worker.name),
                                         packed.empty() ? "0" : '&' + packed};
    if (fork.runner.empty())
      operands.insert(operands.begin(), '&' + setting.program.nestVariable);
    else
      operands.push_back(packed.empty() ? "0" : "sizeof " + packed);
    for (const Expr &operand : fork.operands)
      operands.push_back(print.loose(operand).text);
    const Code run = callOf(fork.runner.empty() ? "parcc_run" : fork.runner, operands);
    needsBraces = true;
    if (packed.empty()) {
      setOrDiscard(fork.result, run);
    } else if (setting.dialect.declaresFirst) {
      setOrDiscard(fork.result, run);
      const std::string call = lines.back();
      lines.pop_back();
      writeBraced("", {declaration, call});
    } else {
      lines.push_back(declaration);
      setOrDiscard(fork.result, run);
    }
  }

  void write(const Launch &launch) {
    const Function &kernel = functionNamed(launch.kernel);
    std::vector<std::string> arguments = {print.exact(launch.session).text,
                                          functionName(kernel.name)};
    for (const std::vector<Expr> *shape : {&launch.grid, &launch.block}) {
      std::vector<std::string> sizes;
      for (const Expr &size : *shape)
        sizes.push_back(print.loose(size).text);
      arguments.push_back(callOf("parcc_shape", sizes).text);
    }
    llvm::append_range(arguments, pass(kernel, launch.arguments));
    lines.push_back(callOf("parcc_cuda_launch", arguments).text + ';');
  }

  void write(const Return &result) {
    lines.push_back(result.value ? "return " + print.loose(result.value).text + ';' : "return;");
  }

  void write(const Comment &remark) { append(lines, comment(remark.text)); }
};

} // namespace

Lines printBody(const Setting &setting, const Names &names) {
  Labels labels{Names(setting.dialect, setting.hints, {})};
  return BlockPrinter(setting, names, labels).run(structureForC(setting.function.body));
}

std::string argumentStruct(const Function &worker) {
  return "struct " + functionName(worker.name) + "_arguments";
}

} // namespace parcc::emit
