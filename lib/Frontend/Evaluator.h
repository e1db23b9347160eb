// Runs C and C++ symbolically, and writes down what happens as IR.
//
// Every load and every read of a changing variable goes to a new temporary at once, so a value
// stays right whatever is evaluated after it. Objects live in `Allocate`d memory, except for
// scalars whose address is never taken. Normalization tidies up both.
#pragma once
#include "Inputs.h"
#include <deque>

namespace parcc::frontend {

Refusable<Evaluation> evaluate(Unit &unit, const StatementRange &statementRange);

class Evaluator {
public:
  /// Thrown to give up on the region. It never crosses a frame of Clang's.
  struct Refused {
    Refusal refusal;
  };

  Evaluator(Unit &unit, const StatementRange &statementRange);
  Evaluation run();

private:
  using Action = llvm::function_ref<void()>;

  /// Where a jump goes, and how many objects are still alive there.
  struct Target {
    ir::Label label = {};
    std::size_t liveObjects = 0;
  };

  /// One call that is being inlined; the first is the function of the region itself.
  struct Frame {
    const clang::FunctionDecl *function;
    const clang::Expr *call = nullptr;
    ir::Expr self = {};
    llvm::DenseMap<const clang::ValueDecl *, Location> variables = decltype(variables)();
    llvm::DenseMap<const clang::Stmt *, Target> labels = decltype(labels)();
    llvm::DenseMap<const clang::Expr *, ir::Expr> arrayLengths = decltype(arrayLengths)();
    Target onBreak = {}, onContinue = {}, onReturn = {}, onTailCall = {};
    Location result = {};
    std::vector<ir::Expr> returned = {};
  };

  /// The code of operands that compilers evaluate in different orders.
  struct Unordered {
    std::vector<ir::Block> operands;
    Refusal ifOrderMatters;
  };

  struct Complex {
    ir::Expr real, imaginary;
  };

  Unit &unit;
  const StatementRange &statementRange;
  Inputs inputs;
  std::deque<Frame> frames;
  ir::Block *out = nullptr;
  ir::Block *allocations = nullptr;  ///< go to the start of the innermost loop's body
  ir::Block constantTables;          ///< go to the start of the region
  std::vector<Location> liveObjects; ///< those with destructors, oldest first
  std::vector<Location> extendedTemporaries;
  ir::VarSet ownObjects; ///< the addresses of those that the region declares
  Evaluation evaluation;
  std::vector<Unordered> unordered;
  /// Objects that are built again, at another address, because the site cannot pass them.
  ir::VarSet standIns;
  ir::VarSet vectorData; ///< of work vectors, which unlike the real ones is never null
  llvm::DenseSet<const clang::CXXRecordDecl *>
      ownClosures; ///< no object of these comes from outside
  llvm::DenseMap<const clang::Expr *, Location> opaqueValues;
  llvm::DenseMap<const clang::ValueDecl *, Location> tables;
  std::vector<const clang::VarDecl *> openPointers; ///< constants that are being evaluated
  llvm::DenseMap<const clang::Expr *, ir::AccessInfo> spellings;
  llvm::DenseMap<const clang::Expr *, const clang::ValueDecl *> workArrays; ///< by their allocation
  llvm::DenseSet<const clang::Stmt *> releases;                             ///< of work arrays
  std::unordered_map<ir::Expr, std::string> namesOfAddresses;
  std::map<std::string, const clang::FunctionDecl *> functionSymbols;
  ir::Expr initializedObject; ///< what `this` means in a default member initializer
  ir::Expr arrayInitIndex;
  const clang::Stmt *current = nullptr; ///< the innermost statement or call in the user's files
  bool mayRunAtCompileTime = false;     ///< in the initializer of a constant
  std::size_t emitted = 0, writes = 0;

  // Evaluator.cpp: emitting code, and giving up.
  Frame &frame() { return frames.back(); }
  Refusal refusalAt(Reason reason, const clang::Stmt *at, const std::string &message) const;
  [[noreturn]] void refuse(Reason reason, const clang::Stmt *at, const std::string &message) const;
  [[noreturn]] void unsupported(const clang::Stmt *at) const;
  /// Whether the user wrote this, and not a library or the compiler, as for a default `operator=`.
  bool isWritten(clang::SourceLocation location) const;
  Place placeOf(const clang::Stmt *stmt) const;
  ir::Type typeOf(clang::QualType type) const;
  void emit(ir::Stmt stmt);
  bool isReachable() const;
  ir::Expr snapshot(const ir::Expr &value, const std::string &name = "");
  ir::Block collect(Action action);
  ir::Block collectLoopBody(Action action);
  void scope(const ir::Label &label, Action action);
  void branch(const ir::Expr &condition, Action then, Action otherwise);
  ir::Expr choose(const ir::Expr &condition, llvm::function_ref<ir::Expr()> ifTrue,
                  llvm::function_ref<ir::Expr()> ifFalse);
  void repeat(const ir::Expr &count, llvm::function_ref<void(const ir::Expr &)> body);
  void destroyDownTo(std::size_t count);
  void withLifetimes(Action action);

