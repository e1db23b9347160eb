#pragma once
#include <cstdint>
#include <optional>
#include <string_view>

namespace parcc::ir {

/// The scalar types of an LP64 machine. Pointers have no pointee: a load or store names the type.
enum class Type : std::uint8_t {
  Bool,
  I8,
  U8,
  I16,
  U16,
  I32,
  U32,
  I64,
  U64,
  F32,
  F64,
  LongDouble,
  Ptr,
  // Generated code only: as many lanes as the machine has. Their size is nominal.
  VectorI32,
  VectorU32,
  VectorI64,
  VectorU64,
  VectorF32,
  VectorF64
};

constexpr bool isInteger(Type type) { return type >= Type::I8 && type <= Type::U64; }
constexpr bool isFloat(Type type) { return type >= Type::F32 && type <= Type::LongDouble; }
constexpr bool isSigned(Type type) {
  return type == Type::I8 || type == Type::I16 || type == Type::I32 || type == Type::I64;
}
/// Whether overflow is undefined, as opposed to wrapping.
constexpr bool cannotOverflow(Type type) { return type == Type::I32 || type == Type::I64; }

std::int64_t sizeOf(Type type);
std::string_view nameOf(Type type);
/// Only types of 32 and 64 bits have one.
std::optional<Type> vectorOf(Type lane);
Type integerType(std::int64_t bytes, bool isSigned);
/// `value` modulo the width of an integer or `Bool` type, sign- or zero-extended.
std::int64_t wrapTo(Type type, std::uint64_t value);
/// The range of an integer or `Bool` type; that of `U64` is cut off at `INT64_MAX`.
std::int64_t leastOf(Type type);
std::int64_t greatestOf(Type type);

} // namespace parcc::ir
