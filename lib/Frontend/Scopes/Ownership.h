// Which memory an object owns, and which variable an lvalue lies in.
#pragma once
#include "../Unit.h"

namespace parcc::frontend::scopes {

using Fields = llvm::SetVector<const clang::FieldDecl *>;

/// The vectors and strings in an object, as `parcc_host_uses_owner` takes them. Nothing if the
/// library may reach any other memory through it, or if it has a destructor of the user's. Adds the
/// fields whose offsets the text holds.
std::optional<std::string> layoutOf(const Unit &unit, clang::QualType type, Fields &fields);
/// The same for the members alone.
std::optional<std::string> layoutOfMembers(const Unit &unit, const clang::CXXRecordDecl *record,
                                           Fields &fields);

/// Whether a part of such a variable may stay on the GPU.
bool isLarge(const Unit &unit, clang::QualType type);

/// The name of the type's class, if that is the standard library's.
llvm::StringRef standardNameOf(clang::QualType type);
/// Without the parentheses, conversions and elided copies that have no text of their own.
const clang::Expr *withoutImplicit(const clang::Expr *expr);

struct Root {
  enum class Kind : std::uint8_t {
    Unknown,
    Constant,  ///< nothing ever changes it, or only the C library does
    Temporary, ///< of the same full expression
    Variable,  ///< or what a parameter refers to
    This,
  };
  Kind kind = Kind::Unknown;
  const clang::VarDecl *var = nullptr;
  bool isInBuffer = false; ///< of a vector or a string in the root
};
/// Of an lvalue in the function.
Root rootOf(const Unit &unit, const clang::FunctionDecl *function, const clang::Expr *lvalue);
/// Whether no part of an lvalue with this root and type can be on the GPU, in any function.
bool isAlwaysOnHost(const Unit &unit, const Root &root, clang::QualType type);

} // namespace parcc::frontend::scopes
