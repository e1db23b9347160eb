// What the functions of the C and C++ libraries touch of the program's memory.
#pragma once
#include "../Unit.h"

namespace parcc::frontend::scopes {

enum class Behaviour : std::uint8_t {
  Unknown,
  Nothing,    ///< it computes an address, or a number
  Inspects,   ///< reads the objects that it is given, but not their buffers
  Steps,      ///< the same, and may write the first, as an iterator's `++` does
  Swaps,      ///< writes both objects, but not their buffers
  Arguments,  ///< touches what its arguments own or point to
  Formats,    ///< the same, and only reads through its variable arguments
  Streams,    ///< prints its argument to a standard or a file stream
  Opens,      ///< makes, opens or closes such a stream, and reads its other arguments
  Substituted ///< the runtime has a function that stands in for it
};

struct LibraryCall {
  Behaviour behaviour = Behaviour::Unknown;
  /// The user's functions that it may call.
  llvm::SetVector<const clang::FunctionDecl *> callbacks = {};
};

class Library {
public:
  explicit Library(const Unit &unit) : unit(unit) {}
  /// Also for the members that the compiler writes for the user's classes.
  const LibraryCall &describe(const clang::FunctionDecl *function);

private:
  const Unit &unit;
  std::map<const clang::FunctionDecl *, LibraryCall> known;
};

/// Whether it is an expression that the running program never computes.
bool isUnevaluated(const clang::Stmt *node);
/// Whether the user wrote the function's code, or will in another file.
bool isUsersCode(const Unit &unit, const clang::FunctionDecl *function);
/// As `parcc_memmove` for `memcpy`.
llvm::StringRef substituteFor(const clang::FunctionDecl *function);
/// Whether its substitute may leave the copy on the GPU.
bool copiesOnDevice(const clang::FunctionDecl *function);
/// Whether a call of it takes so long that guards around it cost nothing.
bool isSlow(const clang::FunctionDecl *function);
/// Whether it lets the library run the user's code, or write the user's memory, at some later call.
bool installsHook(const clang::FunctionDecl *function);

} // namespace parcc::frontend::scopes
