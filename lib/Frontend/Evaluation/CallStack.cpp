#include "Evaluator.h"

using namespace clang;

namespace parcc::frontend {
namespace {

std::string describe(const Stmt *stmt) {
  if (isa<AsmStmt>(stmt))
    return "inline assembly";
  if (isa<CoroutineSuspendExpr, CoreturnStmt>(stmt))
    return "a coroutine's suspension";
  if (isa<IndirectGotoStmt, AddrLabelExpr>(stmt))
    return "a computed goto";
  if (isa<PredefinedExpr>(stmt))
    return "this name of a function as a string";
  if (isa<VAArgExpr>(stmt))
    return "va_arg";
  if (const auto *cast = dyn_cast<CastExpr>(stmt))
    return "the conversion from '" + cast->getSubExpr()->getType().getAsString() + "' to '" +
           cast->getType().getAsString() + "'";
  return std::string("this construct (") + stmt->getStmtClassName() + ")";
}

} // namespace

Refusal CallStack::refusalAt(Reason reason, const Stmt *at, const std::string &message) const {
  Refusal refusal{reason, placeOf(at), message};
  // Of a chain of calls within a library, only the one that the user wrote says anything.
  for (const Frame &callee : llvm::reverse(llvm::drop_begin(frames)))
    if (callee.call && unit.isUsers(callee.call->getExprLoc()))
      refusal.notes.push_back(
          {placeOf(callee.call),
           "in '" + callee.function->getQualifiedNameAsString() + "', called here"});
  return refusal;
}

void CallStack::refuse(Reason reason, const Stmt *at, const std::string &message) const {
  throw Refused{refusalAt(reason, at, message)};
}

void CallStack::unsupported(const Stmt *at) const {
  if (isa<CXXNewExpr, CXXDeleteExpr>(at))
    refuse(Reason::SideEffect, at, "it allocates or frees memory");
  if (isa<AtomicExpr>(at))
    refuse(Reason::SideEffect, at, "it uses an atomic operation");
  refuse(Reason::Construct, at, describe(at) + " is not supported");
}

bool CallStack::isWritten(SourceLocation location) const {
  return unit.isUsers(location) && !frames.back().function->isDefaulted();
}

Place CallStack::placeOf(const Stmt *stmt) const {
  return unit.placeOf((stmt && isWritten(stmt->getBeginLoc()) ? stmt : current)->getBeginLoc());
}

ir::Type CallStack::typeOf(QualType type) const {
  if (type->isAtomicType())
    refuse(Reason::SideEffect, nullptr, "it uses an atomic operation");
  const std::optional<ir::Type> scalar = unit.scalarTypeOf(type);
  if (!scalar)
    refuse(Reason::Construct, nullptr, "the type '" + type.getAsString() + "' is not supported");
  if (unit.watchesFloatFlags && ir::isFloat(*scalar))
    refuse(Reason::SideEffect, nullptr,
           "the program uses the floating-point environment, which each thread has for itself");
  return *scalar;
}

} // namespace parcc::frontend
