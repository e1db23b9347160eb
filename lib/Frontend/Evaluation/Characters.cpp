// <ctype.h> as the GNU C library has it: tables of the current locale, which the site passes.
#include "Evaluator.h"

using namespace clang;

namespace parcc::frontend {
namespace {

/// A table starts at this character, and ends at 255.
constexpr std::int64_t firstCharacter = -128, tableLength = 384;

const NamedDecl *findGlobal(const Unit &unit, StringRef name, SourceLocation before) {
  for (const NamedDecl *decl :
       unit.context.getTranslationUnitDecl()->lookup(&unit.context.Idents.get(name)))
    if (unit.isBefore(decl->getCanonicalDecl()->getLocation(), before))
      return decl;
  return nullptr;
}

} // namespace

std::optional<ir::Expr> Builtins::characterCall(const CallExpr *expr, StringRef name) {
  const bool isTable = name.starts_with("__ctype_") && name.ends_with("_loc");
  const bool converts = name == "toupper" || name == "tolower";
  // The tests of <wctype.h> have masks too, but for other tables.
  const auto *mask = name.starts_with("is") && !name.starts_with("isw")
                         ? dyn_cast_or_null<EnumConstantDecl>(findGlobal(
                               unit, "_IS" + name.substr(2).str(), statementRange.begin()))
                         : nullptr;
  const std::string getter = isTable    ? name.str()
                             : converts ? "__ctype_" + name.str() + "_loc"
                                        : "__ctype_b_loc";
  if (!(isTable || converts || mask) || !findGlobal(unit, getter, statementRange.begin()))
    return std::nullopt;
  const QualType entry =
      getter == "__ctype_b_loc" ? unit.context.UnsignedShortTy : unit.context.IntTy;
  const ir::Expr table = memory.advance(
      inputs.table("characters", "*" + getter + "() - " + std::to_string(-firstCharacter),
                   tableLength * unit.bytesOf(entry)),
      ir::i64(-firstCharacter), entry);
  if (isTable) {
    const Location pointer = memory.allocate(unit.context.getPointerType(entry));
    memory.write(pointer, table);
    return pointer.address;
  }
  const ir::Expr letter = emitter.snapshot(scalars.value(expr->getArg(0)));
  const auto number = [](std::int64_t known) { return ir::constant(ir::Type::I32, known); };
  const auto lookUp = [&] {
    return memory.read(memory.at(memory.advance(table, letter, entry), entry));
  };
  if (converts)
    return flow.choose(ir::both(ir::atMost(number(firstCharacter), letter),
                                ir::less(letter, number(firstCharacter + tableLength))),
                       lookUp, [&] { return letter; });
  const ir::Expr bits = ir::binary(ir::Op::BitAnd, ir::cast(ir::Type::I32, lookUp()),
                                   number(mask->getInitVal().getExtValue()));
  // Compilers replace this one function by a comparison.
  return name == "isdigit" && !unit.context.getLangOpts().isNoBuiltinFunc(name) &&
                 !unit.context.getLangOpts().NoBuiltin
             ? ir::cast(ir::Type::I32, truthOf(bits))
             : bits;
}

} // namespace parcc::frontend
