#include "Library.h"
#include "Ownership.h"
#include "clang/Basic/Builtins.h"

using namespace clang;

namespace parcc::frontend::scopes {
namespace {

constexpr StringRef formatters = "printf fprintf sprintf snprintf";
constexpr StringRef slowFunctions = "puts putchar fputs fputc putc fwrite fflush perror fopen "
                                    "fclose sscanf clock time gettimeofday "
                                    "clock_gettime getrusage omp_get_wtime";
constexpr StringRef quickFunctions =
    "malloc calloc aligned_alloc rand srand rand_r random srandom drand48 lrand48 srand48 erand48 "
    "difftime strlen strcmp strncmp strcpy strncpy strchr memcmp atoi atol atof frexp modf sincos "
    "abs labs llabs toupper tolower isalnum isalpha isdigit islower isprint ispunct isspace "
    "isupper "
    "omp_set_num_threads omp_get_max_threads omp_get_num_threads omp_get_thread_num abort "
    "__assert_fail __builtin_unreachable __builtin_trap";

bool isAmong(StringRef words, StringRef name) {
  return llvm::is_contained(llvm::split(words, ' '), name);
}

StringRef classNameOf(const FunctionDecl *function) {
  const auto *method = dyn_cast<CXXMethodDecl>(function);
  return method ? identifierOf(method->getParent()) : "";
}

bool isClock(const FunctionDecl *function) {
  return identifierOf(function) == "now" && classNameOf(function).ends_with("_clock");
}

bool isStreamOutput(const FunctionDecl *function) {
  if (classNameOf(function) == "basic_ostream")
    return function->getOverloadedOperator() == OO_LessLess ||
           isAmong("flush put write", identifierOf(function));
  return function->getOverloadedOperator() == OO_LessLess && isStandard(function) &&
         standardNameOf(function->getReturnType()) == "basic_ostream";
}

/// Its result depends on its arguments alone, though it may set `errno`.
bool isArithmetic(const FunctionDecl *function) {
  const Builtin::Context &builtins = function->getASTContext().BuiltinInfo;
  const unsigned id = function->getBuiltinID();
  return function->hasAttr<ConstAttr>() ||
         (id != 0 && (builtins.isConst(id) || builtins.isConstWithoutErrnoAndExceptions(id) ||
                      builtins.isConstWithoutExceptions(id)));
}

Behaviour ofC(const FunctionDecl *function) {
  const StringRef name = identifierOf(function);
  return !substituteFor(function).empty()                                ? Behaviour::Substituted
         : isAmong(formatters, name)                                     ? Behaviour::Formats
         : isAmong(slowFunctions, name) || isAmong(quickFunctions, name) ? Behaviour::Arguments
         : isArithmetic(function)                                        ? Behaviour::Nothing
                                                                         : Behaviour::Unknown;
}

bool isAccessor(const FunctionDecl *function) {
  return llvm::is_contained({OO_Subscript, OO_Star, OO_Arrow}, function->getOverloadedOperator()) ||
         isa<CXXConversionDecl>(function) ||
         isAmong(
             "size ssize length empty capacity data c_str get begin end cbegin cend at front back",
             identifierOf(function));
}

/// For what is known by its name.
Behaviour ofCxx(const FunctionDecl *function) {
  const StringRef name = identifierOf(function), owner = classNameOf(function);
  const QualType first = function->getNumParams() > 0
                             ? function->getParamDecl(0)->getType().getNonReferenceType()
                             : QualType();
  const bool isOfContainer =
      !first.isNull() &&
      (first->isArrayType() ||
       isAmong("vector basic_string array span basic_string_view", standardNameOf(first)));
  if (isStreamOutput(function))
    return Behaviour::Streams;
  if (isAmong("basic_ofstream basic_ostringstream", owner) &&
      (isa<CXXConstructorDecl>(function) || isAmong("open is_open close str", name)))
    return Behaviour::Opens;
  if (isAmong("basic_ios ios_base", owner) &&
      (isa<CXXConversionDecl>(function) || function->getOverloadedOperator() == OO_Exclaim ||
       isAmong("good fail bad precision width setf unsetf flags", name)))
    return Behaviour::Nothing;
  if (owner.empty() && function->getNumParams() == 1 &&
      isAmong("move move_if_noexcept forward addressof __addressof as_const", name))
    return Behaviour::Nothing;
  if (isAmong("array initializer_list", owner) && isAccessor(function))
    return Behaviour::Nothing;
  if (isAmong("__normal_iterator __wrap_iter", owner) ||
      (owner.empty() && function->isOverloadedOperator() && !first.isNull() && wrapsPointer(first)))
    return Behaviour::Steps;
  if (isAccessor(function) &&
      (owner.empty() ? isOfContainer && name != "get"
                     : isAmong("vector basic_string span basic_string_view unique_ptr __shared_ptr "
                               "__shared_ptr_access",
                               owner)))
    return Behaviour::Inspects;
  if (owner == "span" && isa<CXXConstructorDecl>(function) &&
      (isOfContainer || first.isNull() || first->isPointerType()))
    return Behaviour::Inspects;
  const bool swapsHandles =
      owner.empty()
          ? !first.isNull() && (first->isScalarType() ||
                                isAmong("vector unique_ptr shared_ptr", standardNameOf(first)))
          : isAmong("vector unique_ptr", owner);
  return name == "swap" && swapsHandles ? Behaviour::Swaps : Behaviour::Unknown;
}

/// Follows the calls within the library.
class Reach {
public:
  explicit Reach(const Unit &unit) : unit(unit) {}

  llvm::SetVector<const FunctionDecl *> callbacks;

