#include "Allocations.h"
#include "Instantiations.h"
#include "Origins.h"
#include "Premises.h"
#include "llvm/Support/Regex.h"

using namespace clang;

namespace parcc::frontend {
namespace {

/// Their product is a size in bytes. Null stands for the size of what the pointer points to.
using Factors = std::vector<const Expr *>;

Factors factorsOf(const Expr *product) {
  const auto *binary = dyn_cast<BinaryOperator>(product->IgnoreParenImpCasts());
  if (!binary || binary->getOpcode() != BO_Mul)
    return {product->IgnoreParenImpCasts()};
  Factors factors = factorsOf(binary->getLHS());
  llvm::append_range(factors, factorsOf(binary->getRHS()));
  return factors;
}

/// Reads the size from a call of the allocator, or of a function that only passes such a call on.
class SizeReader {
public:
  SizeReader(Unit &unit, QualType element) : unit(unit), element(element) {}

  std::optional<Factors> of(const Expr *allocation, bool mayBeWrapped = true) const {
    allocation = allocation->IgnoreParenCasts();
    if (const auto *made = dyn_cast<CXXNewExpr>(allocation))
      return made->getArraySize() && isAllocator(made->getOperatorNew()) &&
                     isElement(made->getAllocatedType())
                 ? std::optional(Factors{nullptr, *made->getArraySize()})
                 : std::nullopt;
    const auto *call = dyn_cast<CallExpr>(allocation);
    const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
    if (!callee || callee->isCXXClassMember() || call->getNumArgs() != callee->getNumParams() ||
        call->getNumArgs() == 0)
      return std::nullopt;
    if (!callee->isExternC() || !isAllocator(callee))
      return mayBeWrapped ? throughWrapper(*call) : std::nullopt;
    const Expr *last = call->getArg(call->getNumArgs() - 1);
    return identifierOf(callee) == "calloc" ? Factors{call->getArg(0), last} : Factors{last};
  }

private:
  Unit &unit;
  QualType element;

  bool isElement(QualType type) const {
    return unit.bytesOf(element) > 0 && unit.context.hasSameUnqualifiedType(type, element);
  }

  /// No premise covers a wrapper's text, so it must be the same under all flags.
  bool isFinal(const FunctionDecl *wrapper) const {
    TextRanges text(unit.sources(), unit.directives);
    text.add(wrapper->getSourceRange());
    return !wrapper->isWeak() && !wrapper->isMultiVersion() &&
           !(allowsInterposition(unit) && isInterposable(wrapper)) &&
           llvm::none_of(unit.directives.conditionals,
                         [&](const auto &each) { return text.overlaps(each.second.range); });
  }

  /// The value of its only `return`, or that of the variable that it returns.
  const Expr *resultOf(const FunctionDecl *wrapper) const {
    std::vector<const Expr *> results;
    forEachNode(wrapper->getBody(), [&](const Stmt *node) {
      if (const auto *result = dyn_cast<ReturnStmt>(node))
        results.push_back(result->getRetValue());
    });
    if (results.size() != 1 || !results.front())
      return nullptr;
    const VarDecl *var = variableIn(results.front());
    return var && var->isLocalVarDecl() && var->hasLocalStorage() &&
                   var->getType()->isPointerType() && unit.usageIn(wrapper).neverChanges(var)
               ? var->getInit()
               : results.front();
  }

  std::optional<Factors> throughWrapper(const CallExpr &call) const {
    const FunctionDecl *wrapper = call.getDirectCallee()->getDefinition();
    const Expr *result = wrapper && isFinal(wrapper) ? resultOf(wrapper) : nullptr;
    const std::optional<Factors> inside = result ? of(result, false) : std::nullopt;
    if (!inside)
      return std::nullopt;
    Factors outside;
    for (const Expr *product : *inside)
      for (const Expr *factor : product ? factorsOf(product) : Factors{nullptr}) {
        const auto *size = dyn_cast_or_null<UnaryExprOrTypeTraitExpr>(factor);
        const auto *name = dyn_cast_or_null<DeclRefExpr>(factor);
        const auto *parameter = name ? dyn_cast<ParmVarDecl>(name->getDecl()) : nullptr;
        if (!factor ||
            (size && size->getKind() == UETT_SizeOf && isElement(size->getTypeOfArgument())))
          outside.push_back(nullptr);
        else if (parameter && parameter->getType()->isIntegerType() &&
                 unit.usageIn(wrapper).neverChanges(parameter))
          outside.push_back(call.getArg(parameter->getFunctionScopeIndex()));
        else
          return std::nullopt;
      }
    return outside;
  }
};

/// What may run between the last assignment of a pointer and a range of statements.
struct History {
  const Expr *value;
  std::vector<const Stmt *> since;
};

std::optional<History> historyOf(const VarDecl *pointer, const StatementRange &statementRange) {
  std::vector<const Stmt *> since;
  const Stmt *child = statementRange.statements.front();
  for (const Stmt *parent : llvm::reverse(statementRange.start.ancestors)) {
    if (isa<SwitchStmt>(parent))
      return std::nullopt;
    if (const auto *block = dyn_cast<CompoundStmt>(parent))
      for (const Stmt *earlier :
           llvm::reverse(llvm::make_range(block->body_begin(), llvm::find(block->body(), child)))) {
        const Expr *value = valueGivenBy(earlier, pointer);
        // The rest of a declaration runs later.
        if (!value || isa<DeclStmt>(earlier))
          since.push_back(earlier);
        if (value)
          return History{value, since};
      }
    else
      since.push_back(parent);
    child = parent;
  }
  return std::nullopt;
}

/// Tells whether text from the allocation can be evaluated again at the launch site.
class Repeater {
public:
  Repeater(Unit &unit, const StatementRange &statementRange, const History &history)
      : unit(unit), function(statementRange.start.function),
        between(history.value->getBeginLoc(), statementRange.begin()) {
    for (const Stmt *stmt : history.since)
      since.add(stmt);
  }

