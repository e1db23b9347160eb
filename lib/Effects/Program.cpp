#include "parcc/Effects/Program.h"
#include "Judge.h"
#include "Words.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace parcc::effects {
namespace {

/// On a static function or variable, which the linker may rename: its file, and its symbol there.
constexpr const char *originKind = "parcc.origin";

/// What is known of a file from before it is linked.
struct File {
  std::map<std::string, std::string> loops; ///< the marks of its functions, by their symbols
  std::set<std::string> functions;
  bool printsOrEnds = false;
};

bool printsOrEnds(const Function &function) {
  return function.isDeclaration() && any_of(function.users(), [&](const User *user) {
           const auto *call = dyn_cast<CallBase>(user);
           return !call ? isKnown(function)
                        : any_of(behaviourOf(*call, &function).effects, [](Effect effect) {
                            return is_contained({Effect::Prints, Effect::Exits, Effect::Aborts},
                                                effect);
                          });
         });
}

File prepare(Module &module, std::size_t index) {
  File file;
  LLVMContext &context = module.getContext();
  for (GlobalAlias &alias : module.aliases())
    if (!alias.isInterposable())
      alias.replaceAllUsesWith(alias.getAliasee());
  for (GlobalObject &global : module.global_objects())
    if (global.hasLocalLinkage() && global.hasName())
      global.setMetadata(originKind,
                         MDNode::get(context, {MDString::get(context, std::to_string(index)),
                                               MDString::get(context, global.getName())}));
  for (Function &function : module) {
    if (isKnown(function) && function.isDiscardableIfUnused() && !function.hasLocalLinkage()) {
      function.deleteBody();
      function.setComdat(nullptr);
    }
    if (!function.isDeclaration())
      file.functions.insert(function.getName().str());
    if (function.hasFnAttribute(loopsAttribute))
      file.loops[function.getName().str()] =
          function.getFnAttribute(loopsAttribute).getValueAsString();
  }
  file.printsOrEnds = any_of(module, printsOrEnds);
  return file;
}

/// Its file, if it is static, and its symbol there.
std::pair<std::optional<std::size_t>, std::string> originOf(const GlobalValue &global) {
  const auto *object = dyn_cast<GlobalObject>(&global);
  const MDNode *origin = object ? object->getMetadata(originKind) : nullptr;
  if (!origin)
    return {std::nullopt, global.getName().str()};
  return {std::stoul(cast<MDString>(origin->getOperand(0))->getString().str()),
          cast<MDString>(origin->getOperand(1))->getString().str()};
}

void addNamers(const Value &value, SmallPtrSetImpl<const Function *> &namers) {
  for (const User *user : value.users())
    if (const auto *instruction = dyn_cast<Instruction>(user))
      namers.insert(instruction->getFunction());
    else if (isa<GlobalValue>(user))
      namers.insert(nullptr);
    else
      addNamers(*user, namers);
}

} // namespace

struct Program::State {
  LLVMContext context;
  std::unique_ptr<Module> module;
  Outside outside;
  FloatMode floatMode = {};
  std::vector<File> files;
  Simplifier simplifier;
  Estimator estimator{simplifier};
  struct Holder {
    std::string marks;
    std::map<unsigned, Refusable<Body>> bodies;
  };
  std::map<std::pair<std::optional<std::size_t>, std::string>, Holder> holders;
  /// For each function, those that it called before any was inlined.
  DenseMap<const Function *, SetVector<const Function *>> callees;
  /// For each global variable, the functions that named it before any was inlined. Null stands for
  /// the initializer of another.
  DenseMap<const GlobalVariable *, SmallPtrSet<const Function *, 4>> namers;
  std::optional<Calls> calls;
  std::optional<Overruns> overruns;
  std::unique_ptr<PointsTo> facts;
  bool replacesAllocator = false;

  /// The linker or the loader may put another function in the place of such a one.
  void dropReplaceable() const {
    const bool isShared = module->getPICLevel() != PICLevel::NotPIC &&
                          module->getPIELevel() == PIELevel::Default && outside.seesAll;
    for (Function &function : *module) {
      const bool isPreempted = isShared && function.hasExternalLinkage() &&
                               function.hasDefaultVisibility() && !function.isDeclaration();
      if (!(isPreempted || (function.isInterposable() && isVisible(function, outside))))
        continue;
      Function *unknown = Function::Create(function.getFunctionType(), GlobalValue::ExternalLinkage,
                                           function.getName() + ".0", module.get());
      unknown->addFnAttr(usersAttribute);
      function.replaceAllUsesWith(unknown);
    }
  }

