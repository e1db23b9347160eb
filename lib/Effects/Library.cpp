#include "Library.h"
#include "Markers.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace parcc::effects {
namespace {

using enum Effect;

struct Family {
  StringRef names; ///< a name that ends in `*` stands for all that begin so
  Behaviour behaviour;
};

/// Each also has a form for `float` and one for `long double`.
constexpr StringRef maths =
    "acos acosh asin asinh atan atan2 atanh cabs cacos cacosh carg casin casinh catan catanh cbrt "
    "ccos ccosh ceil cexp cimag clog conj copysign cos cosh cpow cproj creal csin csinh csqrt ctan "
    "ctanh erf erfc exp exp10 exp2 expm1 fabs fdim floor fma fmax fmin fmod frexp hypot ilogb j0 "
    "j1 "
    "jn ldexp llrint llround log log10 log1p log2 logb lrint lround modf nearbyint nextafter pow "
    "remainder remquo rint round scalbn sin sincos sinh sqrt tan tanh tgamma trunc y0 y1 yn";

// The names of C++ are those of libstdc++.
#define PARCC_STRING "St7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE"
const std::vector<Family> &families() {
  static const std::vector<Family> all = {
      {"abs labs llabs div ldiv lldiv toupper tolower isalnum isalpha isblank iscntrl isdigit "
       "isgraph islower isprint ispunct isspace isupper isxdigit __ctype_b_loc __ctype_tolower_loc "
       "__ctype_toupper_loc __mulsc3 __muldc3 __mulxc3 __divsc3 __divdc3 __divxc3 ffs isnan isinf "
       "__cxa_end_catch __cxa_free_exception _ZNSaIcE* _ZNSt9exceptionD2Ev",
       {"-", '-', {}}},
      {"strlen strnlen strcmp strncmp strcasecmp strncasecmp memcmp bcmp strspn strcspn atoi atol "
       "atoll atof _ZSt11_Hash_bytesPKvmm _ZNKSt9type_info*",
       {"r", '-', {}}},
      {"strchr strrchr strstr strpbrk memchr __dynamic_cast", {"r", '+', {}}},
      {"strcpy strncpy strcat strncat stpcpy __strcpy_chk __strncpy_chk __strcat_chk __memset_chk "
       "sprintf snprintf vsprintf vsnprintf __sprintf_chk __snprintf_chk __vsnprintf_chk",
       {"ur", '+', {}}},
      {"strtol strtoul strtoll strtoull strtod strtof strtold __isoc23_strto*", {"re-", '-', {}}},
      {"sscanf __isoc99_sscanf __isoc23_sscanf", {"rru", '-', {}}},
      {"qsort", {"u-", '-', {}}},
      // The state is the argument's, unless `lcong48` changes the multiplier.
      {"rand_r erand48 nrand48 jrand48 drand48_r lrand48_r mrand48_r srand48_r lgamma_r "
       "_ZNKSt8__detail20_Prime_rehash_policy*",
       {"w", '-', {}}},

      {"malloc calloc aligned_alloc memalign valloc __cxa_allocate_exception",
       {"-", 'n', {Allocates}}},
      {"strdup strndup", {"r", 'n', {Allocates}}},
      {"realloc", {"w", '0', {Allocates}}},
      {"posix_memalign", {"p-", '-', {Allocates}}},
      {"_Znwm* _Znam*", {"-", 'n', {Allocates, RunsShort}}},
      {"free _ZdlPv* _ZdaPv*", {"f-", '-', {Allocates}}},

      {"printf vprintf puts putchar __printf_chk __vprintf_chk", {"r", '-', {Prints}}},
      {"fprintf vfprintf __fprintf_chk __vfprintf_chk fflush", {"-r", '-', {Prints}}},
      {"fputs fputc putc fwrite", {"r-", '-', {Prints}}},
      {"_ZNSolsEi _ZNSolsEs _ZNSolsEl _ZNSolsEx _ZNSolsEj _ZNSolsEt _ZNSolsEm _ZNSolsEy _ZNSolsEd "
       "_ZNSolsEf _ZNSolsEe _ZNSolsEb _ZNSo9_M_insert* _ZNSo3putEc _ZNSo5flushEv _ZNSo5writeEPKcl "
       "_ZSt16__ostream_insertIc* _ZSt4endlIc* _ZSt5flushIc* "
       "_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_*",
       {"-r", '0', {Streams}}},
      {"_ZStlsIcSt11char_traitsIcESaIcEERSt13basic_ostreamIT_T0_ES7_RKNSt7__cxx1112basic_string*",
       {"-s", '0', {Streams}}},
      {"exit _Exit _exit quick_exit", {"-", '-', {Exits, Quits}}},
      {"abort __assert_fail", {"r", '-', {Aborts, Quits}}},
      // Only a function that throws where it must not calls these.
      {"_ZSt9terminatev __cxa_call_terminate __cxa_rethrow", {"-", '-', {}}},

      {"_ZSt17__throw_bad_allocv _ZSt20__throw_length_errorPKc _ZSt28__throw_bad_array_new_lengthv "
       "__cxa_throw_bad_array_new_length _ZSt19__throw_logic_errorPKc",
       {"r", '-', {RunsShort}}},
      {"_ZSt24__throw_out_of_range_fmtPKcz _ZSt20__throw_out_of_rangePKc _ZSt16__throw_bad_castv "
       "_ZSt24__throw_invalid_argumentPKc _ZSt20__throw_domain_errorPKc __cxa_bad_cast "
       "_ZSt21__throw_runtime_errorPKc _ZSt25__throw_bad_function_callv",
       {"r", '-', {Throws}}},
      {"__cxa_throw", {"k-", '-', {Throws}}},
      {"__cxa_begin_catch __cxa_get_exception_ptr", {"-", 'x', {}}},
      {"_ZNSt13runtime_error* _ZNSt11logic_error* _ZNSt12domain_error* _ZNSt12out_of_range* "
       "_ZNSt16invalid_argument* _ZNSt11range_error* _ZNSt14overflow_error* _ZNSt12length_error*",
       {"ws", '-', {Allocates, RunsShort}}},

      {"_ZSt18_Rb_tree_increment* _ZSt18_Rb_tree_decrement*", {"t", '0', {}}},
      {"_ZSt29_Rb_tree_insert_and_rebalance* _ZSt28_Rb_tree_rebalance_for_erase*", {"T", '0', {}}},
      {"_ZNSt8__detail15_List_node_base*", {"L", '-', {}}},
      {"_ZN" PARCC_STRING "9_M_create*", {"-w", 'n', {Allocates, RunsShort}}},
      {"_ZN" PARCC_STRING "9_M_assign*", {"Ss", '0', {Allocates, RunsShort}}},
      {"_ZN" PARCC_STRING "9_M_append* _ZN" PARCC_STRING "10_M_replace* _ZN" PARCC_STRING
       "14_M_replace_aux* _ZN" PARCC_STRING "9_M_mutate* _ZN" PARCC_STRING "8_M_erase* "
       "_ZN" PARCC_STRING "12_M_constructEmc _ZN" PARCC_STRING "7reserve* _ZN" PARCC_STRING
       "6resize* _ZN" PARCC_STRING "15_M_replace_cold*",
       {"Sr", '0', {Allocates, RunsShort}}},
      {"_ZN" PARCC_STRING "4swap*", {"S", '-', {}}},
      {"_ZNK" PARCC_STRING "7compareEPKc _ZNK" PARCC_STRING "4findE* _ZNK" PARCC_STRING "5rfindE* "
       "_ZNK" PARCC_STRING "13find_first_ofE* _ZNK" PARCC_STRING "12find_last_ofE* "
       "_ZNK" PARCC_STRING "17find_first_not_ofE* _ZNK" PARCC_STRING "16find_last_not_ofE*",
       {"s", '-', {}}},

      // A loop that calls these stays serial, but they keep no pointer to the program's data.
      {"fread scanf fscanf __isoc99_scanf __isoc99_fscanf __isoc23_scanf __isoc23_fscanf "
       "read write pread pwrite gettimeofday clock_gettime getrusage time times stat fstat munmap "
       "_ZNSirsE* _ZNSi10_M_extract* _ZNSi4readEPcl __cxa_guard_* __cxa_atexit atexit",
       {"w", 'x', {Unknown}}},
      {"fgets", {"w", '+', {Unknown}}},
      {"fopen fopen64 open getenv system remove perror", {"r", 'x', {Unknown}}},
  };
  return all;
}
#undef PARCC_STRING

const Behaviour *findByName(StringRef name) {
  struct Index {
    StringMap<const Behaviour *> whole;
    std::vector<std::pair<StringRef, const Behaviour *>> prefixes;
  };
  static const Index index = [] {
    static const Behaviour calculates{"w", '-', {}};
    Index made;
    for (const StringRef function : split(maths, ' '))
      for (const char *suffix : {"", "f", "l"})
        made.whole[function.str() + suffix] = &calculates;
    for (const Family &family : families())
      for (StringRef each : split(family.names, ' '))
        if (each.consume_back("*"))
          made.prefixes.emplace_back(each, &family.behaviour);
        else
          made.whole[each] = &family.behaviour;
    return made;
  }();
  if (const Behaviour *found = index.whole.lookup(name))
    return found;
  for (const auto &[prefix, behaviour] : index.prefixes)
    if (name.starts_with(prefix))
      return behaviour;
  return nullptr;
}

Behaviour ofIntrinsic(const CallBase &call) {
  switch (call.getIntrinsicID()) {
  case Intrinsic::assume:
  case Intrinsic::prefetch:
  case Intrinsic::stacksave:
  case Intrinsic::stackrestore:
  case Intrinsic::objectsize:
  case Intrinsic::is_constant:
  case Intrinsic::lifetime_start:
  case Intrinsic::lifetime_end:
  case Intrinsic::invariant_start:
  case Intrinsic::experimental_noalias_scope_decl:
  case Intrinsic::eh_typeid_for:
  case Intrinsic::vaend:
    return {"-", '-', {}};
  case Intrinsic::vastart:
  case Intrinsic::vacopy:
    return {"k", '-', {}};
  case Intrinsic::trap:
    return {"-", '-', {Aborts, Quits}};
  case Intrinsic::threadlocal_address:
    return {"-", '0', {Unknown}};
  case Intrinsic::ptrmask:
    return {"-", '+', {}};
  default:
    break;
  }
  // One that yields a pointer, as to the caller's frame, is left unknown.
  const bool isPlain =
      !call.getType()->isPtrOrPtrVectorTy() && none_of(call.args(), [](const Value *argument) {
        return argument->getType()->isVectorTy() && argument->getType()->isPtrOrPtrVectorTy();
      });
  if (isPlain && call.onlyAccessesArgMemory() && call.willReturn())
    return {call.onlyReadsMemory() ? "r" : "u", '-', {}};
  return {};
}

/// Whether a format may store through an argument, print `errno`, or pass a pointer on as text.
bool hasOddFormat(const CallBase &call) {
  static const Regex odd("(^|[^%])(%%)*%[-+ #0-9.*$hlzjt]*[nmp]");
  const FunctionType *type = call.getFunctionType();
  if (!type->isVarArg() && !call.getCalledOperand()->getName().contains('v'))
    return false;
  const unsigned index = type->getNumParams() - (type->isVarArg() ? 1 : 2);
  StringRef format;
  if (index < call.arg_size() && getConstantStringInfo(call.getArgOperand(index), format))
    return odd.match(format);
  return any_of(drop_begin(call.args(), type->getNumParams()),
                [](const Value *argument) { return argument->getType()->isPointerTy(); });
}

/// Whether the value is `std::cout`, `std::cerr` or `std::clog`.
bool isStandardStream(const Value *value) {
  if (const auto *call = dyn_cast<CallBase>(value)) {
    const Behaviour *known = findByName(call->getCalledOperand()->getName());
    return known && is_contained(known->effects, Streams) &&
           isStandardStream(call->getArgOperand(0));
  }
  return is_contained({"_ZSt4cout", "_ZSt4cerr", "_ZSt4clog"}, value->getName()) &&
         isa<GlobalVariable>(value);
}

/// The struct whose member the load reads, by its mangled name, and the member's offset.
std::pair<StringRef, std::uint64_t> memberOf(const LoadInst &load) {
  const MDNode *tag = load.getMetadata(LLVMContext::MD_tbaa);
  if (!tag || !load.getType()->isPointerTy())
    return {};
  return {cast<MDString>(cast<MDNode>(tag->getOperand(0))->getOperand(0))->getString(),
          mdconst::extract<ConstantInt>(tag->getOperand(2))->getZExtValue()};
}

bool isVectorData(StringRef record) {
  return record.starts_with("_ZTSNSt12_Vector_baseI") && record.ends_with("17_Vector_impl_dataE");
}

} // namespace

