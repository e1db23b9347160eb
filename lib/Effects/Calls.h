// The call graph: what each call may reach.
#pragma once
#include "Library.h"

namespace parcc::effects {

struct Targets {
  llvm::SmallVector<const llvm::Function *, 1> functions;
  bool isOpen = false; ///< it may also reach a function that parcc does not know
};

class Calls {
public:
  /// Takes the marks off the module's virtual calls, and so must come before any other change.
  static void noteVirtualCalls(llvm::Module &module);
  /// A call through a pointer to a member adds an offset to `this`, which would blur all members.
  /// Drops it if the program has only offsets of 0. A pointer from elsewhere makes the call open.
  static void simplifyMemberCalls(llvm::Module &module);

  /// An indirect call is open if its signature is among `openSignatures`.
  Calls(const llvm::Module &module, std::uint64_t openSignatures);

  Targets targetsOf(const llvm::CallBase &call) const;
  /// One bit, which indirect calls with the same targets share. 0 for a direct call.
  static std::uint64_t signatureOf(const llvm::CallBase &call);
  /// One bit for a virtual table, or for an address in one. 0 for any other value.
  static std::uint64_t bitOfTable(const llvm::Value &value);
  /// The functions with bodies that this one may call, callbacks too.
  llvm::SetVector<const llvm::Function *> calleesOf(const llvm::Function &function) const;

  std::uint64_t openSignatures;

private:
  using Functions = llvm::SmallVector<const llvm::Function *, 1>;
  llvm::DenseMap<const llvm::Type *, Functions> byType, virtualByType;
  /// For each class, the tables of its objects, with the offset at which an object points to one.
  llvm::DenseMap<const llvm::Metadata *,
                 std::vector<std::pair<const llvm::GlobalVariable *, std::uint64_t>>>
      tables;

  Targets overridersOf(const llvm::MDNode &slot) const;
};

/// The strongly connected components among the functions that the roots lead to, callees first.
/// Those that are done are left out.
std::vector<std::vector<const llvm::Function *>>
bottomUp(const Calls &calls, llvm::ArrayRef<const llvm::Function *> roots,
         llvm::function_ref<bool(const llvm::Function *)> isDone);

} // namespace parcc::effects
