// Shorthands for writing generated code.
#pragma once
#include "parcc/IR/Saturating.h"
#include "parcc/IR/Walk.h"

namespace parcc::ir {

/// Appends an assignment to a new variable.
Var define(Block &block, const std::string &name, const Expr &value,
           std::optional<Type> pointee = {});
/// The same, unless the value is a constant or a variable already.
Expr let(Block &block, const std::string &name, const Expr &value);

/// Counts an `I64` from `begin` up to `end`.
Stmt repeat(const std::string &name, const Expr &begin, const Expr &end,
            llvm::function_ref<Block(const Var &)> body, std::int64_t step = 1);
Stmt unrolled(const std::string &name, const Expr &count,
              llvm::function_ref<Block(const Var &)> body);
Stmt repeatWhile(const Expr &condition, Block body);
/// No `If` where the condition is a constant.
Block when(const Expr &condition, Block body);

/// `pointer[index]`, for a pointer with a pointee.
Expr addressOf(const Var &pointer, const Expr &index);
Expr elementOf(const Var &pointer, const Expr &index = i64(0));
Stmt setElement(const Var &pointer, const Expr &index, const Expr &value);
/// `target` is a variable or a load.
Stmt assignTo(const Expr &target, const Expr &value);
/// Appends the allocation of a local array.
Var allocate(Block &block, const std::string &name, Type element, std::int64_t count,
             bool blockShared = false);

/// The code with each of the scalars kept at `index` in its array.
Block inElements(const Block &code, const std::unordered_map<Var, Var> &arrays, const Expr &index);

/// Of a dividend that is not negative.
Expr ceilDiv(const Expr &dividend, const Expr &divisor);
Expr floorDiv(const Expr &dividend, std::int64_t divisor);
Expr limited(const Expr &value, const Expr &least, const Expr &greatest);
/// Where a part begins, if `count` is cut into `parts` that are nearly equal.
Expr cutAt(const Expr &count, const Expr &part, const Expr &parts);
/// Whether two values differ in any bit.
Expr differs(const Expr &left, const Expr &right);
Expr stringLiteral(const std::string &text);

} // namespace parcc::ir
