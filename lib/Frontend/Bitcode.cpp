// While the code generator runs, the syntax tree has labels around the bodies of loops, and
// annotations on their variables. Both leave a trace in the IR.
#include "Bitcode.h"
#include "Instantiations.h"
#include "SearchCall.h"
#include "parcc/Effects/Marks.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/GlobalDecl.h"
#include "clang/AST/RecordLayout.h"
#include "clang/CodeGen/ModuleBuilder.h"
#include "clang/Frontend/CompilerInstance.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/Module.h"

using namespace clang;

namespace parcc::frontend {
namespace {

CodeGenOptions optionsForAnalysis(const CodeGenOptions &users) {
  CodeGenOptions options;
  options.RelocationModel = users.RelocationModel;
  options.NoCommon = users.NoCommon;
  // These give the bodies of a library's inline functions, and tags that name struct members.
  options.OptimizationLevel = 2;
  options.setInlining(CodeGenOptions::NormalInlining);
  options.StructPathTBAA = true;
  // These say which class a virtual call belongs to.
  options.WholeProgramVTables = options.LTOUnit = true;
  options.DisableLifetimeMarkers = true;
  options.DiscardValueNames = false;
  options.setDebugInfo(llvm::codegenoptions::DebugLineTablesOnly);
  options.DebugColumnInfo = true;
  options.DebugCompilationDir = ".";
  return options;
}

class VariableFinder : public ConstDynamicRecursiveASTVisitor {
public:
  explicit VariableFinder(const FunctionDecl *function) : function(function) {
    ShouldVisitImplicitCode = true;
    variables.insert_range(function->parameters());
    TraverseStmt(function->getBody());
  }
  bool VisitVarDecl(const VarDecl *var) override {
    if (var->hasLocalStorage() && var->getDeclContext() == function)
      variables.insert(var);
    return true;
  }

  const FunctionDecl *function;
  llvm::SetVector<const VarDecl *> variables;
};

effects::VariableMark markOf(const VarDecl *var, unsigned number) {
  const std::string name = var->isImplicit() || isPackElement(var) ? "" : identifierOf(var).str();
  const QualType type = var->getType();
  effects::VariableMark mark{number, name, "", "", !type->isUnsignedIntegerOrEnumerationType()};
  if (name.empty() || var->getStorageClass() == SC_Register)
    return mark;
  if (type->isReferenceType())
    mark.value = "PARCC_AT(" + name + ')';
  else
    mark.address = "PARCC_AT(" + name + ')';
  if (type->isIntegralOrEnumerationType() || type->isPointerType())
    mark.value = "(long)" + name;
  return mark;
}

/// The function whose IR has the loop.
const FunctionDecl *holderOf(const Position &position) {
  return isSearchCall(position.statement)
             ? cast<CallExpr>(position.statement)->getDirectCallee()->getDefinition()
             : position.function;
}

/// Takes its marks out again when it is destroyed.
class Marker {
public:
  Marker(Unit &unit, Bitcode &result) : unit(unit), context(unit.context), result(result) {
    for (const auto &[index, position] : llvm::enumerate(unit.positions))
      if (isSearchCall(position.statement)) {
        result.loops[index] = {{position.statement}, {"", 0}};
        loops[holderOf(position)] = {{.variables = {}, .isSearch = true, .isCall = true}};
      } else if (const Refusable<CountedFor> form = readCountedFor(unit, position);
                 form && !position.disabled) {
        std::vector<effects::LoopMark> &marks = loops[position.function];
        if (marks.empty())
          annotate(position.function);
        result.loops[index] = {*form, {"", unsigned(marks.size())}};
        marks.push_back(describe(*form, marks.size()));
        marks.back().hasThis =
            isa<CXXMethodDecl>(position.function) && !isLambdaCallOperator(position.function);
        marks.back().isInTry = llvm::any_of(position.ancestors, llvm::IsaPred<CXXTryStmt>);
      }
    // An inner loop's statements are found before those of an outer one are wrapped.
    for (const auto &[index, loop] : llvm::reverse(result.loops))
      if (loop.form.body)
        label(loop.form, loop.key.ordinal, unit.positions[index].function);
  }
  Marker(const Marker &) = delete;
  Marker &operator=(const Marker &) = delete;
  ~Marker() {
    for (const auto &[slot, original] : llvm::reverse(replaced))
      *slot = original;
    for (const VarDecl *var : llvm::make_first_range(result.numbers))
      const_cast<VarDecl *>(var)->getAttrs().pop_back();
  }