  // EvaluateOrder.cpp: what is up to the compiler, and so must make no difference.
  void inAnyOrder(const clang::Stmt *at, const std::string &what, std::size_t count,
                  llvm::function_ref<void(std::size_t)> operand);
  void inAnyOrder(const clang::Expr *at, Action first, Action second);
  std::vector<ir::Expr> argumentValues(const clang::CallExpr *expr);
  bool isBuiltInResult(const clang::VarDecl *var);
  void refuseIfOnlyGccElides(const clang::ReturnStmt *stmt);
  void assumeRunTime(const clang::Stmt *test);
  void refuseWhatIsUnspecified(const ir::Block &body);

  // EvaluateStatements.cpp
  void statement(const clang::Stmt *stmt);
  void sequence(llvm::ArrayRef<const clang::Stmt *> statements, const ir::Expr &selector = {},
                const clang::SwitchStmt *owner = nullptr);
  void dispatch(const clang::SwitchStmt *stmt, const ir::Expr &selector);
  void ifStatement(const clang::IfStmt *stmt);
  void switchStatement(const clang::SwitchStmt *stmt);
  void loop(const clang::Stmt *stmt);
  void jump(const Target &target, const clang::Stmt *stmt, const char *keyword);
  void declare(const clang::Decl *decl);
  void declareVariable(const clang::VarDecl *var);
  void bindScalar(const clang::VarDecl *var, const ir::Expr &value);
  ir::Expr condition(const clang::Expr *expr);
  bool failsIfReached(const clang::Stmt *stmt);

  // EvaluateLvalues.cpp
  Location locate(const clang::Expr *expr);
  Location locateUnspelled(const clang::Expr *expr);
  Location locateVariable(const clang::ValueDecl *decl, const clang::Expr *at);
  Location locateOuter(const clang::ValueDecl *decl, const clang::Expr *at);
  std::optional<Location> locateCapture(const clang::ValueDecl *decl);
  Location locateMember(const clang::MemberExpr *member);
  Location locateCast(const clang::CastExpr *cast);
  Location materialize(const clang::Expr *expr);
  Location locatePointee(const clang::Expr *pointer, const clang::Expr *index,
                         clang::QualType type);
  ir::Expr self();
  const ir::AccessInfo &spellingOf(const clang::Expr *expr);

  // EvaluateMemory.cpp: addresses, loads and stores.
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
  ir::AccessRef accessTo(const Location &location);
  ir::Expr read(const Location &location);
  void write(const Location &location, const ir::Expr &value);
  ir::Expr asOffsetFromData(const Location &field, const ir::Expr &end);
  ir::Expr readBits(const Location &location);
  void writeBits(const Location &location, const ir::Expr &value);

  // EvaluateValues.cpp: scalar expressions.
  ir::Expr value(const clang::Expr *expr);
  ir::Expr valueOfLvalue(const clang::Expr *expr);
  ir::Expr valueOfCast(const clang::CastExpr *cast);
  ir::Expr valueOfUnary(const clang::UnaryOperator *unary);
  ir::Expr valueOfBinary(const clang::BinaryOperator *binary);
  ir::Expr arithmetic(clang::BinaryOperatorKind op, const ir::Expr &left, clang::QualType leftType,
                      const ir::Expr &right, clang::QualType rightType);
  Location assign(const clang::BinaryOperator *assignment, ir::Expr *result = nullptr);
  Location increment(const clang::UnaryOperator *unary, ir::Expr *result = nullptr);
  ir::Expr fold(const clang::Expr *expr) const;
  ir::Expr constantOf(const clang::APValue &known, clang::QualType type) const;
  ir::Expr knownValue(const clang::Expr *expr);
  void refuseIfCompilersDiffer(clang::SourceLocation literal) const;
  ir::Expr statementExpression(const clang::StmtExpr *expr);
  void discard(const clang::Expr *expr);
  static const clang::Expr *unwrap(const clang::Expr *expr);

  // EvaluateComplex.cpp: `_Complex`, on which `std::complex` is built.
  Complex complexValue(const clang::Expr *expr);
  Complex complexArithmetic(const clang::BinaryOperator *binary, clang::BinaryOperatorKind op,
                            const Complex &left, const Complex &right);
  Complex complexCall(llvm::StringRef name, llvm::ArrayRef<ir::Expr> parts);
  Complex complexProduct(const Complex &left, const Complex &right);
  Location assignComplex(const clang::BinaryOperator *assignment);
  Location partOf(const Location &complex, int index);

