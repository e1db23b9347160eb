// How a region reaches the variables that are declared outside it.
#pragma once
#include "Unit.h"
#include "parcc/IR/Walk.h"

namespace parcc::frontend {

/// What an lvalue denotes: memory, a variable of the IR, or a value that never changes.
struct Location {
  clang::QualType type;
  ir::Expr address = {};
  ir::Var var = {};
  ir::Expr value = {};
  const clang::FieldDecl *bitField = nullptr; ///< `address` is then that of its record
  ir::AccessInfo access = {};
  const clang::ValueDecl *constant = nullptr; ///< the variable of which this is only a copy
};

/// A region, and what its launch site has to say.
struct Evaluation {
  ir::Region region;
  std::vector<std::string> arguments;
  std::vector<std::string> layoutConditions;
  llvm::SetVector<const clang::FunctionDecl *> inlined;
  llvm::SetVector<const clang::FieldDecl *> fields; ///< whose offsets the region holds
  bool multipliesComplex = false;
  bool elidesCopy = false;   ///< one that would run code of the user's
  unsigned mostCaptures = 0; ///< of the closures that it reads and that were made outside it
  std::vector<ir::Premises> foreignPremises; ///< of the functions of other files that it inlines
};

class Inputs {
public:
  Inputs(Unit &unit, const StatementRange &statementRange);

  /// Whether the variable's name means the same at the launch site.
  bool canName(const clang::ValueDecl *decl) const { return spellingOf(decl).has_value(); }
  /// Of a variable that `canName`.
  Location locate(const clang::ValueDecl *decl);
  /// Of a variable with static storage that `canName`.
  ir::Expr addressOf(const clang::VarDecl *var) { return passAddress(var, ir::Provenance::Object); }
  ir::Expr self();
  ir::Expr stringLiteral(const clang::StringLiteral *literal);
  /// Memory that is only read, at the address that `argument` spells.
  ir::Expr table(const std::string &name, const std::string &argument, std::int64_t bytes);
  /// Where the value of a range of statements that is an expression goes.
  Location result(clang::QualType type);
  /// The length that a variable-length array type had when an input of it was declared, or null.
  ir::Expr lengthOf(const clang::Expr *sizeExpr);
  /// Notes an array member at this address: the object around it is then an extent.
  void noteMemberArray(const ir::Expr &address);
  void noteDowncast() { sawDowncast = true; }
  /// Notes that the program takes `pointer` to lead to more than `bytes` bytes. If it points into
  /// an input of no more than that, as in `(&first)[i]`, the input is a part of something larger.
  void noteReachBeyond(const ir::Expr &pointer, std::int64_t bytes);

  void forgetOrigins(const ir::VarSet &pointers);

  void finish(ir::Block body, Evaluation &evaluation);

private:
  struct Passed {
    ir::Input input;
    std::string argument;
    bool isExtent = false;
    bool holdsArray = false;
    bool isWhole = false; ///< it is no part of a larger object
    std::optional<std::string> allocatedBytes = {};
  };
  /// A scalar that the region assigns and nothing reads afterwards.
  struct Scratch {
    const clang::VarDecl *decl;
    ir::Var var;
  };

  Unit &unit;
  const StatementRange &statementRange;
  const Usage &inFunction;
  Usage inRegion;
  std::vector<Passed> passed;
  std::vector<Scratch> scratch;
  std::vector<std::string> layoutConditions;
  llvm::DenseMap<const clang::Decl *, Location> known;
  llvm::DenseMap<const clang::Expr *, std::string> lengthSpellings;
  std::vector<std::pair<ir::Expr, std::int64_t>> reaches;
  bool sawDowncast = false;

  std::optional<std::string> spellingOf(const clang::ValueDecl *decl) const;
  bool isShadowed(const clang::ValueDecl *decl) const;
  bool isOwnLocal(const clang::VarDecl *var) const;
  bool canPassByValue(const clang::VarDecl *var) const;
  ir::Expr pass(ir::Input input, std::string argument);
  ir::Expr passValue(const clang::VarDecl *var, ir::Type type);
  ir::Expr passAddress(const clang::ValueDecl *decl, ir::Provenance provenance, bool dead = false);
  Location classify(const clang::ValueDecl *decl);
  void describeType(clang::QualType type, std::string spelling);
  std::string asPointer(const std::string &spelling) const;
  std::vector<ir::Extent> extentsIn(const ir::Block &body) const;
};

} // namespace parcc::frontend