  llvm::MapVector<const FunctionDecl *, std::vector<effects::LoopMark>> loops;

private:
  Unit &unit;
  ASTContext &context;
  Bitcode &result;
  std::vector<std::pair<Stmt **, Stmt *>> replaced;

  void annotate(const FunctionDecl *function) {
    const VariableFinder finder(function);
    for (const auto &[number, var] : llvm::enumerate(finder.variables)) {
      result.numbers[var] = number;
      const_cast<VarDecl *>(var)->addAttr(
          AnnotateAttr::CreateImplicit(context, toText(markOf(var, number)), nullptr, 0));
    }
  }

  effects::LoopMark describe(const CountedFor &form, unsigned ordinal) const {
    const auto *loop = dyn_cast<ForStmt>(form.loop);
    effects::LoopMark mark;
    mark.ordinal = ordinal;
    mark.counter = result.numbers.lookup(form.counter);
    mark.isCounterOuter = loop && !isa_and_nonnull<DeclStmt>(loop->getInit());
    mark.countsUp = form.countsUp;
    mark.isVouchedFor = unit.loops[unit.loopIds.at(form.loop)].vouchedFor;
    mark.isSearch = !form.leaves.empty();
    if (Expr::EvalResult first; form.first && form.counter->getType()->isIntegerType() &&
                                form.first->EvaluateAsInt(first, context) &&
                                first.Val.getInt().isRepresentableByInt64())
      mark.start = first.Val.getInt().getExtValue();
    if (Expr::EvalResult amount; !form.amount)
      mark.step = form.countsUp ? 1 : -1;
    else if (form.amount->EvaluateAsInt(amount, context) &&
             amount.Val.getInt().getSignificantBits() <= 32)
      mark.step = amount.Val.getInt().getExtValue() * (form.countsUp ? 1 : -1);
    for (const NamedDecl *decl : form.outerNames)
      if (const auto *var = dyn_cast<VarDecl>(decl);
          result.numbers.contains(var) && !var->getType().isConstant(context))
        mark.variables.push_back(result.numbers.at(var));
    return mark;
  }

  Stmt *labelled(const std::string &name, Stmt *stmt, const FunctionDecl *function) const {
    LabelDecl *decl = LabelDecl::Create(context, const_cast<FunctionDecl *>(function),
                                        stmt->getBeginLoc(), &context.Idents.get(name));
    decl->setStmt(new (context) LabelStmt(stmt->getBeginLoc(), decl, stmt));
    return decl->getStmt();
  }

  Stmt *asBlock(Stmt *stmt) const {
    return CompoundStmt::Create(context, stmt, {}, stmt->getBeginLoc(), stmt->getEndLoc());
  }

  void replace(const Stmt *within, const Stmt *old, llvm::function_ref<Stmt *(Stmt *)> wrap) {
    anyNode(within, [&](const Stmt *parent) {
      for (Stmt *&child : const_cast<Stmt *>(parent)->children())
        if (child == old) {
          replaced.emplace_back(&child, child);
          child = wrap(child);
          return true;
        }
      return false;
    });
  }

