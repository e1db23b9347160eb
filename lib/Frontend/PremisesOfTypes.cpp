#include "Instantiations.h"
#include "Namer.h"
#include "Premises.h"
#include "clang/Basic/TargetInfo.h"

using namespace clang;

namespace parcc::frontend {
namespace {

/// As `parcc_dialect` in <parcc/premises.h> gives it.
std::string dialectOf(const ASTContext &context) {
  const LangOptions &language = context.getLangOpts();
  const std::pair<bool, const char *> departures[] = {
      {!language.CharIsSigned, "PARCC_UNSIGNED_CHAR"},
      {language.ShortEnums, "PARCC_SHORT_ENUMS"},
      {context.getTypeSize(context.getWideCharType()) != 32, "PARCC_SHORT_WCHAR"},
      {language.PackStruct != 0 &&
           language.PackStruct * 8 < context.getTypeAlign(context.LongDoubleTy),
       "PARCC_PACKED_STRUCTS"},
      {language.getLayoutCompatibility() == LangOptions::LayoutCompatibilityKind::Microsoft,
       "PARCC_MS_BITFIELDS"},
      {&context.getTargetInfo().getLongDoubleFormat() != &llvm::APFloat::x87DoubleExtended(),
       "PARCC_OTHER_LONG_DOUBLE"}};
  std::vector<std::string> names;
  for (const auto &[applies, name] : departures)
    if (applies)
      names.emplace_back(name);
  return names.empty() ? "PARCC_USUAL_DIALECT" : '(' + llvm::join(names, " | ") + ')';
}

/// Whether the class ends in padding, and only some compilers let a derived class use that. They
/// agree on a class that is plainly no C struct, and differ on `= default` and its like.
bool hasDisputedTail(const CXXRecordDecl *record) {
  if (!record || record->isEmpty() || record->isDynamicClass() || isStandard(record) ||
      record->hasPrivateFields() || record->hasProtectedFields() || record->getNumBases() > 0 ||
      llvm::any_of(record->ctors(), std::mem_fn(&CXXMethodDecl::isUserProvided)))
    return false;
  const ASTContext &context = record->getASTContext();
  std::uint64_t end = 0;
  for (const FieldDecl *field : record->fields())
    end = std::max(end, context.getFieldOffset(field) +
                            (field->isBitField() ? field->getBitWidthValue()
                                                 : context.getTypeSize(field->getType())));
  return end + 8 <= context.getTypeSize(context.getCanonicalTagType(record));
}

/// Whether compilers are known to lay out some records of this kind differently.
bool hasDisputedLayout(const RecordDecl *record) {
  const ASTContext &context = record->getASTContext();
  const auto *derived = dyn_cast<CXXRecordDecl>(record);
  if (derived && llvm::any_of(derived->bases(), [](const CXXBaseSpecifier &base) {
        return hasDisputedTail(base.getType()->getAsCXXRecordDecl());
      }))
    return true;
  return llvm::any_of(record->fields(), [&](const FieldDecl *field) {
    const CXXRecordDecl *type = field->getType()->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
    if (field->isBitField())
      return field->hasAttr<AlignedAttr>() ||
             field->getBitWidthValue() > context.getTypeSize(field->getType());
    return (field->hasAttr<NoUniqueAddressAttr>() && hasDisputedTail(type)) ||
           (record->hasAttr<PackedAttr>() && type && !type->isCLike());
  });
}

class TypePremises {
public:
  TypePremises(const Unit &unit, const Evaluation &evaluation, std::vector<std::string> &facts)
      : unit(unit), evaluation(evaluation), facts(facts),
        namer(unit, unit.sources().getLocForEndOfFile(unit.sources().getMainFileID())) {}

  /// Fails if a layout can be neither trusted nor tested.
  bool add(const NamedDecl *decl) {
    const auto *record = dyn_cast<RecordDecl>(decl);
    if (isStandard(decl) || isReserved(decl) || decl->isImplicit())
      return true;
    if (record)
      return !record->isCompleteDefinition() || addRecord(record) || !hasDisputedLayout(record);
    const std::string name = nameOf(decl);
    if (name.empty())
      return true;
    if (const auto *alias = dyn_cast<TypedefNameDecl>(decl)) {
      // Those of the C library, as `size_t`, are part of the system's ABI.
      if (unit.isUsers(decl->getLocation()) || !decl->getName().ends_with("_t"))
        addType("*(" + name + " *)0", alias->getUnderlyingType());
    } else if (const auto *enumerator = dyn_cast<EnumConstantDecl>(decl)) {
      addValue(name, enumerator->getInitVal());
    } else if (const auto *var = dyn_cast<VarDecl>(decl);
               var && var->getType().isConstQualified() && !var->getType().isVolatileQualified() &&
               var->getAnyInitializer(var) && !var->getInit()->isValueDependent()) {
      if (const APValue *known = var->evaluateValue(); known && known->isInt())
        addValue(name, known->getInt());
    }
    return true;
  }

private:
  const Unit &unit;
  const Evaluation &evaluation;
  std::vector<std::string> &facts;
  Namer namer;

