#include "Disputes.h"

using namespace clang;

namespace parcc::frontend {
namespace {

/// A statement expression in a loop's head leaves that loop for Clang, and the next one for GCC.
bool jumpsFromHead(const Stmt *stmt) {
  const auto *once = dyn_cast<DoStmt>(stmt);
  if (!isLoop(stmt) && !isa<SwitchStmt>(stmt))
    return false;
  const Stmt *body = once ? once->getBody() : llvm::to_vector(stmt->children()).back();
  return llvm::any_of(stmt->children(), [&](const Stmt *part) {
    return part != body && anyNode(part, llvm::IsaPred<BreakStmt, ContinueStmt>);
  });
}

/// Whether `expr` is a bit-field that arithmetic takes for another type than the declared one.
bool isNarrowBitField(const Unit &unit, const Expr *expr) {
  const FieldDecl *field = expr->getSourceBitField();
  return field && field->getBitWidthValue() < unit.context.getTypeSize(field->getType()) &&
         !unit.context.isPromotableIntegerType(field->getType()) &&
         !field->getType()->isSpecificBuiltinType(BuiltinType::Int);
}

/// Whether GCC still takes the value for a bit-field, where Clang has the declared type.
bool staysNarrowForGcc(const Unit &unit, const Stmt *stmt) {
  const auto *expr = dyn_cast_or_null<Expr>(stmt);
  if (!expr)
    return false;
  expr = expr->IgnoreParens();
  if (const auto *unary = dyn_cast<UnaryOperator>(expr))
    return unary->isPostfix() && isNarrowBitField(unit, unary->getSubExpr());
  if (const auto *pair = dyn_cast<BinaryOperator>(expr))
    return pair->isCommaOp() && staysNarrowForGcc(unit, pair->getRHS());
  const auto *block = dyn_cast<StmtExpr>(expr);
  const auto *last = block ? dyn_cast_or_null<Expr>(block->getSubStmt()->body_back()) : nullptr;
  return last && (isNarrowBitField(unit, last) || staysNarrowForGcc(unit, last));
}

bool dependsOnBitFieldType(const Unit &unit, const Stmt *node) {
  if (const auto *choice = dyn_cast<GenericSelectionExpr>(node);
      choice && choice->isExprPredicate() && choice->getControllingExpr()->getSourceBitField())
    return true;
  const auto *pair = dyn_cast<BinaryOperator>(node);
  return isa<Expr>(node) && !isa<ParenExpr>(node) && !(pair && pair->isCommaOp()) &&
         llvm::any_of(node->children(),
                      [&](const Stmt *operand) { return staysNarrowForGcc(unit, operand); });
}

/// In C, Clang gives every enumerator the type of the widest, and older GCC keeps `int` if it fits.
bool isInWideEnum(const Unit &unit, const Stmt *node) {
  const auto *name = dyn_cast<DeclRefExpr>(node);
  const auto *enumerator = name ? dyn_cast<EnumConstantDecl>(name->getDecl()) : nullptr;
  if (!enumerator || unit.context.getLangOpts().CPlusPlus)
    return false;
  const std::optional<std::int64_t> value = enumerator->getInitVal().tryExtValue();
  return value && llvm::isInt<32>(*value) &&
         !cast<EnumDecl>(enumerator->getDeclContext())->isFixed() &&
         !name->getType()->isSpecificBuiltinType(BuiltinType::Int);
}

/// A decimal literal that no signed type holds is unsigned for Clang, and 128 bits wide for GCC.
bool isOversizedLiteral(const Unit &unit, const Stmt *node) {
  const auto *literal = dyn_cast<IntegerLiteral>(node);
  if (!literal || literal->getValue().getActiveBits() < 64 || literal->getLocation().isInvalid())
    return false;
  SmallString<32> buffer;
  const StringRef digits =
      unit.preprocessor.getSpelling(unit.sources().getSpellingLoc(literal->getLocation()), buffer);
  return !digits.empty() && digits.front() > '0' && digits.front() <= '9' &&
         !digits.contains_insensitive('u');
}

bool asksAlignmentOfExpression(const Stmt *node) {
  const auto *trait = dyn_cast<UnaryExprOrTypeTraitExpr>(node);
  return trait && trait->getKind() != UETT_SizeOf && !trait->isArgumentType();
}

/// Elsewhere the evaluator refuses such a name, or never reaches it, as in a failed assertion.
bool computesWithFunctionName(const Stmt *node) {
  return isa<UnaryExprOrTypeTraitExpr, DeclStmt>(node) && anyNode(node, [](const Stmt *part) {
           return isa<PredefinedExpr>(part) && !isPlainFunctionName(part);
         });
}

/// C++23 keeps all temporaries of the range alive, which GCC does only from version 15 on.
bool extendsTemporariesOfRange(const Unit &unit, const Stmt *node) {
  const auto *loop = dyn_cast<CXXForRangeStmt>(node);
  return loop && unit.context.getLangOpts().CPlusPlus23 &&
         anyNode(loop->getRangeInit(), [](const Stmt *part) {
           const auto *temporary = dyn_cast<CXXBindTemporaryExpr>(part);
           return temporary && !isStandard(temporary->getTemporary()->getDestructor());
         });
}

bool holdsVector(QualType type) {
  const Type *element = type->getBaseElementTypeUnsafe();
  const RecordDecl *record = element->getAsRecordDecl();
  return element->isVectorType() ||
         (record && llvm::any_of(record->fields(), [](const FieldDecl *field) {
            return holdsVector(field->getType());
          }));
}

/// Without AVX, GCC's `_Alignof` in C gives at most 16 for a wider vector, and Clang's gives more.
bool asksWideAlignment(const Unit &unit, const Stmt *node) {
  const auto *trait = dyn_cast<UnaryExprOrTypeTraitExpr>(node);
  if (!trait || trait->getKind() != UETT_AlignOf || trait->isValueDependent())
    return false;
  const QualType type = trait->getTypeOfArgument().getNonReferenceType();
  return holdsVector(type) && unit.context.getTypeAlignInChars(type).getQuantity() > 16;
}

/// To Clang, `_Float32` and its kin are other names of the plain types. To GCC they are new types.
bool selectsByFloatType(const Stmt *node) {
  const auto *choice = dyn_cast<GenericSelectionExpr>(node);
  if (!choice || !choice->isExprPredicate())
    return false;
  return anyNode(choice->getControllingExpr(), [](const Stmt *part) {
    const auto *expr = dyn_cast<Expr>(part);
    for (const auto *alias = expr ? expr->getType()->getAs<TypedefType>() : nullptr; alias;
         alias = alias->desugar()->getAs<TypedefType>())
      if (alias->getDecl()->getName().starts_with("_Float"))
        return true;
    return false;
  });
}

const char *describeDispute(const Unit &unit, const Stmt *node) {
  if (jumpsFromHead(node))
    return "where a 'break' or 'continue' in a loop's head goes";
  if (dependsOnBitFieldType(unit, node))
    return "the type of this value of a bit-field";
  if (isInWideEnum(unit, node))
    return "the type of an enumerator whose enum has values that are too large for 'int'";
  if (isOversizedLiteral(unit, node))
    return "the type of a literal that is too large for 'long'; add the suffix 'u'";
  if (asksAlignmentOfExpression(node))
    return "the alignment of an expression; ask for that of a type";
  if (asksWideAlignment(unit, node))
    return "the alignment of a type that holds a wide vector";
  if (selectsByFloatType(node))
    return "whether '_Float32' and its kin are types of their own";
  if (computesWithFunctionName(node))
    return "how they spell a function's name";
  if (extendsTemporariesOfRange(unit, node))
    return "when they destroy the temporaries of a range";
  return nullptr;
}

} // namespace

bool isPlainFunctionName(const Stmt *node) {
  const auto *name = dyn_cast<PredefinedExpr>(node);
  return name && name->getIdentKind() == PredefinedIdentKind::Func && name->getFunctionName() &&
         isValidAsciiIdentifier(name->getFunctionName()->getString());
}

std::optional<Refusal> findDispute(const Unit &unit, const Stmt *node) {
  const char *what = describeDispute(unit, node);
  if (!what)
    return std::nullopt;
  return Refusal{Reason::Construct, unit.placeOf(node->getBeginLoc()),
                 std::string("compilers differ in ") + what};
}

} // namespace parcc::frontend
