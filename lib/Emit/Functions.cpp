#include "Functions.h"
#include "Statements.h"
#include "parcc/IR/Walk.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::emit {
namespace {

using namespace ir;

Names outermostNames(const Setting &setting) {
  const Function &function = setting.function;
  std::set<std::string> callees = {setting.program.nestVariable, setting.program.tunerVariable};
  for (const Function &each : setting.program.functions)
    callees.insert(functionName(each.name));
  forEachExpr(function.body, [&](const Expr &expr) {
    if (expr.is(Op::Call))
      callees.insert(calleeName(expr.name(), function.kind == FunctionKind::Kernel));
  });
  Names names(setting.dialect, setting.hints, std::move(callees));
  for (const Parameter &parameter : function.parameters)
    names.declare(parameter.var);
  return names;
}

std::string declaration(const Setting &setting, const Parameter &parameter, const Names &names) {
  const bool isRestrict = parameter.isRestrict && parameter.var->type == Type::Ptr;
  return declarator(typeOf(parameter.var, setting.function, setting.dialect),
                    (isRestrict ? "__restrict " : "") + names[parameter.var]);
}

std::string signature(const Setting &setting, const std::string &name, const Names &names) {
  std::vector<std::string> parameters;
  for (const Parameter &parameter : setting.function.parameters)
    parameters.push_back(declaration(setting, parameter, names));
  if (parameters.empty() && !setting.dialect.isCxx)
    parameters.emplace_back("void");
  return callOf(name, parameters).text;
}

/// A compiler takes what only a cold function calls to be cold too.
bool isOnlyChecks(const Program &program, const Function &function) {
  bool callsOwn = false;
  forEachStmt(function.body, [&](const Stmt &stmt) {
    callsOwn |= stmt.is<Invoke>() &&
                llvm::is_contained(llvm::map_range(program.functions, std::mem_fn(&Function::name)),
                                   stmt.as<Invoke>()->function);
  });
  return !callsOwn && !hasLoop(function.body);
}

std::string head(const Setting &setting, const Names &names, Part part) {
  const Function &function = setting.function;
  const bool isExternal = function.kind == FunctionKind::Launcher && part != Part::Whole;
  // A file that is compiled twice may define the same launcher twice.
  const char *specifiers =
      isExternal ? (part == Part::Device ? "PARCC_EXTERN __attribute__((__weak__)) int "
                                         : "PARCC_EXTERN int ")
      : function.kind == FunctionKind::Entry ? "PARCC_INLINE int "
      : function.kind == FunctionKind::Host && isOnlyChecks(setting.program, function)
          ? "PARCC_COLD int "
      : function.kind == FunctionKind::Host || function.kind == FunctionKind::Launcher
          ? "PARCC_NOINLINE int "
      : function.kind == FunctionKind::Task ? "PARCC_NOINLINE void "
                                            : "static __global__ void ";
  const std::string bounds =
      function.residentBlocks == 0
          ? ""
          : callOf("__launch_bounds__",
                   {std::to_string(function.blockThreads), std::to_string(function.residentBlocks)})
                    .text +
                ' ';
  return specifiers + bounds + signature(setting, functionName(function.name), names);
}

/// Adds the struct of a worker's arguments to `lines`, and the code that unpacks it to `body`.
std::string workerHead(const Setting &setting, Names &names, Lines &lines, Lines &body) {
  const Function &worker = setting.function;
  const std::string packed = names.fresh("packed"), tag = argumentStruct(worker);
  if (worker.parameters.size() > 1) {
    const std::string arguments = names.fresh("arguments");
    lines.push_back(tag + " {");
    body.push_back("const " + tag + " *" + arguments + " = (const " + tag + " *)" + packed + ';');
    for (const Parameter &parameter : llvm::drop_begin(worker.parameters)) {
      lines.push_back("  " + declaration(setting, {parameter.var}, names) + ';');
      body.push_back(declaration(setting, parameter, names) + " = " + arguments + "->" +
                     names[parameter.var] + ';');
    }
    append(lines, {"};", ""});
  }
  return "static void " +
         callOf(functionName(worker.name),
                {declaration(setting, {worker.parameters.at(0).var}, names), "void *" + packed})
             .text;
}

bool takesRoots(const Function &function) {
  bool found = false;
  forEachExpr(function.body, [&](const Expr &expr) {
    found =
        found ||
        (expr.is(Op::Call) &&
         calleeName(expr.name(), function.kind == FunctionKind::Kernel).starts_with("parcc_sqrt"));
  });
  return found;
}

Lines define(const Setting &setting, Part part) {
  const Function &function = setting.function;
  Names names = outermostNames(setting);
  Lines lines, body;
  const std::string first = isCalledByRuntime(function.kind)
                                ? workerHead(setting, names, lines, body)
                                : head(setting, names, part);
  if (function.kind == FunctionKind::Launcher && part == Part::Host)
    return {first + ';', ""};
  append(body, printBody(setting, names));
  if (!function.comment.empty())
    append(lines, comment(function.comment));
  lines.push_back(first + " {");
  append(lines, body, 2);
  append(lines, {"}", ""});
  return lines;
}

} // namespace

std::string entryName(const Program &program) {
  invariant(!program.functions.empty(), "a program has no entry");
  return functionName(program.functions.back().name);
}

Lines define(const Program &program, const Dialect &dialect, Part part) {
  Lines lines;
  if (part != Part::Device) {
    lines = {"static parcc_nest " + program.nestVariable + " = {" + stringLiteral(program.id) +
             ", 0};"};
    if (!program.tunerVariable.empty())
      lines.push_back("static __thread parcc_tuner " + program.tunerVariable + ';');
    lines.emplace_back();
    if (llvm::any_of(program.functions, takesRoots))
      append(lines, {"PARCC_PURE_ROOTS", ""});
  }
  const Hints hints = hintsFor(program);
  for (const Function &function : program.functions)
    if (part == Part::Whole || function.kind == FunctionKind::Launcher ||
        (function.kind == FunctionKind::Kernel) == (part == Part::Device))
      append(lines, define(Setting{dialect, program, function, hints}, part));
  return lines;
}

std::string epilogueName(const Program &program) { return entryName(program) + "_end"; }

Lines defineEpilogue(const Program &program) {
  std::vector<std::string> parameters;
  Lines body;
  for (const Result &result : program.results) {
    const std::string name = "parcc_result" + std::to_string(parameters.size() + 1);
    parameters.push_back("const void *" + name);
    body.push_back(
        callOf("parcc_found", {name, std::to_string(result.offset), std::to_string(result.bytes)})
            .text +
        ';');
  }
  if (parameters.empty())
    parameters.emplace_back("void");
  Lines lines = comment("Stops the clock, and under PARCC_VERIFY compares the two runs.");
  append(lines, {"PARCC_INLINE void " + callOf(epilogueName(program), parameters).text + " {",
                 "  if (!parcc_is_marked(&" + program.nestVariable + "))", "    return;"});
  if (const std::string &tuner = program.tunerVariable; !tuner.empty())
    append(lines, {"  if (" + tuner + ".parcc_timed)", "    parcc_stop_clock(&" + tuner + ");"});
  lines.push_back("  if (parcc_verifying && parcc_is_rewound(" +
                  stringLiteral(program.nestVariable) + ")) {");
  append(lines, body, 4);
  append(lines, {"    parcc_compare();", "  }", "}", ""});
  return lines;
}

} // namespace parcc::emit
