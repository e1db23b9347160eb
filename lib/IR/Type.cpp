#include "parcc/IR/Type.h"
#include "parcc/Support/Refusal.h"
#include "llvm/Support/MathExtras.h"
#include <array>

namespace parcc::ir {
namespace {

struct TypeFacts {
  std::string_view name;
  std::int64_t bytes;
};

const TypeFacts &factsOf(Type type) {
  static constexpr std::array<TypeFacts, 19> facts = {{{"bool", 1},
                                                       {"i8", 1},
                                                       {"u8", 1},
                                                       {"i16", 2},
                                                       {"u16", 2},
                                                       {"i32", 4},
                                                       {"u32", 4},
                                                       {"i64", 8},
                                                       {"u64", 8},
                                                       {"f32", 4},
                                                       {"f64", 8},
                                                       {"long double", 16},
                                                       {"ptr", 8},
                                                       {"vi32", 64},
                                                       {"vu32", 64},
                                                       {"vi64", 64},
                                                       {"vu64", 64},
                                                       {"vf32", 64},
                                                       {"vf64", 64}}};
  return facts.at(static_cast<std::size_t>(type));
}

unsigned bitsOf(Type type) { return type == Type::Bool ? 1 : 8 * sizeOf(type); }

} // namespace

std::int64_t sizeOf(Type type) { return factsOf(type).bytes; }
std::string_view nameOf(Type type) { return factsOf(type).name; }

std::optional<Type> vectorOf(Type lane) {
  if (lane < Type::I32 || lane > Type::F64)
    return std::nullopt;
  return static_cast<Type>(static_cast<int>(lane) - static_cast<int>(Type::I32) +
                           static_cast<int>(Type::VectorI32));
}

Type integerType(std::int64_t bytes, bool isSigned) {
  switch (bytes) {
  case 1:
    return isSigned ? Type::I8 : Type::U8;
  case 2:
    return isSigned ? Type::I16 : Type::U16;
  case 4:
    return isSigned ? Type::I32 : Type::U32;
  case 8:
    return isSigned ? Type::I64 : Type::U64;
  default:
    throw InternalError("no integer type has this size");
  }
}

std::int64_t wrapTo(Type type, std::uint64_t value) {
  if (isSigned(type))
    return llvm::SignExtend64(value, bitsOf(type));
  return static_cast<std::int64_t>(value & llvm::maxUIntN(bitsOf(type)));
}

std::int64_t leastOf(Type type) { return isSigned(type) ? llvm::minIntN(bitsOf(type)) : 0; }

std::int64_t greatestOf(Type type) {
  if (isSigned(type) || sizeOf(type) == 8)
    return llvm::maxIntN(bitsOf(type));
  return static_cast<std::int64_t>(llvm::maxUIntN(bitsOf(type)));
}

} // namespace parcc::ir
