#include "Session.h"
#include "Filling.h"
#include "Promises.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {
namespace {

Block serialCodeOf(Lowering &lowering, const Phase &phase) {
  return Partials(lowering, phase, false).withScalars(instancesOf(lowering, phase, {}));
}

struct Launcher {
  Session &session;
  const Phase &phase;

  Block operator()(const SerialKernel &kernel) const {
    Lowering &lowering = session.lowering;
    const Phase host{Phase::Kind::Forall, phase.depth, kernel.follows, {}};
    const auto launch = [&]() -> Block {
      return {session.launch("serial", "One thread runs " + describe(lowering.model, phase) + '.',
                             serialCodeOf(lowering, phase), {i64(1)}, {i64(1)})};
    };
    return branch(kernel.follows.empty() ? boolean(true) : negation(hasInstances(lowering, host)),
                  launch, [] { return Block(); });
  }
  Block operator()(const WavefrontKernel &kernel) const {
    return launchWavefront(session, phase, kernel);
  }
  Block operator()(const ReductionKernel &kernel) const {
    return launchWithPartials(session, phase, kernel);
  }
  Block operator()(const StagedKernel &kernel) const {
    return launchStaged(session, phase, kernel);
  }
  Block operator()(const ContractionKernel &kernel) const {
    return launchProduct(session, phase, kernel);
  }
  Block operator()(const MapKernel &kernel) const {
    if (phase.contracted)
      session.lowering.note(applied::ThreadPerResult{});
    return kernel.vectors ? launchVectors(session, phase, *kernel.vectors)
                          : launchMap(session, phase);
  }
  Block operator()(const WarpKernel &kernel) const { return launchWarps(session, phase, kernel); }
};

} // namespace

Expr builtIn(const std::string &name, unsigned dimension) {
  return cast(Type::I64, symbol(Type::U32, name + '.' + static_cast<char>('x' + dimension)));
}

Stmt syncThreads() { return Invoke{"__syncthreads", {}}; }

Block instancesOf(Lowering &lowering, const Phase &phase, const std::vector<Window> &windows) {
  return Loops(lowering, phase, windows).write([&](StatementId id) {
    return lowering.model.statements[id].body;
  });
}

Block withEpilogue(Lowering &lowering, const Phase &phase, Block body) {
  Expr position = i64(0);
  for (const unsigned dimension : {0, 1, 2})
    position = position + builtIn("blockIdx", dimension) + builtIn("threadIdx", dimension);
  if (!phase.epilogue.empty())
    append(body, when(equal(position, i64(0)),
                      serialCodeOf(lowering, {Phase::Kind::Single, phase.depth,
                                              statementsOf(phase.epilogue), phase.epilogue})));
  return body;
}

Var Session::reserve(const std::string &name, std::optional<Type> element, const Expr &bytes) {
  Var pointer = makeVar(name, Type::Ptr, element);
  host.push_back(Invoke{"parcc_cuda_allocate", {handle, bytes}, pointer});
  return pointer;
}

Var Session::deviceCopyOf(ArrayId scalar) {
  const Array &array = lowering.model.arrays[scalar];
  if (!deviceCopies.contains(scalar))
    deviceCopies[scalar] = makeVar(array.name + "_device", Type::Ptr, array.source->type);
  return deviceCopies[scalar];
}

Stmt Session::launch(const std::string &role, const std::string &comment, const Block &body,
                     std::vector<Expr> grid, std::vector<Expr> block, std::int64_t residentBlocks) {
  Substitution onDevice;
  const VarSet used = readVars(body);
  for (const auto &[id, home] : lowering.homes)
    if (used.contains(home))
      onDevice[home] = deviceCopyOf(id);
  const Invoke kernel = lowering.outline(FunctionKind::Kernel, role, comment, body, onDevice);
  const Launch launch{handle, kernel.function, std::move(grid), std::move(block), kernel.arguments};
  Function &function = lowering.nest.program.functions.back();
  function.residentBlocks = residentBlocks;
  function.blockThreads = launch.block.front().asInteger().value_or(0);
  lowering.nest.remark.kernels.push_back(describeKernel(lowering, function, launch));
  dropUnsafeRestrict(function);
  if (lowering.settings.floatMode == FloatMode::Strict)
    function.body = withExplicitRounding(function.body);
  return launch;
}

Block launchPhase(Session &session, const Phase &phase) {
  const auto whole = [&] { return std::visit(Launcher{session, phase}, phase.kernel.value()); };
  return phase.split ? launchSplit(session, phase, whole) : whole();
}

/// The threads' copies start from the whole of a local array, of which the loops may set only a
/// part.
Block clearClonedLocals(Session &session) {
  constexpr std::int64_t threads = 256;
  Block launches;
  for (const ArrayId id : session.cloned) {
    const Array &array = session.lowering.model.arrays[id];
    if (array.kind != Array::Kind::Local)
      continue;
    const Expr bytes = let(launches, array.name + "_bytes", array.span.value().high);
    Block body;
    const Expr byte = let(body, "byte", builtIn("blockIdx") * i64(threads) + builtIn("threadIdx"));
    append(body,
           when(less(byte, bytes), {Store{offset(array.pointer, byte, 1), constant(Type::U8, 0)}}));
    launches.push_back(session.launch("zero", "Clears " + array.name + '.', body,
                                      {ceilDiv(bytes, i64(threads))}, {i64(threads)}));
  }
  return launches;
}

} // namespace parcc::lowering