Behaviour behaviourOf(const CallBase &call, const Function *callee) {
  if (!callee)
    return {};
  if (callee->isIntrinsic())
    return ofIntrinsic(call);
  if (callee->getName() == opaqueMarker || callee->getName() == terminateMarker)
    return {};
  if (isMarkerName(callee->getName()))
    return {callee->getName() == exposeMarker ? "k" : "-", '-', {}};
  if (is_contained({"memcpy", "memmove", "memset", "__memcpy_chk", "__memmove_chk"},
                   callee->getName()))
    return {"ur", '0', {}};
  // The user may have given such a name to a function in another file.
  const Behaviour *known = findByName(callee->getName());
  if (known && !callee->hasFnAttribute(usersAttribute)) {
    const bool takesCallback = is_contained({"qsort", "atexit", "__cxa_atexit"}, callee->getName());
    if ((takesCallback && !callbackOf(call)) ||
        ((callee->getName().contains("printf") || callee->getName().contains("scanf")) &&
         hasOddFormat(call)))
      return {};
    // Output that is held back cannot say whether it will fail.
    if (is_contained(known->effects, Prints) && !call.use_empty())
      return {known->arguments, '-', {Unknown}};
    if (is_contained(known->effects, Streams) && !isStandardStream(call.getArgOperand(0)))
      return {callee->getName().starts_with("_ZStlsIcSt") ? "xs" : "xr", '0', {Unknown}};
    return *known;
  }
  // The attributes `const` and `pure`.
  if (call.doesNotAccessMemory() && callee->getName() != "__errno_location" &&
      !callee->getName().starts_with("pthread_") && !call.getType()->isPointerTy())
    return {"-", '-', {}};
  if (call.onlyReadsMemory() && !call.doesNotAccessMemory())
    return {"k", 'x', {ReadsAnything}};
  return {};
}

