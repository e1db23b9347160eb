#pragma once
#include "Hints.h"
#include <set>
#include <unordered_map>

namespace parcc::emit {

/// How one file of generated code is spelled.
struct Dialect {
  bool isCxx = false;
  bool isCuda = false;
  bool declaresFirst = false; ///< C89: a block's declarations precede its statements
  std::set<std::string> macros = {};
};

/// Whether generated code or the runtime's headers may use this word, whatever the macros are.
bool capturesGeneratedCode(const std::string &macro);

/// The name of a function of the program. PTX allows only ASCII.
std::string functionName(const std::string &name);

/// The identifiers that are in scope at one point of a function. A copy opens an inner scope.
class Names {
public:
  /// `callees` are the functions that the code calls by name.
  Names(const Dialect &dialect, const Hints &hints, std::set<std::string> callees)
      : dialect(&dialect), hints(&hints), taken(std::move(callees)) {}

  /// A valid identifier that resembles `hint` and hides nothing.
  std::string fresh(const std::string &hint);
  const std::string &declare(const ir::Var &var);
  bool isDeclared(const ir::Var &var) const { return declared.contains(var); }
  const std::string &operator[](const ir::Var &var) const;

private:
  const Dialect *dialect;
  const Hints *hints;
  std::set<std::string> taken;
  std::unordered_map<ir::Var, std::string> declared;
};

} // namespace parcc::emit
