// Each test breaks one rule in a plan that the verifier has accepted.
#include "parcc/Target/Target.h"
#include <gtest/gtest.h>

namespace parcc {
namespace {
using namespace ir;

/// Plans loops over `i` and `j`, on arrays that are distinct objects.
class Verifier : public testing::Test {
protected:
  const poly::Context context{Settings().islBudget};
  const Var n = makeVar("n", Type::I64), i = makeVar("i", Type::I64), j = makeVar("j", Type::I64),
            k = makeVar("k", Type::I64), a = makeVar("a", Type::Ptr), b = makeVar("b", Type::Ptr),
            c = makeVar("c", Type::Ptr), home = makeVar("home", Type::Ptr),
            s = makeVar("s", Type::F64);
  std::optional<Model> model;
  std::optional<Dependences> dependences;
  Steps steps;
  FloatMode mode = FloatMode::Fast;
  const Target *target = &threadsTarget();

  static Expr at(const Var &array, const Expr &index) {
    return load(Type::F64, offset(array, index, sizeOf(Type::F64)));
  }
  Expr at(const Var &array, const Expr &row, const Expr &column) const {
    return at(array, row * n + column);
  }
  static Stmt set(const Expr &element, const Expr &value) { return Store{element[0], value}; }
  Stmt over(const Var &counter, const Block &body) const {
    return For{counter, i64(1), n - i64(1), 1, body};
  }

  void plan(const Block &body, const Var &scalar = {}) {
    Region region{.id = "test",
                  .name = "test",
                  .place = {},
                  .inputs = {{n}},
                  .promotedScalars = {},
                  .extents = {},
                  .body = body};
    for (const Var &array : {a, b, c, home})
      region.inputs.push_back({array, Provenance::Object});
    region.promotedScalars.push_back({scalar ? scalar : s, home, boolean(true), {}});
    model = *buildModel(context, region, Precision::Exact);
    dependences.emplace(computeDependences(*model));
    const Refusable<Plan> made =
        makePlan(context, *dependences, *target, {.floatMode = mode}, Reordering::Full);
    ASSERT_TRUE(made) << made.refusal().message;
    steps = made->steps;
    ASSERT_EQ(complaint(), "");
  }

  void planCopyAndShift() {
    plan({over(i, {set(at(a, i), at(c, i))}), over(j, {set(at(b, j), at(a, j - i64(1)))})});
  }
  /// The rows are independent, and each is a recurrence.
  void planRows() {
    plan({over(i, {over(j, {set(at(a, i, j), at(a, i, j - i64(1)) * at(b, i, j))})})});
    phase() = {Phase::Kind::Forall, 0, {0}, sourceForest(*model, {0}, 0), {{hyperplane(0)}}, 1};
    ASSERT_EQ(complaint(), "");
  }
  void planSum() { plan({over(i, {Assign{s, s + at(a, i)}})}); }
  void planScan() { plan({over(i, {Assign{s, s + at(a, i)}, set(at(b, i), s)})}); }
  void planProduct() {
    plan({over(i,
               {over(j, {over(k, {set(at(c, i, j), at(c, i, j) + at(a, i, k) * at(b, k, j))})})})});
    ASSERT_TRUE(phase().contracted);
  }

  Phase &phase(std::size_t step = 0) { return steps.at(step).phase.value(); }
  Relaxation &relaxation() { return phase().relaxations.at(0); }
  Hyperplane hyperplane(LoopIndex loop) const {
    return hyperplaneOf(*model, loop, model->loops[loop].statements);
  }
  static Hyperplane reversed(Hyperplane hyperplane) {
    for (auto &[id, value] : hyperplane.values)
      value = value.neg();
    return hyperplane;
  }

