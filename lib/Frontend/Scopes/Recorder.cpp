#include "Recorder.h"

using namespace clang;

namespace parcc::frontend::scopes {

void Recorder::refuse(const Stmt *node, Use use, const std::string &why) {
  touches.unbounded.add(use, {unit.placeOf(node->getBeginLoc()), why});
}

void Recorder::refuseCall(const Call &call, Use use) {
  if (call.callee->isNoReturn())
    return refuse(call.expr, use, "");
  refuse(call.expr, use,
         "what '" + call.callee->getNameAsString() + (use == Use::Read ? "' reads" : "' touches") +
             " is not known");
}

void Recorder::touch(const Expr *object, Use use, bool withBuffers) {
  // In `c ? a : b` the two may lie in different objects, each of which can be named.
  if (const auto *choice = dyn_cast<ConditionalOperator>(object->IgnoreParens());
      choice && use == Use::Read && choice->isLValue() && choice->getType()->isScalarType() &&
      choice->getTrueExpr()->isLValue() && choice->getFalseExpr()->isLValue()) {
    touch(choice->getTrueExpr(), use, withBuffers);
    return touch(choice->getFalseExpr(), use, withBuffers);
  }
  const QualType type = object->isPRValue() && object->getType()->isPointerType()
                            ? object->getType()->getPointeeType()
                            : object->getType();
  const std::optional<std::string> layout =
      withBuffers ? layoutOf(unit, type, analysis.fields) : "";
  if (layout)
    touches.objects.push_back({object, use, *layout, user});
  else
    refuse(object, use == Use::Read ? use : Use::Write,
           "the memory that '" + unit.textOf(object) + "' leads to is not known");
}

const Summary &Recorder::rely(const Call &call, const FunctionDecl *definition) {
  analysis.reliances[function].insert(definition);
  const Summary &summary = analysis.summaryOf(definition);
  if (summary.unbounded)
    refuseCall(call, summary.unbounded.writes ? Use::Write : Use::Read);
  return summary;
}

bool Recorder::isWatched(const Call &call) const {
  const auto hasGuard = [&](const Expr *object) {
    if (!object || !object->isGLValue() || object->getType()->isScalarType())
      return true;
    const Root root = rootOf(unit, function, object);
    return root.kind != Root::Kind::Temporary && (guarding || root.kind != Root::Kind::Variable ||
                                                  root.var->getType()->isReferenceType());
  };
  return (call.object || !isa<CXXConstructorDecl>(call.callee)) && hasGuard(call.object) &&
         llvm::all_of(call.arguments, hasGuard);
}

} // namespace parcc::frontend::scopes