  /// Empty if it has no name at the end of the file, or one that a macro could capture.
  std::string nameOf(const NamedDecl *decl) const {
    const std::string name = namer.canName(decl) ? namer.nameOf(decl) : "";
    return isFreeOfMacros(name) ? name : "";
  }

  bool isFreeOfMacros(StringRef text) const {
    SmallVector<StringRef> words;
    llvm::SplitString(text, words, " :<>,*&()[]");
    return llvm::none_of(words, [&](StringRef word) {
      const IdentifierInfo *name = unit.preprocessor.getIdentifierInfo(word);
      return name->hasMacroDefinition() || name->isPoisoned();
    });
  }

  void addValue(const std::string &name, const llvm::APSInt &value) {
    if (value.isRepresentableByInt64() && value.getExtValue() != INT64_MIN)
      facts.push_back("PARCC_CAST(long, (" + name + ")) == " + std::to_string(value.getExtValue()));
  }

  void addType(const std::string &object, QualType type) {
    const QualType plain = type.getCanonicalType().getUnqualifiedType();
    if (!plain->isBuiltinType() || !plain->isArithmeticType() || !unit.scalarTypeOf(plain))
      return;
    facts.push_back("PARCC_HAS_TYPE(" + object + ", " +
                    (plain->isBooleanType() ? "parcc_bool"
                                            : plain.getAsString(unit.context.getPrintingPolicy())) +
                    ')');
  }

