#include "ExpressionGuards.h"
#include "../Site.h"

using namespace clang;

namespace parcc::frontend::scopes {
namespace {

bool holds(const Stmt *outer, const Stmt *inner) {
  return anyNode(outer, [&](const Stmt *node) { return node == inner; });
}

/// No pointer or reference can name a bit-field or a packed member, so its record stands in.
const Expr *addressable(const Expr *object) {
  const auto *member = dyn_cast<MemberExpr>(object->IgnoreParens());
  const auto *field = member ? dyn_cast<FieldDecl>(member->getMemberDecl()) : nullptr;
  if (field && field->isBitField())
    return member->isArrow() || !field->getParent()->getIdentifier()
               ? nullptr
               : addressable(member->getBase());
  const bool isPacked = anyNode(object, [](const Stmt *node) {
    const auto *part = dyn_cast<MemberExpr>(node);
    const auto *field = part ? dyn_cast<FieldDecl>(part->getMemberDecl()) : nullptr;
    return field && (field->hasAttr<PackedAttr>() || field->getParent()->hasAttr<PackedAttr>() ||
                     field->getParent()->hasAttr<MaxFieldAlignmentAttr>());
  });
  // A reference to it would need the definition of a constant, or a longer life of a temporary.
  const bool isOnlyValue = anyNode(object, [&](const Stmt *node) {
    const auto *name = dyn_cast<DeclRefExpr>(node);
    const auto *made = dyn_cast<MaterializeTemporaryExpr>(node);
    return (made && made->getExtendingDecl()) ||
           (name && name->isNonOdrUse() && isa<ConditionalOperator, BinaryOperator>(object));
  });
  return isPacked || isOnlyValue || !object->isOrdinaryOrBitFieldObject() ||
                 object->refersToBitField() || object->getType()->isVariablyModifiedType() ||
                 object->getType()->isIncompleteType()
             ? nullptr
             : object;
}

/// The assignment whose target holds `object`, and whose source holds all of the moves.
const Expr *assignmentAfter(const Expr *whole, const Expr *object, ArrayRef<const Expr *> moves) {
  const Expr *top = withoutImplicit(whole);
  const auto *plain = dyn_cast<BinaryOperator>(top);
  const auto *overloaded = dyn_cast<CXXOperatorCallExpr>(top);
  if (!(plain ? plain->isAssignmentOp() : overloaded && overloaded->isAssignmentOp()))
    return nullptr;
  const Expr *target = plain ? plain->getLHS() : overloaded->getArg(0);
  return holds(target, object) &&
                 llvm::none_of(moves, [&](auto *move) { return holds(target, move); })
             ? top
             : nullptr;
}

const char *nameOf(Use use) {
  return use == Use::Read ? "PARCC_READ" : use == Use::Free ? "PARCC_FREE" : "PARCC_WRITE";
}

} // namespace

ExpressionGuarder::ExpressionGuarder(Analysis &analysis, Surroundings &surroundings,
                                     const FunctionDecl *function)
    : file(analysis.unit.sources().getFileID(function->getBody()->getBeginLoc())),
      analysis(analysis), unit(analysis.unit), surroundings(surroundings), function(function) {}

std::string ExpressionGuards::before() const {
  std::vector<std::string> parts;
  if (ofAll)
    parts.emplace_back(ofAll->first == Use::Read ? "parcc_fetch_all()" : "parcc_settle()");
  if (!calls.empty() || !nests.empty())
    parts.emplace_back("PARCC_OPEN");
  for (const std::string &mark : marks)
    parts.push_back("parcc_calls(&" + mark + ')');
  return llvm::join(parts, ", ");
}

/// With no guards in place, whatever the touches name counts as unknown.
ExpressionGuards ExpressionGuarder::inPlaceOf(const Touches &touches) const {
  Unbounded all = touches.unbounded;
  for (const Touch &touch : touches.objects)
    all.add(touch.use, {unit.placeOf(touch.object->getBeginLoc()),
                        "no guard can stand around '" + unit.textOf(touch.object) + "'"});
  for (const CallExpr *call : touches.substituted)
    all.add(Use::Write, {unit.placeOf(call->getBeginLoc()),
                         "no guard can stand around '" + unit.textOf(call->getCallee()) + "'"});
  if (all.writes)
    return ExpressionGuards::settling(*all.writes);
  return all.reads ? ExpressionGuards{{{Use::Read, *all.reads}}} : ExpressionGuards();
}

ExpressionGuards ExpressionGuarder::guardAsWhole(const Stmt *code) const {
  return inPlaceOf(findTouches(analysis, function, code));
}

ExpressionGuards ExpressionGuarder::guard(const Expr *expr, bool isSink, const Expr *bare,
                                          ArrayRef<Touch> more) const {
  const auto classify = [&](const CallExpr *call) { return surroundings.classify(call); };
  const Guarding guarding{classify, isSink ? withoutImplicit(expr) : nullptr};
  Touches touches = findTouches(analysis, function, expr, &guarding);
  llvm::append_range(touches.objects, more);

  ExpressionGuards guards;
  Touches rest;
  rest.unbounded = touches.unbounded;
  for (const MaterializeTemporaryExpr *made : touches.temporaries)
    if (!guardTemporary(made, guards.inPlace))
      rest.objects.push_back({made, Use::Write});
  for (const Touch &touch : touches.objects)
    if (withoutImplicit(touch.object) == bare || !guardTouch(touch, expr, touches, guards.inPlace))
      rest.objects.push_back(touch);
  for (const CallExpr *call : touches.substituted) {
    const Refusable<ir::Span> name = spanOfTokens(unit, call->getCallee(), file);
    if (name && isa<DeclRefExpr>(call->getCallee()->IgnoreImpCasts()) &&
        call->getCallee()->getBeginLoc().isFileID() &&
        llvm::all_of(touches.moves, [&](const Expr *move) { return holds(call, move); }))
      guards.inPlace.push_back(
          {name->begin, name->end, substituteFor(call->getDirectCallee()).str(), "", true});
    else
      rest.substituted.push_back(call);
  }
  for (const CXXDeleteExpr *deletion : touches.deletions)
    if (const auto guard = around(deletion->getArgument(), "parcc_before_delete("))
      guards.inPlace.push_back(*guard);
    else
      rest.unbounded.add(Use::Write, {unit.placeOf(deletion->getBeginLoc()),
                                      "no guard can stand around what it deletes"});

  guards.ofAll = inPlaceOf(rest).ofAll;
  guards.calls = touches.guardedCalls;
  for (const CallExpr *call : guards.calls)
    if (const std::string mark = surroundings.markOf(call); !mark.empty())
      guards.marks.insert(mark);
  llvm::copy_if(touches.moves, std::back_inserter(guards.nests),
                [&](const Expr *move) { return analysis.nests.contains(move); });
  // If data may move at any moment, no guard ahead of the expression holds.
  if (guards.ofAll && (guards.ofAll->first != Use::Read || !touches.moves.empty()))
    return ExpressionGuards::settling(guards.ofAll->second);
  return guards.isSound() ? guards : guardAsWhole(expr);
}

/// The arguments of a macro can hold no directive, and have no lines of their own.
std::optional<ir::Guard> ExpressionGuarder::around(const Expr *expr, std::string before) const {
  const Refusable<ir::Span> span = spanOfTokens(unit, expr, file);
  const LangOptions &language = unit.context.getLangOpts();
  if (!span || (language.CPlusPlus && !language.CPlusPlus11))
    return std::nullopt;
  const StringRef text = unit.sources().getBufferData(file).slice(span->begin, span->end);
  if (text.contains('#') || (before.starts_with("PARCC_") && text.contains('\n')))
    return std::nullopt;
  const auto *binary = dyn_cast<BinaryOperator>(expr);
  const bool splits =
      (binary && binary->isCommaOp()) ||
      (!language.CPlusPlus && text.contains(',') && !before.starts_with("PARCC_ASSIGNS"));
  return ir::Guard{span->begin, span->end, before + (splits ? "(" : ""), splits ? "))" : ")"};
}

bool ExpressionGuarder::guardTouch(const Touch &touch, const Expr *whole, const Touches &touches,
                                   std::vector<ir::Guard> &guards) const {
  const bool isPointer = touch.object->isPRValue() && touch.object->getType()->isPointerType();
  const Expr *object = isPointer ? touch.object->IgnoreImpCasts() : withoutImplicit(touch.object);
  // No data may move to the GPU between the guard and the access. A read that the language leaves
  // unordered with a call may as well have come before it.
  const bool isOrdered = llvm::all_of(touches.moves, [&](const Expr *move) {
    return holds(object, move) || (move != object && holds(move, object)) ||
           (touch.use == Use::Read && !holds(touch.user, move));
  });
  if (!isOrdered) {
    const Expr *assignment = assignmentAfter(whole, object, touches.moves);
    if (!assignment)
      return guardAfterArgument(touch, touches.moves, guards);
    if (const auto *plain = dyn_cast<BinaryOperator>(assignment);
        !unit.context.getLangOpts().CPlusPlus17)
      return plain && plain->getLHS()->IgnoreParens() == object && guardAssignment(plain, guards);
  }
  // The object of `step()` in a member function has no text, so its guard goes before the call.
  if (const auto *self = dyn_cast<CXXThisExpr>(object); self && self->isImplicit()) {
    const Expr *call = nullptr;
    forEachNode(whole, [&](const Stmt *node) {
      if (const auto *member = dyn_cast<CXXMemberCallExpr>(node);
          member && member->getImplicitObjectArgument() == touch.object)
        call = member;
    });
    const std::optional<ir::Guard> guard =
        call && touches.moves.empty()
            ? around(call, std::string("(parcc_owner(") + nameOf(touch.use) + ", \"" +
                               touch.layout + "\", *this), ")
            : std::nullopt;
    return guard && (guards.push_back(*guard), true);
  }
  // In C a temporary has no address.
  if (!unit.context.getLangOpts().CPlusPlus &&
      rootOf(unit, function, touch).kind == Root::Kind::Temporary)
    return false;
  const bool isSameType =
      unit.context.hasSameUnqualifiedType(object->getType(), touch.object->getType());
  if (!isSameType && !touch.layout.empty())
    return false;
  object = isPointer ? object : addressable(object);
  const std::string before =
      touch.layout.empty() && touch.use != Use::Free
          ? (touch.use == Use::Read ? "PARCC_READS(" : "PARCC_WRITES(")
          : std::string("parcc_owner(") + nameOf(touch.use) + ", \"" + touch.layout + "\", ";
  std::optional<ir::Guard> guard = !object ? std::nullopt
                                   : isPointer
                                       ? around(object, "__builtin_addressof(" + before + "*(")
                                       : around(object, before);
  // A temporary that a conversion has made has no text of its own.
  if (!guard ||
      (!isPointer && object->isPRValue() &&
       !isa<CallExpr, CXXTemporaryObjectExpr, CXXFunctionalCastExpr>(object)) ||
      (isPointer && !object->getType()->isPointerType()))
    return false;
  guard->after += isPointer ? "))" : "";
  guards.push_back(*guard);
  return true;
}

/// As in `history.push_back(norm(x))`, where the guard of the object must follow the argument.
bool ExpressionGuarder::guardAfterArgument(const Touch &touch, ArrayRef<const Expr *> moves,
                                           std::vector<ir::Guard> &guards) const {
  const auto *call = dyn_cast_or_null<CXXMemberCallExpr>(touch.user);
  if (!call || call->getImplicitObjectArgument() != touch.object || call->getNumArgs() != 1)
    return false;
  const Expr *argument = withoutImplicit(call->getArg(0)), *object = withoutImplicit(touch.object);
  const Refusable<ir::Span> name = spanOfTokens(unit, object, file);
  std::optional<ir::Guard> guard = around(argument, "parcc_before_use((");
  // The object is named twice, so its address must take no load.
  const bool isNamed = !anyNode(
      object, [](const Stmt *node) { return !isa<DeclRefExpr, MemberExpr, CXXThisExpr>(node); });
  if (!guard || !name || !isNamed || !object->isLValue() || !argument->isPRValue() ||
      !argument->getType()->isArithmeticType() ||
      !unit.context.hasSameUnqualifiedType(object->getType(), touch.object->getType()) ||
      !llvm::all_of(moves, [&](const Expr *move) { return holds(argument, move); }))
    return false;
  guard->after += std::string(", ") + nameOf(touch.use) + ", \"" + touch.layout + "\", " +
                  unit.sources().getBufferData(file).slice(name->begin, name->end).str() + ')';
  guards.push_back(*guard);
  return true;
}

/// Where the language lets the target come first, a macro makes it come last.
bool ExpressionGuarder::guardAssignment(const BinaryOperator *assignment,
                                        std::vector<ir::Guard> &guards) const {
  std::optional<ir::Guard> guard = around(assignment, "PARCC_ASSIGNS((");
  const SourceLocation sign = assignment->getOperatorLoc();
  if (!guard || !sign.isFileID() || !assignment->getType()->isArithmeticType() ||
      addressable(assignment->getLHS()) != assignment->getLHS() ||
      assignment->getLHS()->HasSideEffects(unit.context))
    return false;
  const std::size_t at = unit.sources().getFileOffset(sign);
  guards.push_back({at, at + assignment->getOpcodeStr().size(),
                    "), " + assignment->getOpcodeStr().str() + ", (", "", true});
  guard->after += ')';
  guards.push_back(*guard);
  return true;
}

bool ExpressionGuarder::guardTemporary(const MaterializeTemporaryExpr *made,
                                       std::vector<ir::Guard> &guards) const {
  const Expr *value = withoutImplicit(made);
  const std::optional<std::string> layout = layoutOf(unit, made->getType(), analysis.fields);
  std::optional<ir::Guard> guard =
      layout && unit.context.getLangOpts().CPlusPlus &&
              isa<CallExpr, CXXTemporaryObjectExpr, CXXFunctionalCastExpr>(value) &&
              unit.context.hasSameUnqualifiedType(value->getType(), made->getType())
          ? around(value, "parcc_watch_temporary(\"" + *layout + "\", ")
          : std::nullopt;
  if (guard) {
    guard->after += ".parcc_get()";
    guards.push_back(*guard);
  }
  return guard.has_value();
}

} // namespace parcc::frontend::scopes
