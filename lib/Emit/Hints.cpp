#include "Hints.h"
#include "parcc/IR/Walk.h"
#include "llvm/ADT/StringRef.h"
#include <map>

namespace parcc::emit {
using namespace ir;
namespace {

/// The first name of the user's in it.
std::string subjectOf(const Expr &value) {
  if (value.var())
    return value.var()->name;
  for (const Expr &operand : value.operands())
    if (std::string name = subjectOf(operand); !name.empty())
      return name;
  return "";
}

std::string resultOf(const Expr &value) {
  static const std::map<Op, const char *> words = {
      {Op::Load, "element"},  {Op::Add, "sum"},        {Op::Sub, "difference"},
      {Op::Mul, "product"},   {Op::Div, "quotient"},   {Op::FloorDiv, "quotient"},
      {Op::Rem, "remainder"}, {Op::Shl, "shifted"},    {Op::Shr, "shifted"},
      {Op::BitAnd, "masked"}, {Op::BitOr, "bits"},     {Op::BitXor, "mixed"},
      {Op::Min, "min"},       {Op::Max, "max"},        {Op::Select, "choice"},
      {Op::Neg, "negated"},   {Op::Offset, "address"}, {Op::Distance, "bytes"},
      {Op::Read, "copy"}};
  if (value.is(Op::Cast) && !value[0].var())
    return resultOf(value[0]);
  if (value.is(Op::Call))
    return value.name().substr(value.name().rfind('_') + 1);
  return value.type() == Type::Bool   ? "test"
         : words.contains(value.op()) ? words.at(value.op())
                                      : "value";
}

void nameTemporary(const Assign &assign, Hints &hints) {
  const std::string subject = subjectOf(assign.value), result = resultOf(assign.value);
  if (!assign.var->name.empty())
    hints.try_emplace(assign.var, Hint{assign.var->name, assign.var->name + '_' + result});
  else if (!assign.value.is(Op::Constant))
    hints.try_emplace(assign.var, Hint{subject.empty() ? result : subject + '_' + result});
}

} // namespace

Hints hintsFor(const Program &program) {
  Hints hints;
  for (const Function &function : program.functions)
    forEachStmt(function.body, [&](const Stmt &stmt) {
      const auto *assign = stmt.as<Assign>();
      if (assign && (assign->var->name.empty() || assign->place))
        nameTemporary(*assign, hints);
      const Var holder =
          assign && assign->value.is(Op::Load) ? rootOf(assign->value).var() : nullptr;
      if (holder && function.kind == FunctionKind::Entry && holder->name == assign->var->name)
        hints[holder] = {holder->name + "_address"};
      if (const auto *call = stmt.as<Invoke>(); call && call->function == "parcc_cuda_map")
        hints[call->result] = {call->result->name, call->result->name + "_device"};
    });
  return hints;
}

} // namespace parcc::emit