std::optional<Callback> callbackOf(const CallBase &call) {
  const StringRef name = call.getCalledOperand()->getName();
  const auto made = [&](unsigned function, std::initializer_list<unsigned> arguments,
                        bool isAtExit) -> std::optional<Callback> {
    const auto *known =
        function < call.arg_size() ? dyn_cast<Function>(call.getArgOperand(function)) : nullptr;
    if (!known || (known->isDeclaration() && !isAtExit))
      return std::nullopt;
    Callback callback{known, {}, isAtExit};
    for (const unsigned argument : arguments)
      callback.arguments.push_back(call.getArgOperand(argument));
    return callback;
  };
  if (!isa<Function>(call.getCalledOperand()))
    return std::nullopt;
  return name == "qsort"          ? made(3, {0, 0}, false)
         : name == "__cxa_throw"  ? made(2, {0}, false)
         : name == "atexit"       ? made(0, {}, true)
         : name == "__cxa_atexit" ? made(0, {1}, true)
                                  : std::nullopt;
}

bool isAllocation(const Value *value) {
  const auto *call = dyn_cast<CallBase>(value);
  const Function *callee = call ? call->getCalledFunction() : nullptr;
  return callee && callee->isDeclaration() && call->getType()->isPointerTy() &&
         behaviourOf(*call, callee).result == 'n';
}

bool isAllocatorName(StringRef name) {
  return is_contained({"malloc", "calloc", "realloc", "free", "_Znwm", "_Znam", "_ZdlPv", "_ZdaPv",
                       "_ZdlPvm", "_ZdaPvm"},
                      name);
}

bool isKnown(const Function &function) {
  return !function.hasFnAttribute(usersAttribute) && findByName(function.getName());
}

std::optional<Owner> ownerOf(const LoadInst &load) {
  const auto [record, offset] = memberOf(load);
  if (isVectorData(record))
    return Owner{std::int64_t(offset), vectorBytes};
  if (record.starts_with("_ZTSNSt7__cxx1112basic_stringI") && offset == 0)
    return Owner{0, stringBytes};
  return std::nullopt;
}

bool loadsVectorStart(const LoadInst &load) {
  const auto [record, offset] = memberOf(load);
  static const Regex withUsualAllocator("SaI[A-Za-z0-9_]+EE17_Vector_impl_dataE$");
  return isVectorData(record) && offset == 0 && withUsualAllocator.match(record);
}

} // namespace parcc::effects