  /// Returns whether all that the region uses of its layout is tested.
  bool addRecord(const RecordDecl *record) {
    const TypedefNameDecl *alias = record->getTypedefNameForAnonDecl();
    const std::string name = nameOf(alias ? static_cast<const NamedDecl *>(alias) : record);
    // Which instances a library makes of its own templates may depend on the compiler.
    if (name.empty() ||
        (!unit.isUsers(record->getLocation()) && name.find("internal") != name.npos))
      return false;
    const auto *derived = dyn_cast<CXXRecordDecl>(record);
    if (!derived || !derived->isEmpty())
      facts.push_back("sizeof(" + name + ") == " +
                      std::to_string(unit.bytesOf(unit.context.getCanonicalTagType(record))));
    bool isTested = !derived || derived->getNumBases() < 2;
    for (const FieldDecl *field : record->fields()) {
      if (!evaluation.fields.contains(field))
        continue;
      if (field->getAccess() == AS_private || field->getAccess() == AS_protected ||
          field->isBitField() || !field->getIdentifier() || field->getType()->isReferenceType() ||
          isReserved(field) || !isFreeOfMacros(field->getName())) {
        isTested = false;
        continue;
      }
      const std::string member = field->getName().str();
      facts.push_back("__builtin_offsetof(" + name + ", " + member +
                      ") == " + std::to_string(unit.context.getFieldOffset(field) / 8));
      addType("((" + name + " *)0)->" + member, field->getType());
    }
    return isTested;
  }
};

/// The variables from outside that a lambda's text names, each at its first mention.
void collectMentions(const Stmt *stmt, const DeclContext *lambda,
                     std::map<SourceLocation, const ValueDecl *> &mentions, bool &isPlain) {
  if (!stmt)
    return;
  const auto *name = dyn_cast<DeclRefExpr>(stmt);
  const auto *branch = dyn_cast<IfStmt>(stmt);
  const auto *call = dyn_cast<CXXMemberCallExpr>(stmt);
  // GCC captures `this` after the arguments of such a call, and Clang before them.
  isPlain &=
      !(call && call->getImplicitObjectArgument()->isImplicitCXXThis() && call->getNumArgs() > 0) &&
      !(branch && branch->isConstexpr()) &&
      !isa<UnresolvedMemberExpr, CXXFoldExpr, PackExpansionExpr>(stmt);
  if (isa<CXXThisExpr>(stmt))
    mentions.emplace(stmt->getBeginLoc(), nullptr);
  else if (const VarDecl *var = name ? name->getDecl()->getPotentiallyDecomposedVarDecl() : nullptr;
           var && var->hasLocalStorage() && !lambda->Encloses(var->getDeclContext()))
    mentions.emplace(name->getLocation(), name->getDecl());
  for (const Stmt *child : stmt->children())
    collectMentions(child, lambda, mentions, isPlain);
}

} // namespace

std::string capturesInOrder(const StatementRange &statementRange) {
  const FunctionDecl *function = statementRange.start.function;
  if (!isLambdaCallOperator(function))
    return "";
  const CXXRecordDecl *closure = cast<CXXMethodDecl>(function)->getParent();
  std::string names;
  for (const LambdaCapture &capture : closure->captures()) {
    const ValueDecl *decl = capture.capturesVariable() ? capture.getCapturedVar() : nullptr;
    const auto *var = dyn_cast_or_null<VarDecl>(decl);
    const bool isNamed = llvm::any_of(statementRange.statements, [&](const Stmt *stmt) {
      return decl ? mentions(stmt, decl) : anyNode(stmt, llvm::IsaPred<CXXThisExpr>);
    });
    if (capture.isImplicit() && !capture.capturesVLAType() && isNamed &&
        !(var && isPackElement(var)))
      names += "(void)" + (decl ? decl->getName().str() : "this") + ", ";
  }
  return names.empty() || closure->capture_size() < 2 ? "" : '(' + names + "true)";
}

bool hasSettledCaptures(const CXXRecordDecl *closure) {
  if (closure->getLambdaCaptureDefault() == LCD_None)
    return true;
  const ASTContext &context = closure->getASTContext();
  const CXXMethodDecl *body = closure->getLambdaCallOperator();
  std::map<SourceLocation, const ValueDecl *> mentions;
  bool isPlain = true;
  collectMentions(body->getBody(), body, mentions, isPlain);
  std::vector<std::pair<SourceLocation, const ValueDecl *>> inText(mentions.begin(),
                                                                   mentions.end());
  llvm::sort(inText, [&](const auto &a, const auto &b) {
    return context.getSourceManager().isBeforeInTranslationUnit(a.first, b.first);
  });

  std::vector<const ValueDecl *> captured;
  llvm::SetVector<const ValueDecl *> expected;
  for (const LambdaCapture &capture : closure->captures()) {
    captured.push_back(capture.capturesVariable() ? capture.getCapturedVar() : nullptr);
    if (capture.isExplicit())
      expected.insert(captured.back());
  }
  for (const ValueDecl *decl : llvm::make_second_range(inText)) {
    // Compilers differ in when they capture a constant, and in a generic lambda in whether they do.
    const auto *var = dyn_cast_or_null<VarDecl>(decl);
    if (!var || expected.contains(var) || !var->isUsableInConstantExpressions(context))
      expected.insert(decl);
    else if (closure->isGenericLambda() || llvm::is_contained(captured, var))
      return false;
  }
  return llvm::equal(captured, expected) && (isPlain || captured.size() < 2);
}

bool allowsInterposition(const Unit &unit) {
  const LangOptions &language = unit.context.getLangOpts();
  return language.SemanticInterposition || language.HalfNoSemanticInterposition;
}

bool isInterposable(const FunctionDecl *function) {
  return function->getASTContext().GetGVALinkageForFunction(function) == GVA_StrongExternal &&
         !function->isInlined() && function->getVisibility() == DefaultVisibility;
}

std::optional<Refusal> addTypePremises(const Unit &unit, const Evaluation &evaluation,
                                       const Reliance &reliance, ir::Premises &premises) {
  const LangOptions &language = unit.context.getLangOpts();
  premises.facts.insert(premises.facts.begin(), "parcc_dialect() == " + dialectOf(unit.context));
  if (!language.isSignedOverflowDefined())
    premises.facts.emplace_back("parcc_overflow_is_undefined()");
  if (evaluation.multipliesComplex && language.FastMath)
    premises.atStart.emplace_back("defined(__FAST_MATH__)");
  else if (evaluation.multipliesComplex)
    premises.facts.emplace_back("PARCC_FULL_COMPLEX_RANGE");
  if (unit.watchesErrno && !language.MathErrno)
    premises.atStart.emplace_back("defined(__NO_MATH_ERRNO__)");
  if (reliance.hasUtf8Literal && language.CPlusPlus)
    premises.atStart.emplace_back(language.Char8 ? "defined(__cpp_char8_t)"
                                                 : "!defined(__cpp_char8_t)");
  if (reliance.hasNonAsciiLiteral)
    premises.facts.emplace_back(R"(__builtin_strcmp("\u00e9", "\303\251") == 0)");
  if (evaluation.elidesCopy)
    premises.facts.emplace_back("parcc_copies_are_elided()");
  if (evaluation.mostCaptures > 1)
    premises.facts.emplace_back("parcc_captures_are_in_order()");
  if ((language.PICLevel == 0 || language.PIE) && llvm::any_of(evaluation.inlined, isInterposable))
    premises.atEnd.emplace_back("!defined(__PIC__) || defined(__PIE__)");

  TypePremises types(unit, evaluation, premises.facts);
  for (const NamedDecl *decl : reliance.declarations)
    if (!types.add(decl))
      return Refusal{Reason::Construct, unit.placeOf(decl->getLocation()),
                     "compilers may differ in the layout of '" + decl->getNameAsString() +
                         "', and generated code cannot test it"};
  return std::nullopt;
}

} // namespace parcc::frontend
