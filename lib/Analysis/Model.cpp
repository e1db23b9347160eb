#include "Arrays.h"
#include "parcc/IR/Print.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
using namespace ir;
namespace {

/// Loops deeper than this stay inside a statement.
constexpr std::size_t deepestLoop = 10;
/// More statements than this in a row are scheduled as one.
constexpr std::size_t longestRun = 8;
constexpr std::size_t mostStatements = 200, mostBranchedStatements = 24, mostPieces = 4;

/// Cuts straight code wherever no variable passes.
std::vector<Block> cutRun(const Block &run) {
  std::vector<VarSet> read;
  for (const Stmt &stmt : run)
    read.push_back(readVars({stmt}));
  std::vector<Block> parts;
  std::size_t end = 0;
  for (std::size_t index = 0; index < run.size(); ++index) {
    if (index >= end)
      parts.emplace_back();
    parts.back().push_back(run[index]);
    const VarSet assigned = assignedVars({run[index]});
    for (std::size_t later = std::max(end, index + 1); later < run.size(); ++later)
      if (llvm::any_of(assigned, [&](const Var &var) { return read[later].contains(var); }))
        end = later + 1;
  }
  return parts;
}

VarSet liveBefore(const Block &block, const VarSet &liveAfter) {
  VarFlow flow = flowOf(block);
  for (const Var &var : liveAfter)
    if (!flow.assigned.contains(var))
      flow.exposed.insert(var);
  return flow.exposed;
}

bool holdsCountedLoop(const Block &block) {
  return llvm::any_of(block, [](const Stmt &stmt) {
    const auto *branch = stmt.as<If>();
    return stmt.is<For>() ||
           (branch && (holdsCountedLoop(branch->then) || holdsCountedLoop(branch->otherwise)));
  });
}

class ModelBuilder {
public:
  ModelBuilder(isl::ctx ctx, Model &model, Precision precision)
      : ctx(ctx), model(model), precision(precision), evaluator(ctx, model),
        finder(evaluator, model, precision) {}

  std::optional<Refusal> run() {
    addBlock(model.region.body, poly::universe(ctx), liveAtExit(model.region), model.top);
    if (finder.refusal)
      return finder.refusal;
    if (model.statements.size() > mostStatements)
      return Refusal{Reason::Limit, model.region.place,
                     "the nest has more than " + std::to_string(mostStatements) + " statements"};
    if (std::optional<Refusal> refusal = describeArrays(evaluator, model, finder, counters))
      return refusal;
    boundByGuards(model, evaluator.intervals());
    evaluator.limitParameters();
    describeScalars(model, evaluator.intervals(), counters);
    for (Statement &statement : model.statements)
      putInModelTerms(statement);
    return std::nullopt;
  }

private:
  isl::ctx ctx;
  Model &model;
  Precision precision;
  AffineEvaluator evaluator;
  ReferenceFinder finder;
  std::vector<LoopIndex> around;
  std::vector<Var> counters;
  std::vector<Expr> counterValues; ///< `I64`s, in the loop's dimension and the outer counters

  void addBlock(const Block &block, const isl::set &where, const VarSet &liveAfter,
                std::vector<Node> &nodes) {
    Block run;
    const auto endRun = [&] {
      const std::vector<Block> parts = cutRun(run);
      const bool asOne = parts.size() > (precision == Precision::Exact ? longestRun : 1);
      for (const Block &part : asOne ? std::vector<Block>(1, run) : parts)
        if (!addBranches(part, where, nodes))
          addStatement(part, where, nodes);
      run.clear();
    };
    for (auto position = block.begin(); position != block.end(); ++position) {
      const auto live = [&] {
        VarSet vars = liveBefore(Block(position + 1, block.end()), liveAfter);
        for (const Var &var : model.region.earlyExit ? liveAtExit(model.region) : VarSet())
          vars.insert(var);
        return vars;
      };
      if (const auto *loop = position->as<For>(); loop && around.size() < deepestLoop) {
        const Var dimension = makeVar(loop->counter->name + (loop->step == 1    ? ""
                                                             : loop->step == -1 ? "_negated"
                                                                                : "_trip"),
                                      Type::I64);
        const isl::id id = model.symbols.idOf(dimension);
        if (const std::optional<Iterations> iterations =
                iterationsOf(evaluator, *loop, id, where)) {
          endRun();
          if (!iterations->domain.is_empty())
            nodes.push_back({true, addLoop(*loop, dimension, id, *iterations, live())});
          continue;
        }
      } else if (const auto *branch = position->as<If>(); branch && holdsCountedLoop({*position})) {
        if (const Outcomes outcomes = evaluator.outcomes(branch->condition, where);
            outcomes.isExact) {
          endRun();
          addBlock(branch->then, where.intersect(outcomes.mayHold).coalesce(), live(), nodes);
          addBlock(branch->otherwise, where.intersect(outcomes.mayFail).coalesce(), live(), nodes);
          continue;
        }
      }
      if (mayExitEarly(*position)) {
        endRun();
        addStatement({Scope{model.region.earlyExit.value().label, {*position}}}, where, nodes,
                     true);
        continue;
      }
      run.push_back(*position);
    }
    endRun();
  }

