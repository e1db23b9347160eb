// Immutable expressions without side effects. The builders fold constants and plain identities.
#pragma once
#include "parcc/IR/Type.h"
#include "parcc/Support/Place.h"
#include "llvm/ADT/ArrayRef.h"
#include <memory>
#include <optional>
#include <vector>

namespace parcc::ir {

struct Variable {
  std::string name; ///< a hint: printers make it valid and unique
  Type type;
  /// Generated code only: a pointer is declared as pointing to this type, and so indexed plainly.
  std::optional<Type> pointee = {};
};
/// A scalar that has no address. Its identity is the pointer, by which nothing may be ordered.
using Var = std::shared_ptr<const Variable>;
Var makeVar(std::string name, Type type, std::optional<Type> pointee = {});

/// Where a container keeps its size, relative to its data pointer.
struct SizeField {
  std::int64_t distance;
  std::int64_t elementBytes; ///< what the field counts; 0 if it points past the last element
  std::int64_t spareBytes = 0;
};

/// How the user wrote a load or a store.
struct AccessInfo {
  Place place;
  std::string spelling;   ///< as in `a[i][j]`, at the outermost call that is the user's own
  bool unaligned = false; ///< a member of a packed record
  bool anyType = false;   ///< may alias every type: characters, unions, `memcpy`
  // The rest serves normalization.
  std::string name = {};                   ///< for a variable that takes the place of the memory
  std::int64_t referentBytes = 0;          ///< it holds a reference, to this many readable bytes
  std::optional<SizeField> sizeField = {}; ///< it holds a container's data pointer
  bool isEndPointer = false; ///< it holds the end of the data whose pointer is just before it
  std::int64_t recordOffset = 0, recordBytes = 0; ///< it is a scalar member of such a record
  /// It is an element of a constant table, whose values lie in this range.
  std::optional<std::pair<std::int64_t, std::int64_t>> values = {};
};
using AccessRef = std::shared_ptr<const AccessInfo>; ///< null in generated code

/// Unless noted, operands have the type of the result, and the meaning is C's. Overflow is
/// undefined in `I32` and `I64`, and wraps in all other integer types.
enum class Op : std::uint8_t {
  Constant,
  Read,    ///< of a variable
  Load,    ///< (address)
  Cast,    ///< converts any type to any other
  Bitcast, ///< between types of one size
  Neg,
  Not, ///< of a `Bool`
  BitNot,
  Add,
  Sub,
  Mul,
  Div,
  Rem,
  FloorDiv, ///< `I64`, by a positive divisor
  Shl,      ///< the count has any integer type
  Shr,
  BitAnd,
  BitOr,
  BitXor,
  Min, ///< integers only
  Max,
  Less, ///< comparisons take two operands of one type, and give a `Bool`
  LessEqual,
  Equal,
  NotEqual,
  And, ///< of `Bool`s. Like `Or` and `Select`, it evaluates only what C would
  Or,
  Select,   ///< (condition, if true, if false)
  Offset,   ///< (pointer, `I64` index): the pointer plus `index * scale()` bytes
  Distance, ///< (pointer, pointer): the first minus the second, as `I64` bytes
  Call,     ///< a pure function of the C library by its name (`sqrtf`), or a `__builtin_`/`parcc_`
  Symbol,   ///< generated code only: text that is printed as it is (`threadIdx.x`)
};

class Expr {
public:
  struct Node {
    Op op;
    Type type;
    std::vector<Expr> operands = {};
    std::int64_t integer = 0;
    long double real = 0;
    Var var = {};
    std::string name = {};
    AccessRef access = {};
    std::size_t hash = 0;
  };

  Expr() = default;
  /// Takes the node as it is; prefer the builders below.
  explicit Expr(Node node);
  Expr(const Var &var); ///< reads it

  explicit operator bool() const { return node != nullptr; }
  /// Structural; `AccessInfo` does not count.
  bool operator==(const Expr &other) const;
  std::size_t hash() const { return node->hash; }

  Op op() const { return node->op; }
  bool is(Op op) const { return node->op == op; }
  Type type() const { return node->type; }
  llvm::ArrayRef<Expr> operands() const { return node->operands; }
  const Expr &operator[](std::size_t index) const { return node->operands[index]; }
  /// The value of a constant that is not floating-point, as `wrapTo` gives it.
  std::optional<std::int64_t> asInteger() const;
  long double real() const { return node->real; }
  std::int64_t scale() const { return node->integer; }
  const Var &var() const { return node->var; }
  const std::string &name() const { return node->name; }
  const AccessRef &access() const { return node->access; }

  /// The same operation on other operands, folded again.
  Expr with(std::vector<Expr> operands) const;

private:
  std::shared_ptr<const Node> node;
};

/// `value` as any type.
Expr constant(Type type, std::int64_t value);
Expr realConstant(Type type, long double value);
inline Expr i64(std::int64_t value) { return constant(Type::I64, value); }
inline Expr boolean(bool value) { return constant(Type::Bool, value); }
Expr load(Type type, Expr address, AccessRef access = {});
Expr cast(Type type, Expr value);
Expr bitcast(Type type, Expr value);
Expr unary(Op op, Expr operand);
/// From `Add` to `Or`, and `Distance`.
Expr binary(Op op, Expr left, Expr right);
Expr select(Expr condition, Expr ifTrue, Expr ifFalse);
Expr offset(Expr pointer, Expr index, std::int64_t scale);
Expr call(Type type, std::string name, std::vector<Expr> arguments);
Expr symbol(Type type, std::string text);

inline Expr operator+(Expr a, Expr b) { return binary(Op::Add, std::move(a), std::move(b)); }
inline Expr operator-(Expr a, Expr b) { return binary(Op::Sub, std::move(a), std::move(b)); }
inline Expr operator*(Expr a, Expr b) { return binary(Op::Mul, std::move(a), std::move(b)); }
inline Expr operator/(Expr a, Expr b) { return binary(Op::Div, std::move(a), std::move(b)); }
inline Expr operator%(Expr a, Expr b) { return binary(Op::Rem, std::move(a), std::move(b)); }
inline Expr min(Expr a, Expr b) { return binary(Op::Min, std::move(a), std::move(b)); }
inline Expr max(Expr a, Expr b) { return binary(Op::Max, std::move(a), std::move(b)); }
/// Without these, `std::min` and `std::max` would be found, and compare the pointers.
inline Expr min(const Var &a, const Var &b) { return min(Expr(a), Expr(b)); }
inline Expr max(const Var &a, const Var &b) { return max(Expr(a), Expr(b)); }
inline Expr less(Expr a, Expr b) { return binary(Op::Less, std::move(a), std::move(b)); }
inline Expr atMost(Expr a, Expr b) { return binary(Op::LessEqual, std::move(a), std::move(b)); }
inline Expr equal(Expr a, Expr b) { return binary(Op::Equal, std::move(a), std::move(b)); }
inline Expr unequal(Expr a, Expr b) { return binary(Op::NotEqual, std::move(a), std::move(b)); }
inline Expr both(Expr a, Expr b) { return binary(Op::And, std::move(a), std::move(b)); }
inline Expr either(Expr a, Expr b) { return binary(Op::Or, std::move(a), std::move(b)); }
inline Expr negation(Expr a) { return unary(Op::Not, std::move(a)); }

constexpr bool isComparison(Op op) { return op >= Op::Less && op <= Op::NotEqual; }

} // namespace parcc::ir

template <> struct std::hash<parcc::ir::Expr> {
  std::size_t operator()(const parcc::ir::Expr &expr) const { return expr.hash(); }
};