  void label(const CountedFor &form, unsigned ordinal, const FunctionDecl *function) {
    for (const Stmt *leave : form.leaves)
      replace(form.loop, leave,
              [&](Stmt *stmt) { return labelled(effects::leaveLabel(ordinal), stmt, function); });
    // The handler marks where an exception leaves the body.
    const auto guard = [&](Stmt *body) -> Stmt * {
      const SourceLocation end = body->getEndLoc();
      if (!context.getLangOpts().CXXExceptions)
        return body;
      Stmt *again =
          labelled(effects::leaveLabel(ordinal) + "throw",
                   new (context) CXXThrowExpr(nullptr, context.VoidTy, end, false), function);
      Stmt *handler = new (context) CXXCatchStmt(end, nullptr, asBlock(again));
      return CXXTryStmt::Create(context, body->getBeginLoc(), cast<CompoundStmt>(asBlock(body)),
                                handler);
    };
    const auto *loop = dyn_cast<ForStmt>(form.loop);
    replace(
        form.loop, loop ? loop->getBody() : cast<CXXForRangeStmt>(form.loop)->getBody(),
        [&](Stmt *body) { return labelled(effects::bodyLabel(ordinal), guard(body), function); });
  }
};

bool isDeclaredByUser(const Unit &unit, const FunctionDecl *function) {
  // A program may declare `sqrt` itself. Calls of a `printf` so declared cannot be put in order.
  if (const unsigned builtin = function->getBuiltinID())
    if (unit.context.BuiltinInfo.isConstWithoutErrnoAndExceptions(builtin) ||
        unit.context.BuiltinInfo.isConst(builtin))
      return false;
  return llvm::all_of(function->redecls(),
                      [&](const FunctionDecl *each) {
                        return each->isImplicit()
                                   ? !function->isReplaceableGlobalAllocationFunction()
                                   : unit.isUsers(each->getLocation());
                      }) &&
         unit.isUsers(function->getMostRecentDecl()->getLocation());
}

/// Whether the function may mean more, to the compiler that builds it, than its IR says.
bool isOpaque(const Unit &unit, const FunctionDecl *function) {
  const FunctionDecl *definition = function->getDefinition();
  if (!definition || !unit.isUsers(definition->getLocation()))
    return false;
  const auto precedesEnd = [&](SourceLocation at) {
    return unit.isBefore(at, definition->getEndLoc());
  };
  const auto isInside = [&](SourceLocation at) {
    return precedesEnd(at) && unit.isBefore(definition->getBeginLoc(), at);
  };
  const auto bearsOnIt = [&](const Pragma &pragma) {
    if (pragma.kind == PragmaKind::Threaded)
      return isInside(pragma.location) || pragma.words == "omp threadprivate";
    return pragma.kind == PragmaKind::Unknown && unit.isUsers(pragma.location) &&
           precedesEnd(pragma.location);
  };
  // Such a call passes by the renaming that puts output in order.
  const auto printsAsBuiltin = [](const Stmt *node) {
    const auto *call = dyn_cast<CallExpr>(node);
    const StringRef name = identifierOf(call ? call->getDirectCallee() : nullptr);
    return name.starts_with("__builtin_") && !name.contains("sprintf") &&
           !name.contains("snprintf") &&
           (name.contains("printf") || name.contains("put") || name.contains("fwrite") ||
            name.contains("xit"));
  };
  return !unit.unknownFlag.empty() || llvm::any_of(unit.pragmas.all(), bearsOnIt) ||
         llvm::any_of(unit.attributes.unknown(),
                      [&](const Attribute &each) { return isInside(each.location); }) ||
         anyNode(definition->getBody(), printsAsBuiltin);
}

bool hasDisplacedBase(const CXXRecordDecl *record) {
  record = record ? record->getDefinition() : nullptr;
  return record && !record->isDependentType() && !record->isInvalidDecl() &&
         llvm::any_of(record->bases(), [&](const CXXBaseSpecifier &specifier) {
           const CXXRecordDecl *base = specifier.getType()->getAsCXXRecordDecl();
           const ASTRecordLayout &layout = record->getASTContext().getASTRecordLayout(record);
           return specifier.isVirtual() || !layout.getBaseClassOffset(base).isZero() ||
                  hasDisplacedBase(base);
         });
}

/// Such a pointer comes only from a conversion to or from a class with a base at another address.
bool mayMoveThis(const ASTContext &context) {
  const std::vector<const Type *> types(context.getTypes().begin(), context.getTypes().end());
  return llvm::any_of(types, [](const Type *type) {
    const auto *member = dyn_cast<MemberPointerType>(type);
    return member && !member->isDependentType() && member->isMemberFunctionPointer() &&
           hasDisplacedBase(member->getMostRecentCXXRecordDecl());
  });
}

} // namespace

std::optional<Bitcode> generateBitcode(Unit &unit, CompilerInstance &compiler,
                                       ArrayRef<Recorder::Event> events) {
  Bitcode result;
  llvm::LLVMContext context;
  const CodeGenOptions options = optionsForAnalysis(compiler.getCodeGenOpts());
  const std::unique_ptr<CodeGenerator> generator = CreateLLVMCodeGen(
      compiler.getDiagnostics(), "", &compiler.getVirtualFileSystem(),
      compiler.getHeaderSearchOpts(), compiler.getPreprocessorOpts(), options, context);
  // A sanitizer's checks are no part of what the program does.
  auto &language = const_cast<LangOptions &>(unit.context.getLangOpts());
  language.Sanitize.clear();
  // Another compiler may make a copy that Clang would leave out.
  const bool elides = language.ElideConstructors;
  language.ElideConstructors = false;
  std::optional<Marker> marker(std::in_place, unit, result);
  generator->Initialize(unit.context);
  for (const Recorder::Event &event : events)
    event(*generator);
  generator->HandleTranslationUnit(unit.context);
  const auto loops = std::move(marker->loops);
  marker.reset();
  language.ElideConstructors = elides;
  llvm::Module *module = generator->GetModule();
  if (!module)
    return std::nullopt;
  if (mayMoveThis(unit.context))
    module->addModuleFlag(llvm::Module::Max, effects::movesThisFlag, 1);

  llvm::DenseMap<const FunctionDecl *, std::string> holders;
  for (llvm::GlobalObject &global : module->global_objects()) {
    const Decl *decl = generator->GetDeclForMangledName(global.getName());
    result.symbols[global.getName()] = decl;
    const auto *source = dyn_cast_or_null<FunctionDecl>(decl);
    auto *function = dyn_cast<llvm::Function>(&global);
    if (!source || !function)
      continue;
    const FunctionDecl *definition = source->getDefinition();
    if (isDeclaredByUser(unit, source))
      function->addFnAttr(effects::usersAttribute);
    if (isOpaque(unit, source))
      function->addFnAttr(effects::opaqueAttribute);
    if (definition && unit.sources().isInMainFile(definition->getLocation()))
      function->addFnAttr(effects::mainFileAttribute);
    const auto isMarked = [](const llvm::BasicBlock &block) {
      return block.getName().starts_with("parcc.");
    };
    if (!loops.contains(definition) ||
        !(loops.lookup(definition).front().isCall || llvm::any_of(*function, isMarked)))
      continue;
    function->addFnAttr(effects::loopsAttribute, toText(loops.lookup(definition)));
    // A constructor of a class with virtual bases has its body twice, and one verdict is not
    // enough.
    if (const auto [known, isNew] = holders.try_emplace(definition, global.getName()); !isNew)
      known->second.clear();
  }
  for (auto &[index, loop] : result.loops)
    loop.key.function = holders.lookup(holderOf(unit.positions[index]));
  llvm::raw_string_ostream out(result.bytes);
  llvm::WriteBitcodeToFile(*module, out);
  return result;
}

} // namespace parcc::frontend