  void analyse() {
    replacesAllocator = any_of(*module, [&](const Function &function) {
      return isAllocatorName(function.getName()) && !function.isDeclaration();
    });
    dropReplaceable();
    Calls::noteVirtualCalls(*module);
    Calls::simplifyMemberCalls(*module);
    std::vector<const Function *> functions;
    for (Function *function : to_vector(make_pointer_range(*module))) {
      if (function->isDeclaration())
        continue;
      functions.push_back(function);
      if (auto bodies = cutBodies(*function); !bodies.empty())
        holders[originOf(*function)] = {
            function->getFnAttribute(loopsAttribute).getValueAsString().str(), std::move(bodies)};
    }
    for (const GlobalVariable &variable : module->globals())
      addNamers(variable, namers[&variable]);
    overruns.emplace(*module);
    const Calls written(*module, 0);
    for (const Function &function : *module)
      callees[&function] = written.calleesOf(function);
    for (const auto &component :
         bottomUp(written, functions, [](const Function *) { return false; }))
      for (const Function *function : component)
        simplifier.simplify(const_cast<Function &>(*function));
    facts = PointsTo::compute(*module, outside);
    calls.emplace(facts ? facts->calls() : Calls(*module, 0));
  }

  bool isIn(std::size_t file, const Function &function) const {
    const auto [home, symbol] = originOf(function);
    return files[file].functions.contains(symbol) && home.value_or(file) == file;
  }

  /// With the functions that an iteration may run.
  Refusable<Forall> judge(std::size_t file, const LoopKey &loop,
                          SetVector<const Function *> &reached) {
    auto holder = holders.find({file, loop.function});
    holder = holder == holders.end() ? holders.find({std::nullopt, loop.function}) : holder;
    if (holder == holders.end() || !files[file].loops.contains(loop.function) ||
        !holder->second.bodies.contains(loop.ordinal))
      return Refusal{Reason::Unprofitable, {}, "the program never runs it"};
    if (holder->second.marks != files[file].loops.at(loop.function))
      return Refusal{Reason::Site, {}, "another file defines its function differently"};
    const Body body = PARCC_TRY(holder->second.bodies.at(loop.ordinal));
    const auto symbolOf = [file](const GlobalValue &global) {
      const auto [home, symbol] = originOf(global);
      return home.value_or(file) == file && !global.isThreadLocal() ? symbol : "";
    };
    reached = callees.lookup(body.function);
    for (std::size_t done = 0; done < reached.size(); ++done)
      reached.insert_range(callees.lookup(reached[done]));
    const auto namersOf = [&](const GlobalVariable &variable) {
      Namers worst = Namers::None;
      for (const Function *function : namers.lookup(&variable))
        if (!function || reached.contains(function))
          worst = std::max(worst, function && function->hasFnAttribute(mainFileAttribute) &&
                                          isIn(file, *function)
                                      ? Namers::InOwnFile
                                      : Namers::Elsewhere);
      return worst;
    };
    Forall forall =
        PARCC_TRY(effects::judge(body, {facts.get(), *calls, simplifier, estimator, *overruns,
                                        floatMode, replacesAllocator, symbolOf, namersOf}));
    for (const Function *callee : reached) {
      if (isIn(file, *callee))
        forall.callees.push_back(originOf(*callee).second);
      // The linker may take a copy whose output is not put in order.
      if ((forall.prints || forall.mayEnd) && !body.mark.isVouchedFor &&
          callee->isWeakForLinker() && isVisible(*callee, outside) && callsOrdered(*callee) &&
          !(outside.seesAll && callee->hasFnAttribute(mainFileAttribute)))
        return Refusal{Reason::Call,
                       {},
                       quoted(sourceName(*callee)) +
                           " prints or exits, and the linker may take its copy from another file"};
    }
    return forall;
  }

