#include "parcc/Analysis/Uncounted.h"
#include "parcc/IR/Exits.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
using namespace ir;
namespace {

/// What the first test that leaves the loop reads and the loop changes, in the user's words.
std::string subjectOfTest(const Loop &loop) {
  const auto test =
      llvm::find_if(loop.body, [](const Stmt &stmt) { return stmt.is<If>() && mayLeave({stmt}); });
  if (test == loop.body.end())
    return "";
  const VarSet assigned = assignedVars(loop.body);
  std::string subject;
  forEachExpr(test->as<If>()->condition, [&](const Expr &part) {
    if (subject.empty() && part.is(Op::Load) && part.access())
      subject = part.access()->spelling;
    if (subject.empty() && assigned.contains(part.var()) && !part.var()->name.starts_with('_'))
      subject = part.var()->name;
  });
  return subject;
}

Refusal whyUncounted(const Loop &loop) {
  const std::string subject = subjectOfTest(loop);
  return {Reason::ControlFlow, loop.source.place,
          "the number of iterations is not known when the loop starts: " +
              ("parcc cannot compute in advance the values of " +
               (subject.empty() ? "its test" : "'" + subject + "' in its test"))};
}

Refusal whyUncounted(const For &loop) {
  return {Reason::ControlFlow, loop.source.place,
          mayLeave(loop.body)
              ? "a jump or a second test leaves the loop early, so each iteration decides whether "
                "the next one runs"
              : "its bounds or its step are not simple sums of values that are known before it"};
}

} // namespace

std::optional<Refusal> findUncountedLoop(const Model &model) {
  std::optional<Refusal> refusal;
  for (const Node node : model.top)
    forEachStmt(node.isLoop ? Block() : model.statements[node.index].body, [&](const Stmt &stmt) {
      if (!refusal && stmt.is<For>())
        refusal = whyUncounted(*stmt.as<For>());
      if (!refusal && stmt.is<Loop>())
        refusal = whyUncounted(*stmt.as<Loop>());
    });
  return refusal;
}

} // namespace parcc
