// How the frontend tells, within a file's LLVM IR, where the loops and their variables are.
#pragma once
#include "llvm/Support/JSON.h"
#include <optional>
#include <string>
#include <vector>

namespace parcc::effects {

/// The text of an annotation on a local variable.
struct VariableMark {
  unsigned number = 0; ///< among the variables of its function
  std::string name;
  /// How a check before a loop spells the variable's value, and its address. Empty if it cannot.
  std::string value, address;
  bool isSigned = true;
};

/// A function has an attribute `loopsAttribute`, which lists these.
struct LoopMark {
  unsigned ordinal = 0;
  unsigned counter = 0;        ///< the number of its variable
  bool isCounterOuter = false; ///< it outlives the loop
  bool countsUp = true;
  std::optional<std::int64_t> start = {}, step = {}; ///< if they are constant
  std::vector<unsigned> variables; ///< that the loop names, and that are declared outside its body
  bool isVouchedFor = false;
  bool isSearch = false;
  bool isCall = false;  ///< the whole function is the loop: a search of the standard library's
  bool hasThis = false; ///< its function is a member, and no lambda
  bool isInTry = false; ///< of its own function
};

inline constexpr const char *loopsAttribute = "parcc.loops";
/// On a function that the user declares, and no system header does.
inline constexpr const char *usersAttribute = "parcc.users";
/// On one that is defined in no header, so that no other file has a copy of it.
inline constexpr const char *mainFileAttribute = "parcc.main-file";
/// On one that may mean more, to the compiler that builds it, than its IR says.
inline constexpr const char *opaqueAttribute = "parcc.opaque";
/// A flag of the module: a pointer to a member function that it makes may move `this`.
inline constexpr const char *movesThisFlag = "parcc.moves-this";
/// Precedes the text of a `VariableMark`.
inline constexpr llvm::StringRef variablePrefix = "parcc";

/// The names of the blocks where a loop's body starts, and where a statement that leaves it does.
inline std::string bodyLabel(unsigned loop) { return "parcc.body." + std::to_string(loop) + '.'; }
inline std::string leaveLabel(unsigned loop) { return "parcc.leave." + std::to_string(loop) + '.'; }

std::string toText(const VariableMark &mark);
std::string toText(const std::vector<LoopMark> &marks);
VariableMark parseVariableMark(llvm::StringRef text);
std::vector<LoopMark> parseLoopMarks(llvm::StringRef text);

} // namespace parcc::effects
