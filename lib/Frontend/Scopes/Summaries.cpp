#include "Touches.h"

using namespace clang;

namespace parcc::frontend::scopes {
namespace {

/// A function without guards has no nests, so its own variables are never on the GPU. Whoever moves
/// a buffer into one has fetched that first.
void add(const Unit &unit, const FunctionDecl *function, const Touches &touches, Summary &summary) {
  for (const Use use : {Use::Read, Use::Write})
    if (const auto &cause = use == Use::Read ? touches.unbounded.reads : touches.unbounded.writes)
      summary.unbounded.add(use, *cause);
  for (const CallExpr *call : touches.substituted)
    summary.unbounded.add(Use::Write, {unit.placeOf(call->getBeginLoc()), {}});
  for (const Touch &touch : touches.objects) {
    const Root root = rootOf(unit, function, touch);
    const bool isOwn = root.kind == Root::Kind::Variable && root.var->hasLocalStorage() &&
                       root.var->getDeclContext() == function && !root.var->isInitCapture();
    if (isOwn && !root.var->getType()->isReferenceType())
      continue;
    if (!isOwn && root.kind != Root::Kind::This) {
      summary.unbounded.add(touch.use, {unit.placeOf(touch.object->getBeginLoc()), {}});
      continue;
    }
    Summary::Reach &reach = summary.parameters[cast_or_null<ParmVarDecl>(root.var)];
    reach.use = std::max(reach.use, touch.use);
    reach.hasBuffers |= root.isInBuffer || !touch.layout.empty();
  }
}

} // namespace

const Summary &Analysis::summaryOf(const FunctionDecl *definition) {
  const Note here{unit.placeOf(definition->getLocation()), {}};
  // A recursive call finds this first guess.
  const auto [known, isNew] = summaries.try_emplace(definition, Summary{{.writes = here}, {}});
  if (!isNew || !definition->getBody())
    return known->second;
  Summary summary{findTouchesOfParameters(*this, definition), {}};
  add(unit, definition, findTouches(*this, definition, definition->getBody()), summary);
  if (const auto *constructor = dyn_cast<CXXConstructorDecl>(definition))
    for (const CXXCtorInitializer *initializer : constructor->inits())
      add(unit, definition, findTouches(*this, definition, initializer->getInit()), summary);
  return known->second = summary;
}

bool Analysis::hasOpaqueDestructor(QualType type) {
  if (!type.isDestructedType() || layoutOf(unit, type, fields))
    return false;
  if (llvm::is_contained({"basic_ofstream", "basic_ostringstream"}, standardNameOf(type)))
    return false;
  // As a timer's, which only prints.
  const CXXRecordDecl *record = type->getAsCXXRecordDecl();
  const FunctionDecl *destructor = record ? record->getDestructor()->getDefinition() : nullptr;
  if (!destructor || !unit.isUsers(record->getLocation()) || isLarge(unit, type) ||
      layoutOfMembers(unit, record, fields) != "")
    return true;
  reliances[nullptr].insert(destructor);
  return static_cast<bool>(summaryOf(destructor).unbounded);
}

} // namespace parcc::frontend::scopes
