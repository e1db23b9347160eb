#include "Unit.h"

using namespace clang;

namespace parcc::frontend {

const Usage &Unit::usageIn(const FunctionDecl *function) {
  return usages.try_emplace(function, function).first->second;
}

Place Unit::placeOf(SourceLocation location) const {
  const PresumedLoc found = sources().getPresumedLoc(sources().getExpansionLoc(location), false);
  return found.isValid() ? Place{found.getFilename(), found.getLine(), found.getColumn()} : Place{};
}

bool Unit::isUsers(SourceLocation location) const {
  return location.isValid() && !sources().isInSystemHeader(sources().getExpansionLoc(location));
}

bool Unit::isBefore(SourceLocation a, SourceLocation b) const {
  return a.isValid() && b.isValid() && sources().isBeforeInTranslationUnit(a, b);
}

std::string Unit::textOf(const Expr *expr) const {
  constexpr std::size_t longest = 80;
  std::string text = Lexer::getSourceText(CharSourceRange::getTokenRange(expr->getSourceRange()),
                                          sources(), context.getLangOpts())
                         .str();
  if (text.empty() || text.find('\n') != std::string::npos) {
    text.clear();
    llvm::raw_string_ostream out(text);
    expr->printPretty(out, nullptr, context.getPrintingPolicy(), 0, " ");
  }
  if (text.size() <= longest && text.find('\n') == std::string::npos)
    return text;
  std::size_t cut = std::min(longest, text.find('\n'));
  while (cut > 0 && (text[cut] & 0xc0) == 0x80) // the middle of a UTF-8 character
    --cut;
  return text.substr(0, cut) + "...";
}

std::int64_t Unit::bytesOf(QualType type) const {
  if (type->isReferenceType())
    return ir::sizeOf(ir::Type::Ptr);
  if (type->isIncompleteType() || type->isFunctionType() || !type->isConstantSizeType())
    return 0;
  return context.getTypeSizeInChars(type).getQuantity();
}

std::optional<ir::Type> Unit::scalarTypeOf(QualType type) const {
  if (type->isPointerType() || type->isReferenceType() || type->isNullPtrType())
    return ir::Type::Ptr;
  if (type->isEnumeralType() && !type->isIncompleteType())
    return scalarTypeOf(type->getAsEnumDecl()->getIntegerType());
  const auto *builtin = type->getAs<BuiltinType>();
  if (!builtin)
    return std::nullopt;
  switch (builtin->getKind()) {
  case BuiltinType::Bool:
    return ir::Type::Bool;
  case BuiltinType::Float:
    return ir::Type::F32;
  case BuiltinType::Double:
    return ir::Type::F64;
  case BuiltinType::LongDouble:
    return ir::Type::LongDouble;
  default:
    if (builtin->isInteger() && bytesOf(type) <= 8)
      return ir::integerType(bytesOf(type), builtin->isSignedInteger());
    return std::nullopt;
  }
}

bool isLoop(const Stmt *stmt) { return isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(stmt); }

bool anyNode(const Stmt *stmt, llvm::function_ref<bool(const Stmt *)> test) {
  if (!stmt)
    return false;
  const auto *lambda = dyn_cast<LambdaExpr>(stmt);
  return test(stmt) || llvm::any_of(stmt->children(), [&](const Stmt *child) {
           return !(lambda && child == lambda->getBody()) && anyNode(child, test);
         });
}

void forEachNode(const Stmt *stmt, llvm::function_ref<void(const Stmt *)> visit) {
  anyNode(stmt, [&](const Stmt *node) { return visit(node), false; });
}

bool mentions(const Stmt *stmt, const ValueDecl *decl) {
  return anyNode(stmt, [&](const Stmt *node) {
    const auto *name = dyn_cast<DeclRefExpr>(node);
    return name && name->getDecl()->getCanonicalDecl() == decl->getCanonicalDecl();
  });
}

llvm::StringRef identifierOf(const NamedDecl *decl) {
  return decl && decl->getIdentifier() ? decl->getName() : "";
}

bool wrapsPointer(QualType type) {
  const StringRef name = identifierOf(type->getAsCXXRecordDecl());
  return name == "__normal_iterator" || name == "__wrap_iter";
}

bool isAllocator(const FunctionDecl *function) {
  static constexpr std::array names = {"malloc", "calloc", "realloc", "free", "aligned_alloc"};
  return function->isReplaceableGlobalAllocationFunction() ||
         (function->isExternC() && llvm::is_contained(names, identifierOf(function)));
}

bool isStandardClass(const DeclContext *scope, StringRef name) {
  const auto *record = dyn_cast_or_null<CXXRecordDecl>(scope);
  return record && identifierOf(record) == name && isStandard(record);
}

bool isReserved(const Decl *decl) {
  const auto *outer = dyn_cast_or_null<NamedDecl>(decl->getDeclContext());
  return (identifierOf(dyn_cast<NamedDecl>(decl)).starts_with("_") &&
          decl->getASTContext().getSourceManager().isInSystemHeader(decl->getLocation())) ||
         (outer && isReserved(outer));
}

bool isStandard(const Decl *decl) {
  for (const DeclContext *scope = decl->getDeclContext(); scope; scope = scope->getParent())
    if (scope->isStdNamespace())
      return true;
  return false;
}

} // namespace parcc::frontend
