#pragma once
#include "Code.h"
#include "parcc/IR/Program.h"

namespace parcc::emit {

/// What the spelling of code depends on, within one function.
struct Setting {
  const Dialect &dialect;
  const ir::Program &program;
  const ir::Function &function;
  const Hints &hints;
};

/// The C type of a variable of `function`.
std::string typeOf(const ir::Var &var, const ir::Function &function, const Dialect &dialect);

/// Spells expressions. One of a type narrower than `int` may come out promoted.
class ExpressionPrinter {
public:
  ExpressionPrinter(const Setting &setting, const Names &names) : setting(setting), names(names) {}

  /// With the expression's own type.
  Code exact(const ir::Expr &expr) const;
  /// Without a last conversion that keeps the value, for where C converts anyway.
  Code loose(const ir::Expr &expr) const;
  /// For an initializer, an assignment or an argument of this C type.
  Code as(const std::string &type, const ir::Expr &expr) const;
  /// The object that a load or a store names.
  Code object(ir::Type type, const ir::Expr &address, const ir::AccessRef &access) const;
  /// A call of the runtime, the C library or a built-in.
  Code externalCall(const std::string &name, llvm::ArrayRef<ir::Expr> arguments) const;
  /// `target = value`, or `target += …` if `value` updates `old`, the value that the target has.
  std::string assignment(const Code &target, const std::string &type, const ir::Expr &old,
                         const ir::Expr &value) const;

private:
  const Setting &setting;
  const Names &names;

  std::string nameOf(ir::Type type) const { return typeName(type, setting.dialect); }
  /// Nothing for a pointer that C cannot index by anything but bytes.
  std::optional<ir::Type> pointeeOf(const ir::Expr &pointer) const;
  std::string cTypeOf(const ir::Expr &expr) const;
  std::pair<Code, Code> balanced(const ir::Expr &left, const ir::Expr &right) const;
  Code conversion(const ir::Expr &expr) const;
  Code arithmetic(const ir::Expr &expr) const;
  Code comparison(const ir::Expr &expr) const;
  Code offset(const ir::Expr &expr) const;
  Code helperCall(const ir::Expr &expr) const;
};

/// The name under which code calls an `Op::Call`.
std::string calleeName(const std::string &name, bool onDevice);

} // namespace parcc::emit