  /// Whether all that it runs is known to keep to its arguments, apart from the callbacks.
  bool isQuiet(const FunctionDecl *function) {
    if (!function || !seen.insert(function->getCanonicalDecl()).second)
      return function != nullptr;
    if (const auto *method = dyn_cast<CXXMethodDecl>(function); method && method->isVirtual())
      return false;
    if (isUsersCode(unit, function))
      return callbacks.insert(function), true;
    const FunctionDecl *definition = function->getDefinition();
    if (function->isTrivial() || isClock(function) ||
        (classNameOf(function) == "basic_string" && !function->getPrimaryTemplate()))
      return true;
    if (function->isExternC() || !definition || !definition->getBody())
      return isQuietWithoutBody(function);
    const auto *constructor = dyn_cast<CXXConstructorDecl>(definition);
    return isQuiet(definition->getBody()) &&
           (!constructor || llvm::all_of(constructor->inits(), [&](const CXXCtorInitializer *each) {
             return isQuiet(each->getInit());
           }));
  }

private:
  const Unit &unit;
  llvm::DenseSet<const FunctionDecl *> seen;

  static bool isQuietWithoutBody(const FunctionDecl *function) {
    const StringRef name = identifierOf(function);
    if (name.starts_with("__builtin_"))
      return !name.contains("jmp") && !name.contains("coro");
    return isAllocator(function) || function->isReservedGlobalPlacementOperator() ||
           function->isDefaulted() || name.starts_with("__throw_") ||
           name.starts_with("__glibcxx_assert") || ofC(function) != Behaviour::Unknown ||
           ofCxx(function) == Behaviour::Nothing || isAmong("allocator", classNameOf(function));
  }

  bool isQuiet(const Stmt *node) {
    return !node || isUnevaluated(node) ||
           (isQuietItself(node) &&
            llvm::all_of(node->children(), [&](const Stmt *child) { return isQuiet(child); }));
  }

  bool isQuietItself(const Stmt *node) {
    if (const auto *call = dyn_cast<CallExpr>(node))
      return isa<CXXPseudoDestructorExpr>(call->getCallee()->IgnoreParens()) ||
             isQuiet(call->getDirectCallee());
    if (const auto *made = dyn_cast<CXXConstructExpr>(node))
      return isQuiet(made->getConstructor());
    if (const auto *inherited = dyn_cast<CXXInheritedCtorInitExpr>(node))
      return isQuiet(inherited->getConstructor());
    if (const auto *initializer = dyn_cast<CXXDefaultInitExpr>(node))
      return isQuietDefault(initializer->getField(), initializer->getExpr());
    if (const auto *argument = dyn_cast<CXXDefaultArgExpr>(node))
      return isQuietDefault(argument->getParam(), argument->getExpr());
    return !isa<AtomicExpr, AsmStmt>(node);
  }

  /// One that the user wrote may touch anything.
  bool isQuietDefault(const Decl *owner, const Expr *value) {
    return unit.isUsers(owner->getLocation()) ? value->isEvaluatable(unit.context) : isQuiet(value);
  }
};

} // namespace

const LibraryCall &Library::describe(const FunctionDecl *function) {
  const auto [found, isNew] = known.try_emplace(function->getCanonicalDecl());
  LibraryCall &call = found->second;
  if (!isNew)
    return call;
  const bool isC = function->isExternC() || identifierOf(function).starts_with("__builtin_");
  call.behaviour = isC ? ofC(function) : ofCxx(function);
  if (Reach reach(unit); !isC && call.behaviour == Behaviour::Unknown && reach.isQuiet(function))
    call = {Behaviour::Arguments, std::move(reach.callbacks)};
  return call;
}

bool isUnevaluated(const Stmt *node) {
  const auto *size = dyn_cast<UnaryExprOrTypeTraitExpr>(node);
  return (size && !size->getTypeOfArgument()->isVariablyModifiedType()) ||
         isa<ConstantExpr, TypeTraitExpr, SizeOfPackExpr, CXXNoexceptExpr>(node);
}

bool isUsersCode(const Unit &unit, const FunctionDecl *function) {
  if (const FunctionDecl *definition = function->getDefinition())
    return unit.isUsers(definition->getLocation()) && !definition->isDefaulted();
  return function->getBuiltinID() == 0 && !function->isImplicit() && !function->isDefaulted() &&
         llvm::all_of(function->redecls(),
                      [&](const FunctionDecl *each) { return unit.isUsers(each->getLocation()); });
}

StringRef substituteFor(const FunctionDecl *function) {
  static const std::map<StringRef, StringRef> substitutes = {{"memcpy", "parcc_memmove"},
                                                             {"memmove", "parcc_memmove"},
                                                             {"memset", "parcc_memset"},
                                                             {"qsort", "parcc_qsort"},
                                                             {"free", "parcc_free"}};
  const auto found = substitutes.find(identifierOf(function));
  return found == substitutes.end() ? "" : found->second;
}

bool copiesOnDevice(const FunctionDecl *function) {
  return substituteFor(function) == "parcc_memmove";
}

bool isSlow(const FunctionDecl *function) {
  const StringRef name = identifierOf(function);
  return isAmong(formatters, name) || isAmong(slowFunctions, name) || name == "qsort" ||
         isClock(function) || isStreamOutput(function);
}

bool installsHook(const FunctionDecl *function) {
  return isAmong("signal sigaction sigset rdbuf fopencookie fmemopen open_memstream "
                 "register_printf_specifier set_new_handler set_terminate",
                 identifierOf(function));
}

} // namespace parcc::frontend::scopes