  bool mayExitEarly(const Stmt &stmt) const {
    bool found = false;
    if (const std::optional<EarlyExit> &earlyExit = model.region.earlyExit)
      forEachStmt({stmt}, [&](const Stmt &inner) {
        found = found || (inner.is<Exit>() && inner.as<Exit>()->label == earlyExit->label);
      });
    return found;
  }

  /// Few linear pieces, on the counters.
  bool isPlain(const isl::set &condition) const {
    return condition.n_basic_set() <= mostPieces && !condition.involves_locals() &&
           llvm::any_of(around, [&](LoopIndex loop) {
             return poly::involves(condition, model.loops[loop].id);
           });
  }

  /// Moves a test of the counters into the domains, so that it leaves the innermost loop.
  bool addBranches(const Block &part, const isl::set &where, std::vector<Node> &nodes) {
    const auto *branch = part.size() == 1 ? part[0].as<If>() : nullptr;
    if (!branch || precision == Precision::Coarse ||
        model.statements.size() > mostBranchedStatements)
      return false;
    const Outcomes outcomes = evaluator.outcomes(branch->condition, where);
    const isl::set taken = where.intersect(outcomes.mayHold).coalesce(),
                   skipped = where.intersect(outcomes.mayFail).coalesce();
    if (!outcomes.isExact || !isPlain(outcomes.mayHold) || !isPlain(taken) ||
        (!branch->otherwise.empty() && !isPlain(skipped)))
      return false;
    for (const auto &[block, domain] :
         {std::pair(&branch->then, taken), std::pair(&branch->otherwise, skipped)})
      if (!block->empty() && !addBranches(*block, domain, nodes))
        addStatement(*block, domain, nodes);
    return true;
  }

  LoopIndex addLoop(const For &loop, const Var &dimension, const isl::id &id,
                    const Iterations &iterations, const VarSet &liveAfter) {
    const auto index = static_cast<LoopIndex>(model.loops.size());
    const VarSet exposed = flowOf(loop.body).exposed;
    model.loops.push_back({loop.source, loop.counter->name, static_cast<unsigned>(around.size()),
                           dimension, id, iterations.domain, exposed, liveAfter, loop.step < 0,
                           std::abs(loop.step) != 1, loop.counter});
    counters.push_back(loop.counter);
    const Expr steps =
        std::abs(loop.step) == 1 ? Expr(dimension) : i64(std::abs(loop.step)) * dimension;
    const Expr origin = std::abs(loop.step) == 1 ? i64(0) : cast(Type::I64, loop.begin);
    counterValues.push_back(loop.step > 0             ? origin + steps
                            : origin.asInteger() == 0 ? unary(Op::Neg, steps)
                                                      : origin - steps);

    VarSet liveAtEnd = liveAfter;
    for (const Var &var : exposed)
      liveAtEnd.insert(var);
    std::vector<Node> children;
    around.push_back(index);
    evaluator.enter(loop.counter, id, iterations.counter);
    // A body that is one test of the counters narrows the loop.
    const Block *body = &loop.body;
    isl::set domain = iterations.domain;
    while (const auto *branch = body->size() == 1 ? body->front().as<If>() : nullptr) {
      const Outcomes outcomes = evaluator.outcomes(branch->condition, domain);
      const isl::set narrower = domain.intersect(outcomes.mayHold).coalesce();
      if (!outcomes.isExact || !branch->otherwise.empty() || narrower.n_basic_set() > 1 ||
          narrower.involves_locals())
        break;
      model.loops[index].iterations = domain = narrower;
      body = &branch->then;
    }
    if (!domain.is_empty())
      addBlock(*body, domain, liveAtEnd, children);
    evaluator.leave(loop.counter);
    around.pop_back();
    model.loops[index].children = children;
    return index;
  }

  void addStatement(const Block &source, const isl::set &where, std::vector<Node> &nodes,
                    bool mayEnd = false) {
    const auto id = static_cast<StatementId>(model.statements.size());
    const std::size_t knownReferences = finder.references.size();
    const Block body = finder.scan(id, source, where,
                                   around.empty() ? std::nullopt : std::optional(around.back()));
    if (body.empty()) {
      finder.references.erase(finder.references.begin() +
                                  static_cast<std::ptrdiff_t>(knownReferences),
                              finder.references.end());
      return;
    }
    model.statements.push_back(
        {around, where.unbind_params(instanceOf(model, ctx, id, around)), body, {}, mayEnd});
    for (const LoopIndex loop : around)
      model.loops[loop].statements.push_back(id);
    nodes.push_back({false, id});
  }

  /// Parents first, so that a counter that is only widened again is never narrowed.
  static Expr replace(const Expr &expr, const Substitution &values) {
    const bool widens = expr.is(Op::Cast) && isInteger(expr.type());
    if (const auto found = values.find(widens ? expr[0].var() : expr.var()); found != values.end())
      return cast(expr.type(), found->second);
    std::vector<Expr> operands;
    for (const Expr &operand : expr.operands())
      operands.push_back(replace(operand, values));
    return expr.with(std::move(operands));
  }

