#include "Inputs.h"
#include "Allocations.h"
#include "Effects.h"
#include "Instantiations.h"
#include "Origins.h"

using namespace clang;

namespace parcc::frontend {
namespace {

/// Whether the type, as written, is a number or a pointer in every instantiation of a template.
bool isScalarInEveryInstance(QualType type) {
  if (const auto *alias = dyn_cast<TypedefType>(type))
    return alias->getDecl()->getDeclContext()->getRedeclContext()->isFileContext();
  return isa<BuiltinType, PointerType, DecayedType, UsingType>(type);
}

bool isBlockScope(const ValueDecl *decl) {
  return decl->getLexicalDeclContext()->isFunctionOrMethod();
}

bool mayBeUninitialized(const VarDecl *var) { return !isa<ParmVarDecl>(var) && !var->hasInit(); }

/// What a local integer that never changes was initialized to, if that is plain to see.
std::optional<std::int64_t> settledValueOf(const VarDecl *var, const Usage &usage);

std::optional<std::int64_t> settledValueOf(const Expr *expr, const Usage &usage,
                                           const ASTContext &context) {
  if (Expr::EvalResult result; !expr->isValueDependent() && expr->EvaluateAsInt(result, context)) {
    const std::optional<std::int64_t> known = result.Val.getInt().tryExtValue();
    return known >= 0 && known < INT32_MAX ? known : std::nullopt;
  }
  expr = expr->IgnoreParenImpCasts();
  if (const auto *sum = dyn_cast<BinaryOperator>(expr); sum && sum->getOpcode() == BO_Add) {
    const std::optional<std::int64_t> left = settledValueOf(sum->getLHS(), usage, context);
    const std::optional<std::int64_t> right = settledValueOf(sum->getRHS(), usage, context);
    return left && right ? std::optional(*left + *right) : std::nullopt;
  }
  const auto *name = dyn_cast<DeclRefExpr>(expr);
  return name ? settledValueOf(dyn_cast<VarDecl>(name->getDecl()), usage) : std::nullopt;
}

std::optional<std::int64_t> settledValueOf(const VarDecl *var, const Usage &usage) {
  if (!var || !var->isLocalVarDecl() || !var->hasLocalStorage() || !var->hasInit() ||
      !var->getType()->isBuiltinType() || !var->getType()->isIntegerType() ||
      var->getType()->isBooleanType() || !usage.neverChanges(var) || mentions(var->getInit(), var))
    return std::nullopt;
  return settledValueOf(var->getInit(), usage, var->getASTContext());
}

bool isFreshMemory(const Expr *expr) {
  expr = expr->IgnoreParenCasts();
  if (const auto *made = dyn_cast<CXXNewExpr>(expr))
    return isAllocator(made->getOperatorNew());
  const auto *call = dyn_cast<CallExpr>(expr);
  const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
  return callee && callee->isExternC() && !callee->hasBody() &&
         llvm::is_contained({"malloc", "calloc", "aligned_alloc"}, identifierOf(callee));
}

/// Whether a local pointer is only ever given memory straight from the allocator, which no other
/// such pointer can then share.
bool ownsItsMemory(const VarDecl *var, const FunctionDecl *function) {
  if (isa<ParmVarDecl>(var) || (var->hasInit() && !isFreshMemory(var->getInit())))
    return false;
  return !anyNode(function->getBody(), [&](const Stmt *node) {
    const auto *binary = dyn_cast<BinaryOperator>(node);
    const auto *unary = dyn_cast<UnaryOperator>(node);
    const Expr *target = binary && binary->isAssignmentOp()         ? binary->getLHS()
                         : unary && unary->isIncrementDecrementOp() ? unary->getSubExpr()
                                                                    : nullptr;
    if (!target || !target->getType()->isPointerType() || !mentions(target, var))
      return false;
    target = target->IgnoreParens();
    return isa<DeclRefExpr>(target)
               ? !(binary && binary->getOpcode() == BO_Assign && isFreshMemory(binary->getRHS()))
               : !isa<ArraySubscriptExpr, MemberExpr>(target);
  });
}

/// A clause such as `private(x)` changes what a statement does to a variable, unseen by Clang.
bool hasForeignPragma(const Unit &unit, const FunctionDecl *function) {
  return llvm::any_of(unit.pragmas.all(), [&](const Pragma &pragma) {
    return (pragma.kind == PragmaKind::Threaded || pragma.kind == PragmaKind::Unknown) &&
           unit.isBefore(function->getBeginLoc(), pragma.location) &&
           unit.isBefore(pragma.location, function->getEndLoc());
  });
}

/// As a literal that is valid in every standard, and free of trigraphs.
std::string quote(StringRef bytes) {
  std::string text = "\"";
  for (const unsigned char byte : bytes)
    if (llvm::isPrint(byte) && !StringRef("\"\\?").contains(byte))
      text += byte;
    else
      text += {'\\', char('0' + byte / 64), char('0' + byte / 8 % 8), char('0' + byte % 8)};
  return text + '"';
}

} // namespace

Inputs::Inputs(Unit &unit, const StatementRange &statementRange)
    : unit(unit), statementRange(statementRange),
      inFunction(unit.usageIn(statementRange.start.function)) {
  for (const Stmt *stmt :
       llvm::concat<const Stmt *const>(statementRange.statements, statementRange.header))
    inRegion.add(stmt);
}

/// Whether some other declaration of the enclosing functions has the same name.
bool Inputs::isShadowed(const ValueDecl *decl) const {
  const auto hides = [&](const Decl *other) {
    const auto *named = dyn_cast<NamedDecl>(other);
    return named && named->getDeclName() == decl->getDeclName() &&
           named->getCanonicalDecl() != decl->getCanonicalDecl() &&
           unit.isBefore(named->getLocation(), statementRange.begin()) &&
           (!isBlockScope(decl) || unit.isBefore(decl->getLocation(), named->getLocation()));
  };
  const FunctionDecl *function = statementRange.start.function;
  return llvm::any_of(function->parameters(), hides) ||
         llvm::any_of(function->decls(), [&](auto *d) {
           const auto *constants = dyn_cast<EnumDecl>(d);
           return hides(d) || (constants && llvm::any_of(constants->enumerators(), hides));
         });
}

std::optional<std::string> Inputs::spellingOf(const ValueDecl *decl) const {
  const auto *var = dyn_cast<VarDecl>(decl);
  const bool isDeclared = llvm::any_of(decl->redecls(), [&](const Decl *declaration) {
    return unit.isBefore(declaration->getLocation(), statementRange.begin()) &&
           (isBlockScope(decl) || !declaration->getLexicalDeclContext()->isFunctionOrMethod());
  });
  if (!decl->getIdentifier() || !isDeclared || (var && isPackElement(var)) ||
      isa<VarTemplateSpecializationDecl>(decl))
    return std::nullopt;
  const std::string name = decl->getName().str();
  const MacroInfo *macro =
      unit.preprocessor.getMacroDefinitionAtLoc(decl->getIdentifier(), statementRange.begin())
          .getMacroInfo();
  if (macro && macro->isObjectLike() &&
      !(macro->getNumTokens() == 1 &&
        macro->tokens().front().getIdentifierInfo() == decl->getIdentifier()))
    return std::nullopt;

  // An `extern` declaration within the range of statements gives it a name that the site does not
  // see.
  const bool isMentioned =
      llvm::any_of(statementRange.statements,
                   [&](const Stmt *stmt) { return mentions(stmt, decl); }) &&
      llvm::none_of(decl->redecls(), [&](const Decl *declaration) {
        return unit.isBefore(statementRange.begin(), declaration->getLocation()) &&
               unit.isBefore(declaration->getLocation(), statementRange.end());
      });
  if (unit.context.getLangOpts().CPlusPlus && !isBlockScope(decl))
    return qualifiedNameAt(unit, statementRange, decl);
  if (isMentioned)
    return name;
  // An inlined function names it. A local of another function or block is out of reach.
  const bool inScope =
      !isBlockScope(decl) ||
      llvm::any_of(statementRange.start.ancestors,
                   [&](auto *up) {
                     return llvm::any_of(up->children(), [&](const Stmt *child) {
                       const auto *declaration = dyn_cast_or_null<DeclStmt>(child);
                       return declaration && llvm::is_contained(declaration->decls(), decl);
                     });
                   }) ||
      llvm::is_contained(statementRange.start.function->parameters(), decl);
  return inScope && !isShadowed(decl) ? std::optional(name) : std::nullopt;
}

bool Inputs::isOwnLocal(const VarDecl *var) const {
  return var && var->hasLocalStorage() && var->getDeclContext() == statementRange.start.function &&
         !var->isInitCapture();
}

bool Inputs::canPassByValue(const VarDecl *var) const {
  const bool mustCompileElsewhere = isInTemplate(statementRange.start.function);
  return !mustCompileElsewhere || isScalarInEveryInstance(var->getType());
}

std::string Inputs::asPointer(const std::string &spelling) const {
  if (unit.context.getLangOpts().CPlusPlus && isInTemplate(statementRange.start.function))
    return "const_cast<const void *>(static_cast<const volatile void *>(" + spelling + "))";
  return spelling;
}

ir::Expr Inputs::pass(ir::Input input, std::string argument) {
  for (const Passed &earlier : passed)
    if (earlier.argument == argument)
      return earlier.input.var;
  passed.push_back({input, std::move(argument)});
  return input.var;
}

ir::Expr Inputs::passValue(const VarDecl *var, ir::Type type) {
  ir::Input input{ir::makeVar(var->getName().str(), type)};
  std::string spelling = *spellingOf(var);
  if (type == ir::Type::Ptr)
    input.origin = originOf(var, statementRange, inFunction);
  if (type == ir::Type::Ptr && isa<ParmVarDecl>(var) && inFunction.neverChanges(var))
    input.provenance =
        var->getType().isRestrictQualified() ? ir::Provenance::Restrict : ir::Provenance::Parameter;
  else if (type == ir::Type::Ptr && !inFunction.escapes(var) && !unit.replacesAllocator &&
           ownsItsMemory(var, statementRange.start.function))
    input.provenance = ir::Provenance::Object;
  if (var->getType()->isEnumeralType()) {
    const QualType underlying = var->getType()->getAsEnumDecl()->getIntegerType();
    const std::string name =
        underlying.getCanonicalType().getAsString(unit.context.getPrintingPolicy());
    spelling = unit.context.getLangOpts().CPlusPlus ? "static_cast<" + name + ">(" + spelling + ")"
                                                    : "(" + name + ")" + spelling;
  } else if (type == ir::Type::Ptr && !unit.context.getLangOpts().CPlusPlus &&
             var->getType()->isPointerType() &&
             unit.context.getBaseElementType(var->getType()->getPointeeType())
                 .isRestrictQualified()) {
    spelling = "(const void *)" + spelling;
  } else if (var->getType()->isPointerType() &&
             !isScalarInEveryInstance(var->getType()->getPointeeType())) {
    spelling = asPointer(spelling); // another instantiation may point to something volatile
  }
  const ir::Expr value = pass(input, spelling);
  if (type == ir::Type::Ptr && value.var() == input.var)
    passed.back().allocatedBytes = allocatedBytesOf(var, unit, statementRange);
  return value;
}

ir::Expr Inputs::passAddress(const ValueDecl *decl, ir::Provenance provenance, bool dead) {
  const QualType type = decl->getType().getNonReferenceType();
  const std::string name = *spellingOf(decl);
  std::string spelling = '&' + name;
  if (type.isRestrictQualified()) // no cast of C++ drops that qualifier
    spelling = "(const void *)" + spelling;
  else if (!unit.context.getLangOpts().CPlusPlus)
    spelling = type->isArrayType() ? name : spelling;
  else if (type->isRecordType() || type->isEnumeralType() ||
           isInTemplate(statementRange.start.function))
    spelling = asPointer("__builtin_addressof(" + name + ")"); // `&` may be overloaded
  const std::int64_t bytes = decl->isWeak() ? 0 : unit.bytesOf(type);
  ir::Input input{ir::makeVar(decl->getName().str(), ir::Type::Ptr), provenance, bytes, dead};
  if (const auto *var = dyn_cast<VarDecl>(decl); var && type->isArrayType())
    input.origin = originOf(var, statementRange, inFunction);
  const ir::Expr address = pass(input, spelling);
  for (Passed &entry : passed)
    if (entry.input.var == address.var()) {
      entry.isExtent = bytes > 0 && (type->isArrayType() || provenance == ir::Provenance::Object) &&
                       !type->isScalarType();
      // GNU C lets the initializer of a flexible array member make the object larger than its type.
      entry.isWhole =
          provenance == ir::Provenance::Object && !type->isStructureTypeWithFlexibleArrayMember();
    }
  return address;
}

/// Notes the sizes that the kernel bakes in, and how to spell those known only at run time.
void Inputs::describeType(QualType type, std::string spelling) {
  const bool mayChange = !isInTemplate(statementRange.start.function);
  for (bool first = true;; first = false) {
    const ArrayType *array = unit.context.getAsArrayType(type);
    if (const auto *variable = dyn_cast_or_null<VariableArrayType>(array))
      lengthSpellings.try_emplace(variable->getSizeExpr(),
                                  "(long)(sizeof " + spelling + " / sizeof " + spelling + "[0])");
    // A plain `int` has no way to change, but an alias, a class or a length may come from a macro.
    const bool isFixed = (isa<BuiltinType>(type) && !first) || type->isPointerType();
    if (mayChange && !isFixed && unit.bytesOf(type) > 0 && !(first && isa<BuiltinType>(type)))
      layoutConditions.push_back("sizeof " + spelling +
                                 " == " + std::to_string(unit.bytesOf(type)));
    if (!array && !type->isPointerType())
      return;
    type = array ? array->getElementType() : type->getPointeeType();
    spelling += "[0]";
    if (type->isVoidType() || type->isFunctionType() || type->isIncompleteType() ||
        (type->isRecordType() &&
         !unit.isBefore(type->getAsRecordDecl()->getEndLoc(), statementRange.begin())))
      return;
  }
}

Location Inputs::classify(const ValueDecl *decl) {
  const auto *var = dyn_cast<VarDecl>(decl);
  const QualType type = decl->getType();
  Location location{type.getNonReferenceType()};
  const std::optional<ir::Type> scalar = unit.scalarTypeOf(type);
  const bool isPlain =
      isOwnLocal(var) && scalar && !type->isReferenceType() && !type.isVolatileQualified() &&
      !type->isFunctionPointerType() &&
      !(type->isPointerType() && type->getPointeeType().isVolatileQualified()) &&
      (!inFunction.escapes(var) || (type.isConstQualified() && !inRegion.escapes(var)));
  if (!isPlain) {
    const bool isObject =
        var && !type->isReferenceType() && (isOwnLocal(var) || var->hasGlobalStorage()) &&
        !var->hasAttr<AliasAttr>() && !var->hasAttr<AsmLabelAttr>() && !var->isWeak();
    const bool isParameter = isOwnLocal(var) && isa<ParmVarDecl>(var);
    location.address = passAddress(decl, isObject      ? ir::Provenance::Object
                                         : isParameter ? ir::Provenance::Parameter
                                                       : ir::Provenance::Unknown);
  } else if (const auto settled =
                 canPassByValue(var) ? settledValueOf(var, inFunction) : std::nullopt;
             settled && settled <= ir::greatestOf(*scalar)) {
    location.value = ir::constant(*scalar, *settled);
    layoutConditions.push_back(*spellingOf(var) + " == " + std::to_string(*settled));
  } else if (!inRegion.isAssigned(var)) {
    const bool isSet =
        type->isPointerType() &&
        (ownsItsMemory(var, statementRange.start.function) || isSetBefore(var, statementRange));
    if (canPassByValue(var) &&
        (!mayBeUninitialized(var) || isSet || var->getStorageClass() == SC_Register))
      location.value = passValue(var, *scalar);
    else
      location.address = passAddress(var, ir::Provenance::Unaliased);
  } else if (!hasForeignPragma(unit, statementRange.start.function) &&
             isDeadAfter(var, statementRange, inFunction)) {
    location.var = ir::makeVar(var->getName().str(), *scalar);
    scratch.push_back({var, location.var});
  } else {
    location.address = passAddress(var, ir::Provenance::Unaliased);
  }
  return location;
}

Location Inputs::locate(const ValueDecl *decl) {
  const Decl *key = decl->getCanonicalDecl();
  if (!known.contains(key)) {
    // Only what is declared by then counts at the site: `extern int a[];` has no size yet.
    if (const auto *var = dyn_cast<VarDecl>(decl))
      for (var = var->getMostRecentDecl(); var; var = var->getPreviousDecl())
        if (unit.isBefore(var->getLocation(), statementRange.begin())) {
          decl = var;
          break;
        }
    Location location = classify(decl);
    location.access.name = decl->getName().str();
    location.constant = location.value ? decl : nullptr;
    describeType(location.type, *spellingOf(decl));
    known[key] = location;
  }
  return known[key];
}

ir::Expr Inputs::self() {
  const DeclContext *scope = statementRange.start.function;
  while (isLambdaCallOperator(scope))
    scope = scope->getParent()->getParent();
  const auto *method = dyn_cast<CXXMethodDecl>(scope);
  const CXXRecordDecl *record = method ? method->getParent() : dyn_cast<CXXRecordDecl>(scope);
  const std::int64_t bytes =
      record ? unit.context.getASTRecordLayout(record).getNonVirtualSize().getQuantity() : 0;
  const bool isOwn = scope == statementRange.start.function;
  return pass({ir::makeVar("self", ir::Type::Ptr),
               isOwn ? ir::Provenance::Parameter : ir::Provenance::Unknown, bytes},
              "this");
}

ir::Expr Inputs::table(const std::string &name, const std::string &argument, std::int64_t bytes) {
  const std::size_t count = passed.size();
  const ir::Expr address =
      pass({ir::makeVar(name, ir::Type::Ptr), ir::Provenance::Unknown, bytes}, argument);
  if (passed.size() > count)
    passed.back().isExtent = passed.back().isWhole = true;
  return address;
}

ir::Expr Inputs::stringLiteral(const StringLiteral *literal) {
  return table("#text", quote(literal->getBytes()), literal->getByteLength() + 1);
}

Location Inputs::result(QualType type) {
  Location location{type, pass({ir::makeVar("result", ir::Type::Ptr), ir::Provenance::Unaliased,
                                unit.bytesOf(type)},
                               std::string("&") + ir::Site::resultName)};
  location.access.name = "result";
  return location;
}

ir::Expr Inputs::lengthOf(const Expr *sizeExpr) {
  const auto found = lengthSpellings.find(sizeExpr);
  if (found == lengthSpellings.end())
    return {};
  return pass({ir::makeVar("length", ir::Type::I64)}, found->second);
}

void Inputs::noteMemberArray(const ir::Expr &address) {
  ir::Expr base = address;
  std::int64_t distance = 0;
  for (; base.is(ir::Op::Offset) && base[1].asInteger(); base = ir::Expr(base[0]))
    distance += *base[1].asInteger() * base.scale();
  for (Passed &entry : passed)
    if (entry.input.var == base.var() && distance >= 0 && distance < entry.input.readableBytes)
      entry.holdsArray = true;
}

void Inputs::noteReachBeyond(const ir::Expr &pointer, std::int64_t bytes) {
  reaches.emplace_back(pointer, bytes);
}

void Inputs::forgetOrigins(const ir::VarSet &pointers) {
  for (Passed &entry : passed)
    if (pointers.contains(entry.input.var))
      entry.input.origin.reset();
}

std::vector<ir::Extent> Inputs::extentsIn(const ir::Block &body) const {
  std::optional<Effects> effects;
  const auto isOverrun = [&](const ir::Input &input) {
    return llvm::any_of(reaches, [&](const auto &reach) {
      if (reach.second < input.readableBytes)
        return false;
      if (!effects)
        effects.emplace(body);
      return effects->mayPointInto(reach.first, input.var);
    });
  };
  std::vector<ir::Extent> extents;
  for (const Passed &entry : passed)
    if ((entry.isExtent || (entry.holdsArray && !sawDowncast)) &&
        (entry.isWhole || !isOverrun(entry.input)))
      extents.push_back({entry.input.var, ir::i64(entry.input.readableBytes)});
  return extents;
}

void Inputs::finish(ir::Block body, Evaluation &evaluation) {
  ir::Region &region = evaluation.region;
  const ir::VarSet exposed = ir::flowOf(body).exposed;
  for (const auto &[decl, var] : scratch) {
    if (!exposed.contains(var))
      continue;
    const bool byValue = canPassByValue(decl) &&
                         (!mayBeUninitialized(decl) || decl->getStorageClass() == SC_Register);
    const auto access = std::make_shared<const ir::AccessInfo>(ir::AccessInfo{
        .place = unit.placeOf(decl->getLocation()), .spelling = var->name, .name = var->name});
    region.body.push_back(ir::Assign{
        var,
        byValue ? passValue(decl, var->type)
                : ir::load(var->type, passAddress(decl, ir::Provenance::Unaliased, true), access)});
  }
  ir::append(region.body, body);
  for (const Passed &entry : passed) {
    region.inputs.push_back(entry.input);
    evaluation.arguments.push_back(entry.argument);
  }
  for (const Passed &entry : passed)
    if (entry.allocatedBytes) {
      const ir::Var bytes = ir::makeVar(entry.input.var->name + "#allocated", ir::Type::I64);
      region.inputs.push_back({bytes});
      evaluation.arguments.push_back(*entry.allocatedBytes);
      region.allocations.push_back({entry.input.var, bytes});
    }
  region.extents = extentsIn(region.body);
  evaluation.layoutConditions = layoutConditions;
}

} // namespace parcc::frontend