  bool isSteady(const VarDecl *var) const {
    const QualType type = var->getType();
    if (type.isVolatileQualified() || type->isReferenceType())
      return false;
    return type.isConstQualified() ||
           (var->hasLocalStorage() && var->getDeclContext() == function &&
            !unit.usageIn(function).escapes(var) && !since.isAssigned(var));
  }

  bool changesMacros() const {
    static const llvm::Regex directive("#[ \t]*(define|undef|include)|pop_macro");
    const StringRef text = textOf(unit.sources().getExpansionRange(between));
    return text.empty() || directive.match(text);
  }

  std::optional<std::string> repeat(const Expr *factor) const {
    const StringRef text = textOf(CharSourceRange::getTokenRange(factor->getSourceRange()));
    if (text.empty() || text.contains('\n') || !isSteady(factor) || isShadowed(factor))
      return std::nullopt;
    return text.str();
  }

private:
  Unit &unit;
  const FunctionDecl *function;
  SourceRange between;
  Usage since;

  StringRef textOf(CharSourceRange range) const {
    return Lexer::getSourceText(range, unit.sources(), unit.context.getLangOpts());
  }

  bool isSteady(const Expr *expr) const {
    // A narrow type could wrap a negative value around to a valid size.
    if (!expr->getType()->isIntegralOrUnscopedEnumerationType() ||
        unit.bytesOf(expr->getType()) < unit.bytesOf(unit.context.IntTy))
      return false;
    if (const auto *size = dyn_cast<UnaryExprOrTypeTraitExpr>(expr))
      return !size->getTypeOfArgument()->isVariablyModifiedType();
    if (const auto *name = dyn_cast<DeclRefExpr>(expr))
      return !isa<VarDecl>(name->getDecl()) ? isa<EnumConstantDecl>(name->getDecl())
                                            : isSteady(cast<VarDecl>(name->getDecl()));
    // `__LINE__` and its like give literals that are written nowhere.
    if (isa<IntegerLiteral>(expr))
      return !unit.sources().isWrittenInScratchSpace(
          unit.sources().getSpellingLoc(expr->getBeginLoc()));
    const auto *binary = dyn_cast<BinaryOperator>(expr);
    return (binary ? !binary->isAssignmentOp() : isa<ParenExpr, CastExpr>(expr)) &&
           llvm::all_of(expr->children(),
                        [&](const Stmt *child) { return isSteady(cast<Expr>(child)); });
  }

  /// Whether a later declaration has the name of something in it.
  bool isShadowed(const Expr *expr) const {
    std::string expanded;
    llvm::raw_string_ostream out(expanded);
    expr->printPretty(out, nullptr, unit.context.getPrintingPolicy());
    SmallVector<StringRef> words;
    llvm::SplitString(expanded, words, " ()[]<>*&+-/%|^,.:=!");
    return llvm::any_of(function->decls(), [&](const Decl *decl) {
      return unit.isBefore(between.getBegin(), decl->getLocation()) &&
             unit.isBefore(decl->getLocation(), between.getEnd()) &&
             (!isa<VarDecl, TypedefNameDecl, LabelDecl>(decl) ||
              llvm::is_contained(words, identifierOf(cast<NamedDecl>(decl))));
    });
  }
};

} // namespace

std::optional<std::string> allocatedBytesOf(const VarDecl *pointer, Unit &unit,
                                            const StatementRange &statementRange) {
  const std::optional<History> history = historyOf(pointer, statementRange);
  if (!history || !pointer->getType()->isObjectPointerType() ||
      isInTemplate(statementRange.start.function))
    return std::nullopt;
  const std::optional<Factors> factors =
      SizeReader(unit, pointer->getType()->getPointeeType()).of(history->value);
  const auto hasLabel = [](const Stmt *stmt) {
    return anyNode(stmt, llvm::IsaPred<LabelStmt, SwitchCase>);
  };
  if (!factors || llvm::any_of(history->since, hasLabel))
    return std::nullopt;
  const Repeater repeater(unit, statementRange, *history);
  if (!repeater.isSteady(pointer) || repeater.changesMacros())
    return std::nullopt;
  // Unsigned arithmetic cannot overflow, as it might where the allocation has failed.
  const auto convert = [&](const std::string &type, const std::string &value) {
    return (unit.context.getLangOpts().CPlusPlus ? "static_cast<" + type + ">("
                                                 : '(' + type + ")(") +
           value + ')';
  };
  std::vector<std::string> spelled;
  for (const Expr *factor : *factors) {
    const std::optional<std::string> text =
        factor ? repeater.repeat(factor) : "sizeof *" + pointer->getName().str();
    if (!text)
      return std::nullopt;
    spelled.push_back(factor && factors->size() > 1 ? convert("unsigned long", *text) : *text);
  }
  return convert("long", llvm::join(spelled, " * "));
}

} // namespace parcc::frontend
