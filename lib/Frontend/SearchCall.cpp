#include "SearchCall.h"
#include "parcc/Frontend/Algorithms.h"

using namespace clang;

namespace parcc::frontend {
namespace {

bool dropsConst(const Stmt *node) {
  const auto *cast = dyn_cast<CStyleCastExpr>(node);
  return isa<CXXConstCastExpr>(node) ||
         (cast && (cast->isGLValue() || cast->getType()->isPointerType()));
}

/// The library works on a copy of the predicate, whose changes no summary shows.
bool mayChangeItself(QualType predicate) {
  const CXXRecordDecl *record = predicate->getAsCXXRecordDecl();
  if (!record)
    return !predicate->isFunctionPointerType();
  const auto calls =
      record->lookup(record->getASTContext().DeclarationNames.getCXXOperatorName(OO_Call));
  return record->hasMutableFields() || !record->isTriviallyCopyable() || calls.empty() ||
         llvm::any_of(calls, [](const NamedDecl *decl) {
           const auto *method = dyn_cast_or_null<CXXMethodDecl>(decl->getAsFunction());
           return !method || !(method->isConst() || method->isStatic()) ||
                  anyNode(method->getBody(), dropsConst);
         });
}

} // namespace

bool isSearchCall(const Stmt *stmt) {
  const auto *call = dyn_cast<CallExpr>(stmt);
  const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
  return callee && isStandard(callee) && !callee->isCXXClassMember() && call->getNumArgs() == 3 &&
         isSearchName(identifierOf(callee));
}

std::optional<Refusal> checkSearchCall(const Unit &unit, const Position &position) {
  const auto &call = cast<CallExpr>(*position.statement);
  const auto refuse = [&](Reason reason, const char *why) {
    return Refusal{reason, unit.placeOf(call.getBeginLoc()), why};
  };
  const auto *name = dyn_cast<DeclRefExpr>(call.getCallee()->IgnoreImpCasts());
  const QualType iterator = call.getArg(0)->getType();
  if (!iterator->isPointerType() && !wrapsPointer(iterator))
    return refuse(Reason::ControlFlow, "its iterations cannot be counted before it starts");
  if (mayChangeItself(call.getArg(2)->getType()))
    return refuse(Reason::Dependence, "its predicate may change as it is called");
  if (!name || name->hasExplicitTemplateArgs() || !name->getBeginLoc().isFileID() ||
      !name->getEndLoc().isFileID())
    return refuse(Reason::Site, "the name of the algorithm has no plain text of its own");
  if ((position.function->isConstexpr() && unit.context.getLangOpts().CPlusPlus20) ||
      call.isEvaluatable(unit.context) ||
      llvm::any_of(
          position.ancestors,
          llvm::IsaPred<UnaryExprOrTypeTraitExpr, CXXNoexceptExpr, CXXTypeidExpr, ConstantExpr>))
    return refuse(Reason::Site, "it may run at compile time");
  return std::nullopt;
}

} // namespace parcc::frontend
