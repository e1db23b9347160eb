// What the library knows of a translation unit, and small questions about its syntax.
#pragma once
#include "Attributes.h"
#include "Pragmas.h"
#include "TextRanges.h"
#include "Usage.h"
#include "parcc/Frontend/Frontend.h"

namespace parcc::frontend {

/// A statement, and the statements around it from the function's body inwards.
struct Position {
  const clang::FunctionDecl *function;
  std::vector<const clang::Stmt *> ancestors;
  const clang::Stmt *statement;
  std::optional<Refusal> disabled;
  std::string resultType = {}; ///< set if the statement is an operand, whose value is needed
  std::string regionName = {}; ///< unique in the file
};

/// Consecutive statements of one block.
struct StatementRange {
  const Position &start;
  std::vector<const clang::Stmt *> statements;
  /// The condition and the increment of a loop whose body they are, if the region holds these too.
  std::vector<const clang::Stmt *> header = {};

  clang::SourceLocation begin() const { return statements.front()->getBeginLoc(); }
  clang::SourceLocation end() const { return statements.back()->getEndLoc(); }
};

struct Bitcode;

struct Unit {
  std::shared_ptr<void> owner; ///< keeps the syntax tree alive
  clang::ASTContext &context;
  clang::Preprocessor &preprocessor;
  const Pragmas &pragmas;
  const Attributes &attributes;
  const Directives &directives;
  const ir::Headers &headers;
  std::string unknownFlag = {}; ///< one that may change what the code means

  std::vector<SourceLoop> loops = {};
  llvm::DenseMap<const clang::Stmt *, LoopId> loopIds = decltype(loopIds)();
  llvm::DenseSet<const clang::Stmt *> disabledLoops = decltype(disabledLoops)();
  std::vector<Position> positions = {};
  std::vector<Run> runs = {};
  std::vector<Note> pragmaErrors = {};
  /// The user's function definitions, with each instantiation of a template.
  std::vector<const clang::FunctionDecl *> functions = {};
  TextRanges bodies{context.getSourceManager(), directives};
  /// The functions by where their bodies begin, which the instantiations of a template share.
  std::map<clang::SourceLocation, std::vector<const clang::FunctionDecl *>> instantiations = {};
  /// The calls in them, by the first declaration of the callee.
  std::multimap<const clang::FunctionDecl *, const clang::CallExpr *> calls = {};
  bool strictAliasing = true;
  bool replacesAllocator = false; ///< it defines a global `operator new` or `malloc`, or the like
  bool watchesErrno = false;
  bool watchesFloatFlags = false;
  std::map<const clang::FunctionDecl *, Usage> usages = {};
  /// Runs Clang's code generator, and gives null if that fails.
  std::function<std::shared_ptr<Bitcode>()> generate = {};
  std::optional<std::shared_ptr<Bitcode>> generated = {};
  std::vector<Unit *> linked = {}; ///< the other files whose functions it may inline

  const clang::SourceManager &sources() const { return context.getSourceManager(); }
  const Usage &usageIn(const clang::FunctionDecl *function);
  Place placeOf(clang::SourceLocation location) const;
  bool isUsers(clang::SourceLocation location) const;
  bool isBefore(clang::SourceLocation a, clang::SourceLocation b) const;
  /// As the user wrote it, on one line.
  std::string textOf(const clang::Expr *expr) const;
  std::int64_t bytesOf(clang::QualType type) const;
  /// Nothing unless the IR has a scalar type for it.
  std::optional<ir::Type> scalarTypeOf(clang::QualType type) const;
};

/// Fills in the unit's functions, loops and runs.
void survey(Unit &unit);
/// For the name of a function or a variable of the C library.
bool readsErrno(llvm::StringRef name);
bool usesFloatFlags(llvm::StringRef name);

bool isLoop(const clang::Stmt *stmt);
/// Visit parents first, and stay out of the bodies of lambdas.
void forEachNode(const clang::Stmt *stmt, llvm::function_ref<void(const clang::Stmt *)> visit);
bool anyNode(const clang::Stmt *stmt, llvm::function_ref<bool(const clang::Stmt *)> test);
bool mentions(const clang::Stmt *stmt, const clang::ValueDecl *decl);
/// Empty for operators, constructors and the like.
llvm::StringRef identifierOf(const clang::NamedDecl *decl);
/// Whether it is declared anywhere within namespace `std`.
bool isStandard(const clang::Decl *decl);
/// Whether its name, or that of a scope around it, is one that only the implementation may use.
bool isReserved(const clang::Decl *decl);
/// Whether it is the iterator of a standard vector, string or span.
bool wrapsPointer(clang::QualType type);
/// Whether it is a global function that takes memory from the heap, or gives it back.
bool isAllocator(const clang::FunctionDecl *function);
bool isStandardClass(const clang::DeclContext *scope, llvm::StringRef name);

} // namespace parcc::frontend
