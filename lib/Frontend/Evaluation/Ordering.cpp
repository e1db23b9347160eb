// The language leaves some choices to the compiler, and GCC and Clang make them differently: in
// `Point(next(), next())` GCC calls from the right and Clang from the left. A region is refused
// wherever such a choice could show.
#include "../Effects.h"
#include "Evaluator.h"

using namespace clang;

namespace parcc::frontend {

namespace {

bool holdsObservableCopies(ArrayRef<TemplateArgument> arguments) {
  return llvm::any_of(arguments, [](const TemplateArgument &argument) {
    if (argument.getKind() == TemplateArgument::Pack)
      return holdsObservableCopies(argument.pack_elements());
    return argument.getKind() == TemplateArgument::Type &&
           hasObservableCopies(argument.getAsType());
  });
}

/// The variable that a `return` names, if it is of the class of the result; or null.
const ValueDecl *copiedBy(const ReturnStmt *stmt) {
  const Expr *result = stmt->getRetValue();
  const auto *copy =
      dyn_cast_or_null<CXXConstructExpr>(result ? result->IgnoreImplicit() : nullptr);
  const auto *name = copy && copy->getConstructor()->isCopyOrMoveConstructor()
                         ? dyn_cast<DeclRefExpr>(copy->getArg(0)->IgnoreParenImpCasts())
                         : nullptr;
  return name ? name->getDecl() : nullptr;
}

/// GCC builds a variable in the place of the result only if the function's outermost block declares
/// it, and every `return` names it.
bool isElidedByGcc(const ValueDecl *var, const Stmt *body) {
  const auto declaresIt = [&](const Stmt *stmt) {
    return isa<DeclStmt>(stmt) && llvm::is_contained(cast<DeclStmt>(stmt)->decls(), var);
  };
  const auto returnsOther = [&](const Stmt *stmt) {
    const auto *result = dyn_cast<ReturnStmt>(stmt);
    return result && result->getNRVOCandidate() != var && copiedBy(result) != var;
  };
  return llvm::any_of(body->children(), declaresIt) && !anyNode(body, returnsOther);
}

std::string describeDisputedCopy(const ValueDecl *var) {
  return "compilers differ in whether they copy '" + var->getName().str() + "' to return it";
}

} // namespace

bool hasObservableCopies(QualType type) {
  const CXXRecordDecl *record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!record || !record->hasDefinition() ||
      !(record->hasNonTrivialCopyConstructor() || record->hasNonTrivialMoveConstructor() ||
        record->hasNonTrivialDestructor()))
    return false;
  // A standard class, as `std::pair<Tracked, int>`, copies the user's objects that it holds.
  const auto *instance = dyn_cast<ClassTemplateSpecializationDecl>(record);
  return !isStandard(record) ||
         (instance && holdsObservableCopies(instance->getTemplateArgs().asArray()));
}

void Ordering::inAnyOrder(const Stmt *at, const std::string &what, std::size_t count,
                          llvm::function_ref<void(std::size_t)> operand) {
  const std::size_t writesBefore = memory.writeCount();
  SmallVector<std::pair<std::size_t, std::size_t>> ends{{emitter.position(), flow.liveCount()}};
  for (std::size_t index = 0; index < count; ++index) {
    operand(index);
    ends.emplace_back(emitter.position(), flow.liveCount());
  }
  const bool hasTemporaries = ends.back().second > ends.front().second + 1;
  if (memory.writeCount() == writesBefore && !hasTemporaries)
    return;
  std::vector<ir::Block> operands;
  for (const auto &[begin, end] : llvm::zip(ends, llvm::drop_begin(ends))) {
    ir::Block code = emitter.codeBetween(begin.first, end.first);
    // Temporaries are destroyed in the reverse of the order in which they were made.
    for (std::size_t index = begin.second; hasTemporaries && index < end.second; ++index)
      ir::append(code, emitter.collect([&] { objects.destroy(flow.liveObject(index)); }));
    if (!code.empty())
      operands.push_back(std::move(code));
  }
  if (operands.size() > 1)
    unordered.push_back(
        {std::move(operands),
         stack.refusalAt(Reason::SideEffect, at,
                         what + " change what one another use, in an order that differs between "
                                "compilers; compute them in separate statements")});
}

void Ordering::inAnyOrder(const Expr *at, Action first, Action second) {
  inAnyOrder(at, "the operands of an operator", 2,
             [&](std::size_t index) { index == 0 ? first() : second(); });
}

std::vector<ir::Expr> Ordering::argumentValues(const CallExpr *expr) {
  std::vector<ir::Expr> values;
  inAnyOrder(expr, "the arguments of a call", expr->getNumArgs(),
             [&](std::size_t index) { values.push_back(scalars.value(expr->getArg(index))); });
  return values;
}

bool Ordering::isBuiltInResult(const VarDecl *var) {
  if (!var->isNRVOVariable() || !frame().result.address)
    return false;
  if (hasObservableCopies(var->getType()) && !isElidedByGcc(var, frame().function->getBody()))
    refuse(Reason::SideEffect, nullptr, describeDisputedCopy(var));
  evaluation.elidesCopy |= hasObservableCopies(var->getType());
  return true;
}

/// Clang makes the copy in a template whose return type is deduced.
void Ordering::refuseIfOnlyGccElides(const ReturnStmt *stmt) {
  const auto *var = dyn_cast_or_null<VarDecl>(copiedBy(stmt));
  if (var && var->hasLocalStorage() && hasObservableCopies(var->getType()) &&
      isElidedByGcc(var, frame().function->getBody()))
    refuse(Reason::SideEffect, nullptr, describeDisputedCopy(var));
}

/// The standard library gives the same results at compile time, but the user's code may not.
void Ordering::assumeRunTime(const Stmt *test) {
  if (stack.mayRunAtCompileTime && unit.isUsers(test->getBeginLoc()))
    refuse(Reason::Construct, test,
           "a constant is made by code that asks whether it runs at compile time");
}

void Ordering::refuseWhatIsUnspecified(const ir::Block &body) {
  if (unordered.empty() && memory.standIns().empty() && heap.vectorData().empty())
    return;
  // The operands hold a copy of their destructors' code, with variables of its own.
  ir::Block all = body;
  for (const Unordered &each : unordered)
    for (const ir::Block &operand : each.operands)
      ir::append(all, operand);
  const Effects effects(all);
  for (const auto &[operands, refusal] : unordered) {
    ir::Block earlier;
    for (const ir::Block &operand : operands) {
      if (effects.conflict(earlier, operand))
        throw Refused{refusal};
      ir::append(earlier, operand);
    }
    // That holds only for inputs that are checked to be apart, and not taken for one array.
    inputs.forgetOrigins(effects.writtenBy(earlier));
  }
  if (const ir::Var object = effects.findCompared(body, memory.standIns()))
    refuse(Reason::Site, nullptr,
           "it compares the address of '" + object->name + "', which the loop has only a copy of");
  if (const ir::Var data = effects.findTestedForNull(body, heap.vectorData()))
    refuse(Reason::Construct, nullptr, "it tests whether the data of '" + data->name + "' is null");
}

} // namespace parcc::frontend
