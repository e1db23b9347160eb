#include "OtherFiles.h"
#include "../Premises.h"
#include "../Unknowns.h"
#include "Evaluator.h"
#include "clang/AST/Mangle.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace parcc::frontend {
namespace {

/// In C, nothing else makes a declaration agree with the definition.
bool haveSameSignature(const Unit &caller, const FunctionDecl *declared,
                       const ForeignFunction &function) {
  const auto areAlike = [&](QualType ours, QualType theirs) {
    return caller.scalarTypeOf(ours) == function.unit.scalarTypeOf(theirs) &&
           caller.bytesOf(ours) == function.unit.bytesOf(theirs) &&
           ours->isReferenceType() == theirs->isReferenceType();
  };
  return areAlike(declared->getReturnType(), function.definition->getReturnType()) &&
         std::ranges::equal(declared->parameters(), function.definition->parameters(), areAlike,
                            &ParmVarDecl::getType, &ParmVarDecl::getType);
}

/// The loops of another file have no verdicts in this one's report.
ir::Block withoutLoopIds(const ir::Block &code) {
  return ir::rewriteStmts(code, [](const ir::Stmt &stmt) -> ir::Block {
    if (!stmt.is<ir::Loop>())
      return {stmt};
    ir::Loop loop = *stmt.as<ir::Loop>();
    loop.source.id.reset();
    return {loop};
  });
}

/// Whether what stands there is a flag's, or in a header that the caller reads too.
bool isShared(const Unit &caller, const Unit &unit, SourceLocation location) {
  const SourceManager &sources = unit.sources();
  const OptionalFileEntryRef file =
      sources.getFileEntryRefForID(sources.getFileID(sources.getExpansionLoc(location)));
  if (!file)
    return true;
  return std::any_of(
      caller.sources().fileinfo_begin(), caller.sources().fileinfo_end(),
      [&](const auto &read) { return read.first.getUniqueID() == file->getUniqueID(); });
}

/// A name in the premises that means something only in the function's own file, or "".
StringRef findPrivateName(const Unit &caller, const Unit &unit, const Reliance &reliance,
                          const ir::Premises &premises) {
  SmallVector<StringRef> words;
  for (const std::string &premise : llvm::concat<const std::string>(premises.atEnd, premises.facts))
    llvm::SplitString(premise, words, " ()[]<>*&+-/%|^,.:=!?~");
  const auto found = llvm::find_if(words, [&](StringRef word) {
    const auto macroIn = [&](const Unit &each) {
      return each.preprocessor.getMacroInfo(each.preprocessor.getIdentifierInfo(word));
    };
    const MacroInfo *macro = macroIn(unit);
    return (macro && (!macroIn(caller) || (unit.isUsers(macro->getDefinitionLoc()) &&
                                           !isShared(caller, unit, macro->getDefinitionLoc())))) ||
           (!macro && macroIn(caller)) ||
           llvm::any_of(reliance.declarations, [&](const NamedDecl *decl) {
             return identifierOf(decl) == word && !decl->getParentFunctionOrMethod() &&
                    !isShared(caller, unit, decl->getLocation());
           });
  });
  return found == words.end() ? "" : *found;
}

ir::Premises premisesOf(const Unit &caller, Evaluator &parts) {
  const Unit &unit = parts.unit;
  const StatementRange &range = parts.statementRange;
  const Reliance reliance(unit, range, parts.evaluation);
  ir::Premises premises;
  for (const std::optional<Refusal> &refusal :
       {findUnknown(unit, range, reliance), reliance.dispute,
        addPreprocessorPremises(unit, range, reliance, false, premises),
        addTypePremises(unit, parts.evaluation, reliance, premises)})
    if (refusal)
      throw Refused{*refusal};
  std::string name = findPrivateName(caller, unit, reliance, premises).str();
  if (const std::vector<ir::Input> &inputs = parts.evaluation.region.inputs; !inputs.empty())
    name = inputs.front().var->name;
  if (!name.empty())
    parts.stack.refuse(
        Reason::Call, nullptr,
        "it calls '" + range.start.function->getQualifiedNameAsString() + "', which needs " +
            (name.starts_with('#') ? "a constant" : "'" + name + "'") + " of its own file");
  return premises;
}

} // namespace

std::optional<ForeignFunction> findInOtherFiles(const Unit &caller, const FunctionDecl *callee) {
  if (callee->hasBody() || callee->isWeak() || !caller.isUsers(callee->getLocation()))
    return std::nullopt;
  for (Unit *unit : caller.linked)
    for (const FunctionDecl *definition : unit->functions)
      if (definition->getNameAsString() == callee->getNameAsString() &&
          unit->context.GetGVALinkageForFunction(definition) == GVA_StrongExternal &&
          ASTNameGenerator(unit->context).getName(definition) ==
              ASTNameGenerator(caller.context).getName(callee) &&
          haveSameSignature(caller, callee, {*unit, definition}))
        return ForeignFunction{*unit, definition};
  return std::nullopt;
}

ForeignCall evaluateInOtherFile(const Unit &caller, Ordering &ordering,
                                const ForeignFunction &function, const ir::Expr &object,
                                std::vector<Location> arguments, const Location *target) {
  Unit &unit = function.unit;
  const FunctionDecl *definition = function.definition;
  // Its own calls stay in its file, so no recursion can cross files.
  const llvm::SaveAndRestore alone(unit.linked, {});
  const llvm::SaveAndRestore errnos(unit.watchesErrno, unit.watchesErrno || caller.watchesErrno);
  const llvm::SaveAndRestore flags(unit.watchesFloatFlags,
                                   unit.watchesFloatFlags || caller.watchesFloatFlags);
  const llvm::SaveAndRestore allocator(unit.replacesAllocator,
                                       unit.replacesAllocator || caller.replacesAllocator);
  // A type belongs to the tree of one file.
  for (const auto &[argument, parameter] : llvm::zip(arguments, definition->parameters()))
    argument.type = parameter->getType().getNonReferenceType();
  std::optional<Location> result = target ? std::optional(*target) : std::nullopt;
  if (result)
    result->type = definition->getReturnType();

  const Position start{definition, {}, definition->getBody(), std::nullopt};
  const StatementRange range{start, {definition->getBody()}};
  Evaluator parts{unit, range};
  ForeignCall call;
  const ir::Block body = parts.emitter.collectWithStorageIn(call.storage, [&] {
    call.result = parts.inliner.inlineCall(definition, nullptr, object, arguments,
                                           result ? &*result : nullptr);
  });
  call.code = parts.lvalues.codeOfTables();
  ir::append(call.code, withoutLoopIds(body));
  parts.ordering.refuseWhatIsUnspecified(call.code);
  ordering.adopt(parts.ordering);
  parts.inputs.finish(call.code, parts.evaluation);
  call.premises = premisesOf(caller, parts);
  return call;
}

} // namespace parcc::frontend