  static bool callsOrdered(const Function &function) {
    return any_of(instructions(function), [](const Instruction &instruction) {
      const auto *call = dyn_cast<CallBase>(&instruction);
      const Function *callee = call ? call->getCalledFunction() : nullptr;
      return callee && callee->isDeclaration() &&
             any_of(behaviourOf(*call, callee).effects, [](Effect effect) {
               return effect == Effect::Prints || effect == Effect::Exits;
             });
    });
  }
};

Expected<Program> Program::link(ArrayRef<std::string> files, const Outside &outside,
                                FloatMode floatMode) {
  auto state = std::make_shared<State>();
  std::string log;
  state->context.setDiagnosticHandlerCallBack(
      [](const DiagnosticInfo *diagnostic, void *text) {
        raw_string_ostream out(*static_cast<std::string *>(text));
        DiagnosticPrinterRawOStream printer(out);
        if (diagnostic->getSeverity() == DS_Error)
          diagnostic->print(printer);
      },
      &log);
  std::optional<Linker> linker;
  for (const auto &[index, bitcode] : enumerate(files)) {
    std::unique_ptr<Module> module;
    if (Error error = parseBitcodeFile({bitcode, ""}, state->context).moveInto(module))
      return error;
    state->files.push_back(prepare(*module, index));
    if (!linker)
      linker.emplace(*(state->module = std::move(module)));
    else if (linker->linkInModule(std::move(module)))
      return createStringError(log);
  }
  state->context.setDiagnosticHandlerCallBack([](const DiagnosticInfo *, void *) {});
  state->outside = outside;
  state->floatMode = floatMode;
  state->analyse();
  return Program(std::move(state));
}

Refusable<Forall> Program::judge(std::size_t file, const LoopKey &loop) const {
  SetVector<const Function *> reached;
  return state->judge(file, loop, reached);
}

std::vector<Findings> Program::judgeAll() const {
  std::vector<Findings> all(state->files.size());
  SetVector<const Function *> ordered;
  for (const auto &[index, file] : enumerate(state->files))
    for (const auto &[function, marks] : file.loops)
      for (const LoopMark &mark : parseLoopMarks(marks)) {
        SetVector<const Function *> reached;
        const Refusable<Forall> forall = state->judge(index, {function, mark.ordinal}, reached);
        all[index].loops.emplace(LoopKey{function, mark.ordinal}, forall);
        if (forall && (forall->prints || forall->mayEnd))
          ordered.insert_range(reached);
      }
  for (const Function *function : ordered)
    for (const auto &[home, symbol] : {originOf(*function)})
      for (const auto &[index, file] : enumerate(state->files))
        all[index].isOrdered |=
            file.printsOrEnds && home.value_or(index) == index && file.functions.contains(symbol);
  return all;
}

Standing standingOf(const Refusable<Forall> &verdict) {
  return !verdict                            ? Standing::Serial
         : !verdict->slice                   ? Standing::Parallel
         : verdict->slice->inspected.empty() ? Standing::Sliced
                                             : Standing::Inspected;
}

std::string digest(const Findings &findings) {
  std::string text;
  raw_string_ostream out(text);
  out << findings.isOrdered << '\n';
  for (const auto &[loop, forall] : findings.loops) {
    if (!forall)
      continue;
    out << loop.function << ' ' << loop.ordinal << ' ' << forall->needsMain << forall->prints
        << forall->usesStreams << forall->mayEnd << forall->mayThrow << forall->isGuess << ' '
        << forall->cycles << ' ' << join(forall->callees, " ") << '\n';
    for (const auto &[variable, role] : forall->roles)
      out << variable << ':' << int(role) << '\n';
    for (const Check &check : forall->checks)
      out << check.condition << '\n';
    for (const auto &[variable, step] : forall->generators)
      out << variable << ' ' << step.factor << ' ' << step.term << ' ' << step.modulus << ' '
          << step.least << '\n';
    for (const WorkArray &array : forall->workArrays)
      out << int(array.use) << ' ' << array.bytesRead << ' ' << array.start << ' ' << array.low
          << ' ' << array.high << '\n';
    if (forall->inspector)
      out << forall->inspector->body << join(forall->inspector->inputs, " ") << '\n';
    if (forall->slice)
      out << forall->slice->code.body << join(forall->slice->code.inputs, " ") << '\n';
  }
  return text;
}

} // namespace parcc::effects
