// Puts the dependences that keep a loop serial into words.
#include "Relaxations.h"
#include "llvm/ADT/STLExtras.h"
#include <bit>

namespace parcc {
using namespace ir;
namespace {

Refusal unknownElement(const Model &model, const Dependence &dependence, const std::string &loop) {
  const Access &source = accessAt(model, dependence.source);
  const Access &vague = source.isAffine ? accessAt(model, dependence.sink) : source;
  const Array &array = model.arrays[dependence.array];
  Refusal refusal{Reason::Aliasing, vague.where.place,
                  "parcc cannot tell which element '" + vague.where.message +
                      "' is, so two iterations of " + loop + " may use the same element of '" +
                      array.name + "'"};
  if (vague.update && !array.span && !array.rows)
    refusal.notes.push_back({vague.where.place, "each thread could update a copy of '" +
                                                    array.name + "', if its size were known"});
  return refusal;
}

} // namespace

bool setsBits(const Model &model, const AccessId &id) {
  const Access &access = accessAt(model, id);
  const Block &body = model.statements[id.statement].body;
  const auto picksWord = [&](const Expr &part) {
    const auto bits = static_cast<std::uint64_t>(8 * sizeOf(access.type));
    return part.is(Op::Shr) ? part[1].asInteger() == std::countr_zero(bits)
                            : (part.is(Op::Div) || part.is(Op::FloorDiv)) &&
                                  part[1].asInteger() == static_cast<std::int64_t>(bits);
  };
  bool found = false;
  forEachStmt(body, [&](const Stmt &stmt) {
    const auto *store = stmt.as<Store>();
    if (!access.isWrite || !store || store->access != access.info)
      return;
    const auto masks = [&](const Expr &part) {
      return (part.is(Op::BitOr) || part.is(Op::BitAnd) || part.is(Op::BitXor)) &&
             contains(part, targetValueOf(stmt));
    };
    if (!anyOf(store->value, masks))
      return;
    const Stmt address = Assign{makeVar("", Type::Ptr), store->address};
    Block computing;
    for (const Statement &earlier : llvm::ArrayRef(model.statements).take_front(id.statement + 1))
      append(computing, earlier.body);
    computing = sliceFor(computing, readVars({address}));
    computing.push_back(address);
    forEachExpr(computing, [&](const Expr &part) { found |= picksWord(part); });
  });
  return found;
}

bool isAffine(const Model &model, const Dependence &dependence) {
  return accessAt(model, dependence.source).isAffine && accessAt(model, dependence.sink).isAffine;
}

Refusal obstacleAmong(const Model &model, const AffineLoop &loop, const Carried &carried,
                      bool explains) {
  const Dependence &dependence =
      **std::ranges::min_element(carried, {}, [&](const Dependence *each) {
        return std::pair(!isAffine(model, *each), each->kind);
      });
  const Note &source = accessAt(model, dependence.source).where,
             &sink = accessAt(model, dependence.sink).where;
  const std::string first = "'" + source.message + "' at line " + std::to_string(source.place.line);
  const std::string name = loop.source.hasOwnCounter ? loop.name : "the loop";
  const std::string bits = first +
                           " sets a bit, and so rewrites a whole word that other iterations of " +
                           name + " may be using";
  const bool isOfBits = setsBits(model, dependence.source);
  if (!isAffine(model, dependence))
    return isOfBits ? Refusal{Reason::Aliasing, source.place, bits, {}, Cause::SharedWord}
                    : unknownElement(model, dependence, name);
  const Distance distance = distancesAsWritten(model, dependence)[loop.depth];
  const std::string later =
      (distance == Distance{Distance::Sign::Constant, 1} ? "the next" : "a later") +
      (" iteration of " + name);
  const std::string as = source.message == sink.message ? "" : ", as '" + sink.message + "'";
  const std::string message =
      dependence.kind == DependenceKind::True   ? first + " is read by " + later + as
      : dependence.kind == DependenceKind::Anti ? first + " is overwritten by " + later + as
                                                : first + " is written again by " + later + as;
  Refusal refusal{
      Reason::Dependence,
      source.place,
      isOfBits ? bits : message,
      {{sink.place, dependence.kind == DependenceKind::True ? "read here" : "written here"}},
      isOfBits ? Cause::SharedWord : Cause::Other};
  if (const std::optional<Note> witness =
          explains ? witnessOf(model, dependence, isOfBits) : std::nullopt)
    refusal.notes.push_back(*witness);
  return refusal;
}

} // namespace parcc
