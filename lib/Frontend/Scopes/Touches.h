// What a statement of the host does to memory that may be on the GPU.
#pragma once
#include "Library.h"
#include "Ownership.h"

namespace parcc::frontend::scopes {

enum class Use : std::uint8_t {
  Read,
  Write,
  Swap, ///< a write that gives the object another's buffers
  Free
};

/// An access to an object that an expression names.
struct Touch {
  const clang::Expr *object; ///< an lvalue; or a pointer, for the object of a member function
  Use use;
  std::string layout = {};           ///< of the buffers that it also touches
  const clang::Stmt *user = nullptr; ///< the operator or the call that makes the access
};

Root rootOf(const Unit &unit, const clang::FunctionDecl *function, const Touch &touch);

/// Accesses to memory that nothing names. Each has the first statement that makes one, and why. A
/// statement that leaves for good needs no reason.
struct Unbounded {
  std::optional<Note> reads = {}, writes = {};

  explicit operator bool() const { return reads || writes; }
  void add(Use use, const Note &cause);
};

struct Touches {
  std::vector<Touch> objects;
  Unbounded unbounded;
  /// Calls of functions that guard their own accesses, or may.
  std::vector<const clang::CallExpr *> guardedCalls;
  /// Those, and the nests, that may move data to the GPU.
  std::vector<const clang::Expr *> moves;
  std::vector<const clang::CallExpr *> substituted;
  std::vector<const clang::MaterializeTemporaryExpr *> temporaries;
  std::vector<const clang::CXXDeleteExpr *> deletions;
};

/// What a function that has no guards does, as its callers see it.
struct Summary {
  struct Reach {
    Use use = Use::Read;
    bool hasBuffers = false;
  };
  Unbounded unbounded;
  /// By the parameters that refer to the objects; null stands for `this`.
  std::map<const clang::ParmVarDecl *, Reach> parameters;
};

/// What all the questions about one file share.
class Analysis {
public:
  /// The `nests` are statements and expressions that may run on the GPU, or on threads.
  Analysis(const Unit &unit, llvm::DenseSet<const clang::Stmt *> nests)
      : unit(unit), nests(std::move(nests)) {}

  const Summary &summaryOf(const clang::FunctionDecl *definition);
  /// Whether the destructor may touch more than the object and its buffers.
  bool hasOpaqueDestructor(clang::QualType type);

  const Unit &unit;
  const llvm::DenseSet<const clang::Stmt *> nests;
  Library library{unit};
  Fields fields;
  /// The user's functions that a function's summary or guards rest on. Under null are the
  /// destructors.
  std::map<const clang::FunctionDecl *, llvm::SetVector<const clang::FunctionDecl *>> reliances;

private:
  std::map<const clang::FunctionDecl *, Summary> summaries;
};

/// How guards treat the calls in one full expression.
struct Guarding {
  enum class Callee : std::uint8_t { Unguarded, Guarded, MovesData };
  llvm::function_ref<Callee(const clang::CallExpr *)> classify;
  /// The expression's result, if it initializes a variable or the function's own result.
  const clang::Expr *sink = nullptr;
};

/// Without `guarding`, the code is to run as it is, after one guard for all of it.
Touches findTouches(Analysis &analysis, const clang::FunctionDecl *function,
                    const clang::Stmt *code, const Guarding *guarding = nullptr);

/// Those of the lengths in their types, which come before the body.
Unbounded findTouchesOfParameters(Analysis &analysis, const clang::FunctionDecl *function);

/// Whether it is a static variable of a function, whose initializer the first thread to pass runs.
bool isInitializedOnce(const Unit &unit, const clang::Decl *decl);

/// The definition that a call is sure to run, if the file has it.
const clang::FunctionDecl *definitionOf(const Unit &unit, const clang::CallExpr *call);

} // namespace parcc::frontend::scopes
