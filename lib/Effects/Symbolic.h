// The integers and addresses of one iteration, as polynomials over the counter, over values that no
// iteration changes, and over those that vary within it.
#pragma once
#include "Bodies.h"
#include "Polynomial.h"
#include "parcc/Effects/Forall.h"

namespace parcc::effects {

/// How a check before the loop computes a value.
struct Spelling {
  std::string text;                     ///< of type `long`
  std::vector<std::string> guards = {}; ///< conditions to be tested first, in order
};

/// A comparison, and the result that it has had.
struct Condition {
  const llvm::Value *test;
  bool holds;
};

/// Adds the simplest conditions that together say the same.
void split(Condition condition, std::vector<Condition> &parts);

/// What a `Symbolic` is told of the values that it cannot see into.
struct Leaves {
  /// The symbol by which a check can name a global, or nothing.
  std::function<std::string(const llvm::GlobalValue &)> symbolOf;
  /// No iteration writes what the load reads.
  std::function<bool(const llvm::LoadInst &)> isReadOnly;
  /// The parameter, or the load, may differ between iterations wherever it reads from.
  std::function<bool(const llvm::Value &)> varies;
};

class Symbolic {
public:
  /// `function` is the body's, or a changed copy. `counter` is the counter's value on entry.
  Symbolic(const Body &body, const llvm::Function &function, const llvm::Value *counter,
           Leaves leaves);

  /// A load from an address that is the same in all iterations counts as invariant. It is, once the
  /// dependence test has shown that no iteration writes there.
  enum class Kind : std::uint8_t { Invariant, Counter, Variant };
  Kind kindOf(Symbol symbol) const { return Kind(symbol >> kindShift); }
  static constexpr unsigned kindShift = 24;
  static constexpr Symbol counter = Symbol(Kind::Counter) << kindShift;
  /// The counter's values in the first and the last iteration.
  static constexpr Symbol firstCounter = 0, lastCounter = 1;
  /// Of the counter, or of such a quotient or remainder, by an invariant.
  struct Division {
    Symbol dividend, quotient, remainder;
    Polynomial divisor;
  };
  llvm::ArrayRef<Division> divisions() const { return allDivisions; }
  bool isPartOfCounter(Symbol symbol) const;
  /// The number of its present iteration, or of the one that left it, if anything depends on that.
  std::optional<Symbol> iterationOf(const llvm::Loop &loop) const;
  bool changesIn(const llvm::Loop &loop, Symbol symbol) const;
  /// What it stands for; null for the number of a loop's iteration.
  const llvm::Value *valueOf(Symbol symbol) const { return symbols.at(symbol).value; }

  /// An integer under one of its two readings, which are one at 64 bits; or an address.
  Polynomial of(const llvm::Value *value, bool isSigned = true);
  bool isInvariant(const Polynomial &value) const;
  std::vector<Condition> conditionsAt(const llvm::BasicBlock *block) const;
  /// What holds in the block, and bears on these values.
  Facts factsAt(const llvm::BasicBlock *block, llvm::ArrayRef<Polynomial> values);
  const llvm::DominatorTree &dominators() const { return tree; }
  const llvm::LoopInfo &loopInfo() const { return loops; }
  /// Whether each iteration that reaches its end runs the block.
  bool isAlwaysRun(const llvm::BasicBlock *block) const;

  /// With `counterName` for the counter. Nothing if it varies, or the source has no name for it.
  std::optional<Spelling> spell(const Polynomial &value, const std::string &counterName = "") const;
  /// The same, with guards against a number so large that the result may wrap. Such a one stands
  /// for "no limit" in a loop that something else ends.
  std::optional<Spelling> spellSize(const Polynomial &value,
                                    const std::string &counterName = "") const;
  /// The same for a comparison with this result.
  std::optional<Spelling> spell(Condition condition);

  /// The polynomials so far hold only if these are not negative, which must be checked.
  std::vector<Spelling> assumedCounts;

private:
  struct Meaning {
    const llvm::Value *value;
    Facts facts = {};
    std::optional<Spelling> spelling = {};
  };
  using Key = std::tuple<unsigned, const llvm::Type *, bool, std::vector<Polynomial>>;

  const Body &body;
  const llvm::Function &function;
  const llvm::Value *counterValue;
  Leaves leaves;
  const llvm::DataLayout &layout;
  llvm::DominatorTree tree;
  llvm::LoopInfo loops;
  std::map<Symbol, Meaning> symbols;
  std::map<Key, Symbol> numbered; ///< for operations that give equal results on equal operands
  std::map<std::pair<const llvm::Value *, bool>, Polynomial> known;
  llvm::DenseMap<const llvm::Loop *, Symbol> iterations;
  std::map<const llvm::BasicBlock *, Facts> factsOfBlocks; ///< from the tests on the way there
  std::vector<Division> allDivisions;
  /// By dividend and divisor.
  std::map<std::pair<Symbol, Polynomial>, Symbol> quotients, remainders;
  unsigned depth = 0;

  Polynomial add(Kind kind, Meaning meaning);
  Polynomial compute(const llvm::Value *value, bool isSigned);
  std::optional<Polynomial> ofOperator(const llvm::Operator &operation, bool isSigned);
  std::optional<Polynomial> ofCount(const llvm::Operator &operation);
  std::optional<Polynomial> ofDivision(const llvm::Operator &operation, bool isSigned);
  const Division &divide(Symbol dividend, const Polynomial &divisor);
  std::optional<Polynomial> ofInduction(const llvm::PHINode &phi, bool isSigned);
  Polynomial ofUnknown(const llvm::Value *value, bool isSigned);
  Facts boundsOf(const llvm::Value *value, bool isSigned, const Polynomial &self);
  std::optional<Spelling> spellLeaf(const llvm::Value *value, bool isSigned) const;
  std::optional<Spelling> spellLoad(const llvm::LoadInst &load, const Polynomial &address,
                                    bool isSigned) const;
  std::optional<Spelling> spellDivision(const llvm::Instruction &division, bool isSigned);
  Facts boundsIn(const Polynomial &value) const;
  bool isSize(const Polynomial &high, const Polynomial &low) const;
  std::optional<Polynomial> restUntilEqual(const llvm::ICmpInst &test, const Polynomial &gap) const;
  void addFacts(Condition condition, Facts &facts);
};

/// As in ` <= `.
std::string spellRelation(llvm::CmpInst::Predicate predicate);
/// As in `PARCC_PEEK(i32, address)`.
std::string spellPeek(const std::string &address, unsigned bits, bool isSigned);

} // namespace parcc::effects
