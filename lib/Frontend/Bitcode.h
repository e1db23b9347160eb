// The file as LLVM IR, from Clang's code generator, with marks on the loops whose bodies may be
// kept.
#pragma once
#include "CountedFor.h"
#include "parcc/Effects/Forall.h"
#include "clang/AST/ASTConsumer.h"

namespace clang {
class CompilerInstance;
}

namespace parcc::frontend {

/// Keeps what the parser tells a code generator, which runs only if some loop needs it.
class Recorder : public clang::ASTConsumer {
public:
  using Event = std::function<void(clang::ASTConsumer &)>;
  explicit Recorder(std::vector<Event> &events) : events(events) {}

  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    return record(&ASTConsumer::HandleTopLevelDecl, group), true;
  }
  void HandleInlineFunctionDefinition(clang::FunctionDecl *function) override {
    record(&ASTConsumer::HandleInlineFunctionDefinition, function);
  }
  void HandleTagDeclDefinition(clang::TagDecl *tag) override {
    record(&ASTConsumer::HandleTagDeclDefinition, tag);
  }
  void CompleteTentativeDefinition(clang::VarDecl *var) override {
    record(&ASTConsumer::CompleteTentativeDefinition, var);
  }
  void HandleCXXStaticMemberVarInstantiation(clang::VarDecl *var) override {
    record(&ASTConsumer::HandleCXXStaticMemberVarInstantiation, var);
  }
  void HandleVTable(clang::CXXRecordDecl *owner) override {
    record(&ASTConsumer::HandleVTable, owner);
  }

private:
  std::vector<Event> &events;

  template <class Handler, class Argument> void record(Handler handler, Argument argument) {
    events.emplace_back([=](ASTConsumer &consumer) { (consumer.*handler)(argument); });
  }
};

struct MarkedLoop {
  CountedFor form;
  effects::LoopKey key;
};

struct Bitcode {
  std::string bytes;
  /// By the index of their positions.
  std::map<unsigned, MarkedLoop> loops;
  llvm::DenseMap<const clang::VarDecl *, unsigned> numbers;
  /// The declarations of its functions and variables, by their symbols.
  llvm::StringMap<const clang::Decl *> symbols;
};

/// Nothing if Clang's code generator rejects the file.
std::optional<Bitcode> generateBitcode(Unit &unit, clang::CompilerInstance &compiler,
                                       llvm::ArrayRef<Recorder::Event> events);

} // namespace parcc::frontend