  std::string complaint() const {
    try {
      verifyPlan(*dependences, {target, *model, steps, 0, {}}, {.floatMode = mode});
      return "";
    } catch (const InternalError &error) {
      return error.what();
    }
  }
};

constexpr const char *invalid = "a loop does not meet the conditions of its relaxation";

TEST_F(Verifier, RejectsUnrollAndJamAcrossADiagonal) {
  plan({over(i, {over(j, {set(at(a, i, j), at(a, i - i64(1), j + i64(1)))})})});
  steps = {{Phase{Phase::Kind::Single, 0, {0}, sourceForest(*model, {0}, 0)}}};
  ASSERT_EQ(complaint(), "");
  phase().body.front().unrollAndJam = 4;
  EXPECT_EQ(complaint(), "unroll-and-jam joins two dependent instances");
}

TEST_F(Verifier, RejectsAStrategyWithoutItsPattern) {
  planCopyAndShift();
  ScheduleTree &loop = phase().body.front();
  loop.strategy = ScheduleTree::Strategy::Screening;
  EXPECT_EQ(complaint(), "a loop is screened that selects nothing");
  loop.strategy = ScheduleTree::Strategy::BranchlessCompaction;
  EXPECT_EQ(complaint(), "a loop is compacted that is no filter");
  loop.strategy = ScheduleTree::Strategy::VectorAccumulators;
  loop.mayRegroup = false;
  EXPECT_EQ(complaint(), "a loop that must keep its order has several accumulators");
}

TEST_F(Verifier, RejectsAKernelThatDropsASum) {
  target = &cudaTarget();
  planSum();
  phase().kernel = MapKernel();
  EXPECT_EQ(complaint(), "a kernel drops its threads' partial results");
}

TEST_F(Verifier, RejectsAnEpilogueThatMustWait) {
  target = &cudaTarget();
  plan({over(i, {set(at(a, i), at(c, i))}), set(at(b, i64(0)), at(a, i64(1)))});
  phase().epilogue = phase(1).body;
  EXPECT_EQ(complaint(), "a statement also runs as an epilogue");
  phase(1).kernel = SerialKernel{phase().statements};
  EXPECT_EQ(complaint(), "an epilogue does not wait for the threads that it depends on");
}

TEST_F(Verifier, RejectsAKernelOfAnotherKind) {
  planRows();
  phase().kernel = WavefrontKernel();
  EXPECT_EQ(complaint(), "a kernel does not run its kind of phase");
  phase().kernel = ContractionKernel{Type::F64, 2, 4};
  EXPECT_EQ(complaint(), "a kernel has no contraction to run");
  phase().kernel = WarpKernel();
  EXPECT_EQ(complaint(), "the lanes of a warp share a loop that carries a value");
  phase().kernel = StagedKernel{{0, 1}, {{&model->statements[0].accesses.back(), {}, false}}};
  EXPECT_EQ(complaint(), "a kernel writes an array that it has staged");
}

TEST_F(Verifier, RejectsAMissingStatement) {
  planCopyAndShift();
  steps.pop_back();
  EXPECT_EQ(complaint(), "the plan does not run each statement once");
}

TEST_F(Verifier, RejectsAStatementTwiceInOneBody) {
  planRows();
  phase().body.push_back(ScheduleTree(phase().body.front()));
  EXPECT_NE(complaint(), "");
}

TEST_F(Verifier, RejectsReversedPhases) {
  planCopyAndShift();
  std::swap(steps[0], steps[1]);
  EXPECT_EQ(complaint(), "the plan reverses two dependent statements");
}

TEST_F(Verifier, RejectsAMissingBarrier) {
  planCopyAndShift();
  steps[1].barrierBefore = false;
  EXPECT_EQ(complaint(), "a dependence between phases crosses no barrier");
}

TEST_F(Verifier, RejectsTheBodyOfAnotherPhase) {
  planCopyAndShift();
  phase().body = phase(1).body;
  EXPECT_EQ(complaint(), "a phase does not hold its statements");
}

TEST_F(Verifier, RejectsAWrongDepth) {
  planRows();
  phase().depth = 1;
  EXPECT_EQ(complaint(), "a phase is at another depth than it says");
}

TEST_F(Verifier, RejectsSteppingThroughAnotherLoop) {
  planCopyAndShift();
  steps[0] = Step{.loop = 1, .steps = {steps[0]}};
  EXPECT_EQ(complaint(), "a statement is in a loop that is not its own");
}

TEST_F(Verifier, RejectsAParallelPhaseWithoutAxes) {
  planRows();
  phase().axes.clear();
  EXPECT_EQ(complaint(), "a parallel phase needs an axis");
}

TEST_F(Verifier, RejectsSharingALoopThatCarries) {
  planRows();
  phase().axes = {{hyperplane(1)}};
  EXPECT_EQ(complaint(), "a dependence crosses workers without a wait");
}

TEST_F(Verifier, RejectsAReversedAxis) {
  planRows();
  phase().axes.push_back({reversed(hyperplane(1))});
  EXPECT_EQ(complaint(), "a dependence runs against an axis");
}

TEST_F(Verifier, RejectsAReversedLoop) {
  planRows();
  phase().body[0].children[0].hyperplane = reversed(hyperplane(1));
  EXPECT_EQ(complaint(), "a loop of the plan runs against a dependence");
}

TEST_F(Verifier, RejectsAMissingLoop) {
  planRows();
  phase().body[0].children = {ScheduleTree{.statement = 0}};
  EXPECT_EQ(complaint(), "the plan leaves two dependent instances unordered");
}

TEST_F(Verifier, RejectsAFalseMarkOfIndependence) {
  planRows();
  phase().body[0].children[0].carriesMemory = false;
  EXPECT_EQ(complaint(), "a loop that is marked independent carries a dependence");
}

TEST_F(Verifier, RejectsRegroupingWhatIsNoUpdate) {
  planRows();
  phase().body[0].children[0].mayRegroup = true;
  EXPECT_EQ(complaint(), "a loop that may be regrouped carries more than updates");
}

TEST_F(Verifier, RejectsATrapezoidThatIsTooSteep) {
  planRows();
  phase().kind = Phase::Kind::Trapezoids;
  phase().axes.push_back({hyperplane(1), 0, ReverseSkew{1, {{0, 0}}}});
  phase().sharedAxes = 2;
  EXPECT_EQ(complaint(), "a dependence enters a trapezoid from its neighbour");
}

TEST_F(Verifier, RejectsAContractionThatReadsWhatItWrites) {
  planRows();
  phase().contracted = {phase().body, {{.statement = 0, .row = 0, .column = 1}}};
  EXPECT_EQ(complaint(), "a contraction reads what it writes");
}

TEST_F(Verifier, RejectsAContractionOutOfOrder) {
  planProduct();
  phase().contracted->body = {ScheduleTree{.statement = 0}};
  EXPECT_EQ(complaint(), "the plan leaves two dependent instances unordered");
}

TEST_F(Verifier, RejectsAPrivateArrayThatFeedsAPipeline) {
  planRows();
  phase().kind = Phase::Kind::Pipeline;
  phase().axes.push_back({hyperplane(1)});
  phase().sharedAxes = phase().relaxedLoops = 2;
  ASSERT_EQ(complaint(), "");
  phase().relaxations = {{dependences->all.front().array, Relaxation::Kind::Private}};
  EXPECT_EQ(complaint(), "a pipeline passes values through a private variable");
}

TEST_F(Verifier, RejectsAMissingRelaxation) {
  planSum();
  phase().relaxations.clear();
  EXPECT_EQ(complaint(), "a dependence crosses workers without a wait");
}

TEST_F(Verifier, RejectsARelaxationInASerialPhase) {
  planSum();
  phase().kind = Phase::Kind::Single;
  phase().axes.clear();
  EXPECT_EQ(complaint(), "only a parallel loop can be relaxed");
}

TEST_F(Verifier, RejectsExpandingASum) {
  planSum();
  phase().expanded = {relaxation().array};
  EXPECT_EQ(complaint(), "a variable is expanded that is not a temporary");
}

TEST_F(Verifier, RejectsAnotherFold) {
  planSum();
  relaxation().fold = Fold::Max;
  EXPECT_EQ(complaint(), invalid);
}

TEST_F(Verifier, RejectsASumAsAnyOtherKind) {
  planSum();
  const ArrayId sum = relaxation().array;
  using enum Relaxation::Kind;
  for (const Relaxation::Kind kind : {Private, Selection, Companion, Compaction, Vouched}) {
    relaxation() = {sum, kind};
    EXPECT_EQ(complaint(), invalid);
  }
}

TEST_F(Verifier, RejectsAReductionWhoseRunningValueIsUsed) {
  planScan();
  relaxation().kind = Relaxation::Kind::Reduction;
  EXPECT_EQ(complaint(), invalid);
}

TEST_F(Verifier, RejectsAGroupingThatTheModeForbids) {
  planScan();
  mode = FloatMode::Reproducible;
  EXPECT_EQ(complaint(), invalid);
}

TEST_F(Verifier, RejectsLosingTheLastValue) {
  plan({over(i, {Assign{s, at(a, i)}, set(at(b, i), s * s)})});
  relaxation().keepsLast = false;
  EXPECT_EQ(complaint(), invalid);
}

TEST_F(Verifier, RejectsAnotherPreference) {
  plan({over(i, {If{less(at(a, i), s), {Assign{s, at(a, i)}}}})});
  relaxation().preference.value().comparison = Op::LessEqual;
  EXPECT_EQ(complaint(), invalid);
}

TEST_F(Verifier, RejectsAnUncheckedReadAhead) {
  const Var all = makeVar("all", Type::Bool);
  plan({over(i, {Assign{all, both(all, less(at(a, i), at(b, i)))}})}, all);
  relaxation().readsAhead.pop_back();
  EXPECT_EQ(complaint(), invalid);
}

} // namespace
} // namespace parcc