  static Block replace(const Block &block, const Substitution &values) {
    Block result;
    for (const Stmt &stmt : block)
      result.push_back(mapParts(
          stmt, [&](const Expr &expr) { return replace(expr, values); },
          [&](const Block &inner) { return replace(inner, values); }));
    return result;
  }

  /// With the dimensions in place of the counters, and the arrays' own pointers.
  void putInModelTerms(Statement &statement) const {
    Substitution values;
    for (const LoopIndex loop : statement.loops)
      values[counters[loop]] = replace(counterValues[loop], values);
    // A pointer that is compared or subtracted keeps its value, wherever the array is copied to.
    Substitution bases;
    for (const Array &array : model.arrays)
      if (array.pointer)
        (array.kind == Array::Kind::Local ? values : bases)[array.source] = array.pointer;
    const auto rebased = [&](const Expr &address) {
      const auto found = bases.find(address.is(Op::Offset) ? address[0].var() : address.var());
      return found == bases.end()     ? address
             : address.is(Op::Offset) ? address.with({found->second, address[1]})
                                      : found->second;
    };
    const auto rebaseLoad = [&](const Expr &expr) {
      return expr.is(Op::Load) ? expr.with({rebased(expr[0])}) : expr;
    };
    for (Access &access : statement.accesses)
      if (access.address)
        access.address = rebased(rewrite(replace(access.address, values), rebaseLoad));
    const Block loads = rewriteExprs(replace(statement.body, values), rebaseLoad);
    statement.body = rewriteStmts(loads, [&](const Stmt &stmt) -> Block {
      const auto *store = stmt.as<Store>();
      return {store ? Store{rebased(store->address), store->value, store->access} : stmt};
    });
  }
};

} // namespace

std::optional<ArrayId> arrayOf(const Model &model, const Expr &address) {
  const Expr &base = address.is(Op::Offset) ? address[0] : address;
  for (const auto &[id, array] : llvm::enumerate(model.arrays))
    if (array.pointer && array.pointer == base.var())
      return id;
  return std::nullopt;
}

std::vector<const Access *> accessesOf(const Statement &statement, const Expr &load,
                                       bool areWrites) {
  std::vector<const Access *> found;
  for (const Access &access : statement.accesses)
    if (access.isWrite == areWrites && access.address && access.address == load[0] &&
        access.type == load.type())
      found.push_back(&access);
  return found;
}

const Var &rootVariableOf(const Model &model, ArrayId id) {
  const Array &array = model.arrays[id];
  if (array.rows)
    return rootVariableOf(model, array.rows->table);
  return array.pointer ? array.pointer : array.source;
}

std::optional<Fold> scatterFoldOf(const Model &model, ArrayId array) {
  if (llvm::any_of(model.loops, [](const AffineLoop &loop) { return loop.source.vouchedFor; }))
    return std::nullopt;
  std::optional<Fold> fold;
  bool isScattered = false;
  for (const Statement &statement : model.statements)
    for (const Access &access : statement.accesses) {
      if (access.array != array)
        continue;
      if (!access.update || (fold && fold != access.update))
        return std::nullopt;
      fold = access.update;
      isScattered |= !access.isAffine;
    }
  return isScattered ? fold : std::nullopt;
}

bool mayExitEarly(const Model &model, const std::vector<StatementId> &statements) {
  return llvm::any_of(statements,
                      [&](StatementId id) { return model.statements[id].mayExitEarly; });
}

Refusable<Model> buildModel(const poly::Context &context, const Region &region,
                            Precision precision) {
  Model model{region, Symbols(context.get())};
  if (std::optional<Refusal> refusal = ModelBuilder(context.get(), model, precision).run())
    return *refusal;
  return model;
}

void print(llvm::raw_ostream &out, const Model &model) {
  for (const Array &array : model.arrays) {
    out << (array.kind == Array::Kind::Scalar ? "scalar "
            : array.rows                      ? "rows "
                                              : "array ")
        << array.name;
    for (const std::string &size : array.sizes)
      out << (&size == &array.sizes.front() ? "[*][" : "[") << size << ']';
    if (array.span)
      out << ", bytes " << toString(array.span->low) << " to " << toString(array.span->high);
    out << '\n';
  }
  for (const Assumption &assumption : model.assumptions)
    out << "assume " << toString(assumption.holds) << ": " << assumption.what << '\n';
  for (const Statement &statement : model.statements) {
    out << "statement " << poly::toString(statement.domain) << '\n';
    for (const Access &access : statement.accesses) {
      out << (access.isCertain ? "  " : "  may ") << (access.isWrite ? "write " : "read ");
      if (access.update)
        out << "(update " << nameOf(*access.update) << ") ";
      isl::map elements = access.elements.gist_domain(statement.domain);
      for (unsigned subscript = 0; subscript < elements.range_tuple_dim(); ++subscript)
        elements =
            isl::manage(isl_map_set_dim_name(elements.release(), isl_dim_out, subscript, nullptr));
      out << poly::toString(elements) << '\n';
    }
    print(out, statement.body, 1);
  }
}

} // namespace parcc
