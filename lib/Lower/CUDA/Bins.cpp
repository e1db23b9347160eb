// Privatizes a histogram for each block, in shared memory:
//
//   for (i …)                atomicAdd(&own[key[i]], 1);
//     bins[key[i]]++;   to   __syncthreads();
//                            atomicAdd(&bins[b], own[b]);
#include "Bins.h"

namespace parcc::lowering {
namespace {

Stmt addAtomically(const Expr &address, const Expr &value) {
  return Invoke{"parcc_atomic_add", {address, value}};
}

} // namespace

bool Bins::suit(const Model &model, const Relaxation &relaxation, FloatMode mode) {
  const Array &array = model.arrays[relaxation.array];
  const Type type = array.rows ? elementTypeOf(model, relaxation.array)
                               : array.pointer->pointee.value_or(Type::U8);
  return relaxation.fold == Fold::Sum && sizeOf(type) >= 4 &&
         (isInteger(type) || mode == FloatMode::Fast);
}

Bins::Bins(Lowering &lowering, const Copied &array, std::int64_t threads, std::int64_t &freeBytes)
    : model(lowering.model), array(array), threads(threads),
      capacity(freeBytes / sizeOf(array.element())),
      count(array.endElement() - array.firstElement()),
      shared(makeVar(array.array.name + "_bins", Type::Ptr, array.element())) {
  if (const std::optional<std::int64_t> known = count.asInteger())
    capacity = *known <= capacity ? *known : 0;
  fits = capacity > 0 ? atMost(count, i64(capacity)) : boolean(false);
  freeBytes -= capacity * sizeOf(array.element());
  if (capacity > 0)
    lowering.note(applied::SharedBins{array.array.name,
                                      count.asInteger() ? std::nullopt : std::optional(capacity)});
}

Block Bins::redirect(const Block &body) const {
  return rewriteStmts(body, [&](const Stmt &stmt) -> Block {
    const auto *store = stmt.as<Store>();
    if (!store || arrayOf(model, store->address) != array.relaxation.array)
      return {stmt};
    const Expr target = targetValueOf(stmt), &address = store->address;
    Block block;
    const Expr amount = let(block, "amount", rewrite(store->value, [&](const Expr &part) {
                              return part == target ? identityOf(Fold::Sum, target.type()) : part;
                            }));
    const std::int64_t size = sizeOf(array.element());
    const bool isIndexed = address.is(Op::Offset) && address[0].var() == array.array.pointer &&
                           address.scale() == size;
    const Expr index = let(
        block, "bin",
        isIndexed ? address[1] : binary(Op::Distance, address, array.array.pointer) / i64(size));
    const Block toShared{addAtomically(addressOf(shared, index - array.firstElement()), amount)},
        toGlobal{addAtomically(addressOf(array.array.pointer, index), amount)};
    append(block, !fits.asInteger()       ? Block{If{fits, toShared, toGlobal}}
                  : fits.asInteger() == 1 ? toShared
                                          : toGlobal);
    return block;
  });
}

Stmt Bins::forEachBin(llvm::function_ref<Block(const Var &)> code) const {
  return repeat("bin", builtIn("threadIdx"), select(fits, count, i64(0)), code, threads);
}

Block Bins::open() const {
  if (capacity == 0)
    return {};
  return {Allocate{shared, i64(capacity * sizeOf(array.element())), {}, true},
          forEachBin([&](const Var &bin) -> Block {
            return {setElement(shared, bin, identityOf(Fold::Sum, array.element()))};
          }),
          syncThreads()};
}

Block Bins::close() const {
  if (capacity == 0)
    return {};
  // The array may be shorter than its estimate, so a bin that nothing was added to is left alone.
  return {syncThreads(), forEachBin([&](const Var &bin) {
            Block block;
            const Var sum = define(block, "sum", elementOf(shared, bin));
            append(block,
                   when(differs(sum, identityOf(Fold::Sum, array.element())),
                        {addAtomically(addressOf(array.array.pointer, array.firstElement() + bin),
                                       sum)}));
            return block;
          })};
}

} // namespace parcc::lowering