  // EvaluateObjects.cpp: construction, copying and destruction.
  void initialize(const Location &target, const clang::Expr *expr);
  void initializeFromList(const Location &target, const clang::Expr *list,
                          llvm::ArrayRef<clang::Expr *> values, const clang::Expr *filler,
                          const clang::FieldDecl *unionMember);
  void initializeList(const Location &target, const clang::CXXStdInitializerListExpr *list);
  void compareThreeWays(const Location &target, const clang::BinaryOperator *comparison);
  void construct(const Location &target, const clang::CXXConstructExpr *expr);
  void initializeMembers(const clang::CXXConstructorDecl *constructor);
  void copy(const Location &target, const Location &source);
  void clear(const Location &target);
  clang::QualType withAllBytes(clang::QualType type) const;
  void forEachScalar(const Location &first, const Location &second,
                     llvm::function_ref<void(const Location &, const Location &)> visit);
  void destroy(const Location &object);
  void keepAlive(const Location &object);

  // EvaluateCalls.cpp
  ir::Expr call(const clang::CallExpr *expr, const Location *target = nullptr);
  const clang::FunctionDecl *calleeOf(const clang::CallExpr *expr);
  std::vector<Location> evaluateArguments(
      const clang::FunctionDecl *callee, llvm::ArrayRef<const clang::Expr *> arguments,
      Action object = [] {}, bool isInOrder = false);
  Location evaluateArgument(const clang::ParmVarDecl *parameter, const clang::Expr *argument);
  ir::Expr inlineCall(const clang::FunctionDecl *callee, const clang::Expr *site,
                      const ir::Expr &object, llvm::ArrayRef<Location> arguments,
                      const Location *target = nullptr);
  const clang::FunctionDecl *definitionOf(const clang::FunctionDecl *callee,
                                          const clang::Expr *site);
  void bindParameters(llvm::ArrayRef<Location> arguments);
  void runBody();
  void returnStatement(const clang::ReturnStmt *stmt);
  void returnValue(const clang::Expr *expr, const clang::Stmt *stmt);

  // EvaluateLibrary.cpp: what has no body to inline.
  std::optional<ir::Expr> libraryCall(const clang::CallExpr *expr,
                                      const clang::FunctionDecl *callee);
  std::optional<ir::Expr> compilerBuiltin(const clang::CallExpr *expr, llvm::StringRef name);
  void refuseIfErrnoIsWatched(const clang::Expr *call, llvm::StringRef name);
  std::optional<ir::Expr> mathCall(const clang::CallExpr *expr, llvm::StringRef name);
  bool runAsPlainSearch(const clang::FunctionDecl *function);
  bool isCalledByAlgorithm(llvm::StringRef part) const;
  void refuseIfNumberIsUsed(const clang::CallExpr *expr, llvm::StringRef name);
  ir::Expr compareBytes(const clang::CallExpr *expr);
  ir::Expr memoryCall(const clang::CallExpr *expr, llvm::StringRef name);

  // EvaluateCharacters.cpp
  std::optional<ir::Expr> characterCall(const clang::CallExpr *expr, llvm::StringRef name);

  // EvaluateWorkArrays.cpp
  void findWorkArrays(const clang::CompoundStmt *block);
  ir::Expr takeFromHeap(const clang::ValueDecl *var, const clang::Expr *taken);
  ir::Expr allocateArray(llvm::StringRef name, clang::QualType element, const ir::Expr &count,
                         llvm::function_ref<void(const Location &, const ir::Expr &)> fill);
  Location pointerIn(const Location &owner, std::int64_t index);
  std::pair<ir::Expr, ir::Expr> copiedRange(const clang::CXXConstructExpr *made,
                                            clang::QualType element);
  ir::Expr countBetween(const ir::Expr &first, const ir::Expr &last, clang::QualType element);
  std::pair<ir::Expr, ir::Expr> elementsOf(const Location &vector, clang::QualType element);
  bool assignWorkVector(const Location &target, const Location &source);
  bool declareWorkPointer(const clang::VarDecl *var);
  bool isWorkVector(clang::QualType type) const;
  bool constructWorkVector(const Location &vector, const clang::CXXConstructExpr *made);
};

/// `bytes / size`, if that is exact on the face of it; else null.
ir::Expr countOf(const ir::Expr &bytes, std::int64_t size);

/// Whether it is `__builtin_complex(real, imaginary)`, or a known function such as `cexp(z)`.
bool isComplexOfParts(const clang::Expr *expr);

/// Whether it, or a name by which it is written, has the attribute `may_alias`.
bool mayAliasAnything(clang::QualType type);
/// Whether a name by which it is written asks for less than its natural alignment.
bool isUnderaligned(const Unit &unit, clang::QualType type);
/// Whether copying or destroying it runs code of the user's.
bool hasObservableCopies(clang::QualType type);
/// Whether a scalar is not zero.
ir::Expr truthOf(const ir::Expr &value);

/// Where a standard container keeps its size, if this field is its data pointer.
std::optional<ir::SizeField> sizeFieldOf(const Unit &unit, const clang::FieldDecl *field);

} // namespace parcc::frontend
