#pragma once
#include "Part.h"

namespace parcc::frontend {

/// Addresses, loads and stores.
class Memory : Part {
public:
  explicit Memory(Evaluator &whole) : Part(whole) {}

  Location allocate(clang::QualType type, const std::string &name = "");
  Location standIn(const clang::ValueDecl *decl);
  Location at(const ir::Expr &address, clang::QualType type);
  Location fieldOf(const Location &record, const clang::FieldDecl *field);
  Location baseOf(const Location &record, const clang::CXXRecordDecl *base);
  Location elementOf(const Location &array, const ir::Expr &index);
  Location referentOf(const Location &reference);
  ir::Expr addressOf(const Location &location);
  ir::Expr ownAddressOf(const Location &location);
  ir::Expr advance(const ir::Expr &pointer, const ir::Expr &index, clang::QualType element);
  void noteReinterpretation(const ir::Expr &pointer, clang::QualType pointee);
  ir::Expr sizeOf(clang::QualType type);
  ir::Expr lengthOf(const clang::ArrayType *array);
  void bindArrayLengths(clang::QualType type);
  std::int64_t baseOffsetOf(const clang::CastExpr *cast);
  ir::Expr read(const Location &location);
  void write(const Location &location, const ir::Expr &value);
  void noteName(const Location &location) {
    namesOfAddresses[location.address] = location.access.name;
  }
  /// No object of this class comes from outside the region.
  void noteOwnClosure(const clang::CXXRecordDecl *closure) { ownClosures.insert(closure); }
  /// Whether it is the address of an object that the region declares.
  bool isOwn(const ir::Var &address) const { return ownObjects.contains(address); }
  /// Objects that are built again, at another address, because the site cannot pass them.
  const ir::VarSet &standIns() const { return copies; }
  std::size_t writeCount() const { return writes; }
  /// For code from another evaluator.
  void notePossibleWrite() { ++writes; }

private:
  ir::VarSet ownObjects, copies;
  llvm::DenseSet<const clang::CXXRecordDecl *> ownClosures;
  std::unordered_map<ir::Expr, std::string> namesOfAddresses;
  std::size_t writes = 0;

  ir::AccessRef accessTo(const Location &location);
  ir::Expr asOffsetFromData(const Location &field, const ir::Expr &end);
  ir::Expr readBits(const Location &location);
  void writeBits(const Location &location, const ir::Expr &value);
};

/// Whether it, or a name by which it is written, has the attribute `may_alias`.
bool mayAliasAnything(clang::QualType type);

/// Whether a name by which it is written asks for less than its natural alignment.
bool isUnderaligned(const Unit &unit, clang::QualType type);

} // namespace parcc::frontend
