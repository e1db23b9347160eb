#include "Vectors.h"

namespace parcc::lowering {
namespace {

Expr addressAt(const Lowering &lowering, const Vectorization &vectors,
               const Vectorization::Stream &stream, const Expr &point) {
  return substitute(stream.element[0], {{lowering.model.loops[vectors.loop].dimension, point}});
}

} // namespace

Stmt copyVector(const Expr &to, const Expr &from) {
  return Invoke{"parcc_copy_vector", {to, from}};
}

Expr areAligned(const Lowering &lowering, const Vectorization &vectors, const Expr &point) {
  Expr bits = i64(0);
  for (const Vectorization::Stream &stream : vectors.streams)
    bits = binary(Op::BitOr, bits, cast(Type::I64, addressAt(lowering, vectors, stream, point)));
  return equal(binary(Op::BitAnd, bits, i64(Vectorization::bytes - 1)), i64(0));
}

Block inVectors(Lowering &lowering, const Vectorization &vectors, const Expr &first,
                llvm::function_ref<Block(const Expr &point)> code) {
  Block block, stores;
  const Expr start = let(block, "first", first);
  std::unordered_map<Var, Var> held;
  applied::VectorAccesses done;
  for (const Vectorization::Stream &stream : vectors.streams) {
    const Var &value = stream.value;
    held[value] = allocate(block, value->name + "_vector", value->type, vectors.width);
    const Expr address = addressAt(lowering, vectors, stream, start);
    if (stream.isLoaded)
      block.push_back(copyVector(held[value], address));
    if (stream.isStored)
      stores.push_back(copyVector(address, held[value]));
    done.arrays.push_back(value->name);
  }
  lowering.note(done);
  block.push_back(unrolled("element", i64(vectors.width), [&](const Var &element) {
    return inElements(code(start + element), held, element);
  }));
  append(block, stores);
  return block;
}

} // namespace parcc::lowering
