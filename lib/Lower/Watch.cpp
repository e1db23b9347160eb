#include "Watch.h"
#include "Checks.h"
#include "parcc/Transform/Pieces.h"
#include "parcc/Transform/Stores.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {
namespace {

Block whenVerifying(const Block &block) {
  return when(symbol(Type::Bool, "parcc_verifying"), block);
}

Expr spell(Type type) {
  const char kind = isFloat(type) ? 'f' : isSigned(type) ? 'i' : 'u';
  return stringLiteral(kind + std::to_string(sizeOf(type)));
}

/// Where records are written, a floating-point field decides, as only such a one may differ.
Type writtenType(const Model &model, ArrayId array) {
  std::optional<Type> type;
  for (const Access *access : accessesOf(model, array))
    if (access->isWrite && (!type || isFloat(access->type)))
      type = access->type;
  return type.value_or(Type::U8);
}

} // namespace

Block watchWrites(const Model &model) {
  Block block;
  for (const auto &[id, array] : llvm::enumerate(model.arrays)) {
    if (!array.isWritten || (array.kind != Array::Kind::Memory && array.kind != Array::Kind::Rows))
      continue;
    const Expr name = stringLiteral(array.name), type = spell(writtenType(model, id));
    const auto watch = [&](const Piece &piece) -> Block {
      return {Invoke{"parcc_watch", {name, type, piece.base, piece.low, piece.high}}};
    };
    const Piece anywhere{constant(Type::Ptr, 0), i64(0), symbol(Type::I64, "PARCC_UNBOUNDED")};
    append(block, hasKnownPieces(model, id) ? forEachPiece(model, id, watch) : watch(anywhere));
  }
  return whenVerifying(block);
}

Block rewind(Lowering &lowering, const std::vector<ScalarResult> &scalars, const Var &ran) {
  Program &program = lowering.nest.program;
  const std::vector<Input> &inputs = lowering.model.region.inputs;
  Block block{Invoke{"parcc_mark", {symbol(Type::Ptr, '&' + program.nestVariable)}}};
  for (const auto &[promoted, home, isPrivate] : scalars) {
    block.push_back(Invoke{"parcc_expect",
                           {stringLiteral(promoted.var->name), spell(promoted.var->type),
                            isPrivate ? constant(Type::Ptr, 0) : promoted.address, home}});
    if (!isPrivate)
      continue;
    const auto [base, offset] = peelConstants(promoted.address);
    const auto input = std::ranges::find(inputs, base.var(), &Input::var);
    program.results.push_back(
        {static_cast<unsigned>(input - inputs.begin()), offset, sizeOf(promoted.var->type)});
  }
  // Otherwise the compiler may fuse multiplications and additions differently in the two versions.
  const bool isExact = lowering.settings.floatMode == FloatMode::Strict;
  block.push_back(Invoke{"parcc_rewind",
                         {stringLiteral(program.id), stringLiteral(program.nestVariable), ran,
                          constant(Type::I32, isExact)},
                         ran});
  return whenVerifying(block);
}

} // namespace parcc::lowering
