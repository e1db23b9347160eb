#include "Premises.h"
#include "Functions.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

namespace parcc::emit {
namespace {

std::string startMacro(const std::string &nest) { return testName(nest) + "_at_start"; }

std::string signature(const std::string &nest) {
  return "PARCC_INLINE parcc_truth " + testName(nest) + "(void)";
}

bool onlyAsksIfDefined(llvm::StringRef condition) {
  static const llvm::Regex form("^!?defined\\([A-Za-z0-9_]+\\)$");
  return form.match(condition);
}

/// Any other condition may be ill-formed unless those before it hold, so each has its own `#if`.
std::string ifAllHold(llvm::ArrayRef<std::string> conditions, const std::string &text) {
  std::vector<std::string> simple, tests;
  for (const std::string &condition : conditions)
    (onlyAsksIfDefined(condition) ? simple : tests).push_back(condition);
  std::string code = simple.empty() ? "" : foldDirective("#if " + llvm::join(simple, " && "));
  std::string chain;
  for (const std::string &test : tests)
    chain += (chain.empty() ? "#if !(" : "#elif !(") + test + ")\n";
  code += tests.empty()       ? text
          : tests.size() == 1 ? "#if " + tests.front() + '\n' + text + "#endif\n"
                              : chain + "#else\n" + text + "#endif\n";
  return code + (simple.empty() ? "" : "#endif\n");
}

} // namespace

std::string testName(const std::string &nest) { return nest + "_premises"; }

std::string declarePremises(const std::string &nest, const ir::Premises &premises) {
  const std::vector<std::string> &atStart = premises.atStart;
  return signature(nest) + ";\n" +
         (atStart.empty() ? "" : ifAllHold(atStart, "#define " + startMacro(nest) + '\n'));
}

std::string definePremises(const std::string &nest, const ir::Premises &premises) {
  std::vector<std::string> conditions = premises.atEnd;
  if (!premises.atStart.empty())
    conditions.insert(conditions.begin(), "defined(" + startMacro(nest) + ')');
  return "/* Whether this compiler reads the source as parcc did. */\n" + signature(nest) + " {\n" +
         ifAllHold(conditions, "  return " + llvm::join(premises.facts, " &&\n         ") + ";\n") +
         (conditions.empty() ? "" : "  return 0;\n") + "}\n\n";
}

ir::Program withPremisesTested(const Nest &nest) {
  using namespace ir;
  Program program = nest.program;
  const Expr decline =
      call(Type::I32, "parcc_decline",
           {symbol(Type::Ptr, '&' + program.nestVariable),
            symbol(Type::Ptr,
                   stringLiteral("this compiler, or its flags, give the source another meaning"))});
  Block &entry = program.functions.back().body;
  entry.insert(entry.begin(),
               If{equal(call(Type::I32, testName(entryName(program)), {}), constant(Type::I32, 0)),
                  {Return{decline}}});
  return program;
}

} // namespace parcc::emit
