#include "Session.h"
#include "Promises.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {
namespace {

Block launchSingle(Session &session, const Phase &phase) {
  Lowering &lowering = session.lowering;
  const Block code = Loops(lowering, phase, {}).write([&](StatementId id) {
    return lowering.model.statements[id].body;
  });
  return {session.launch("serial", "One thread runs " + describe(lowering.model, phase) + '.',
                         Partials(lowering, phase, false).withScalars(code), {i64(1)}, {i64(1)})};
}

struct Launcher {
  Session &session;
  const Phase &phase;

  Block operator()(const SerialKernel &) const { return launchSingle(session, phase); }
  Block operator()(const WavefrontKernel &) const { return launchWavefront(session, phase); }
  Block operator()(const ReductionKernel &) const { return launchWithPartials(session, phase); }
  Block operator()(const StagedKernel &kernel) const {
    return launchStaged(session, phase, kernel);
  }
  Block operator()(const ContractionKernel &kernel) const {
    return launchProduct(session, phase, kernel);
  }
  Block operator()(const MapKernel &) const {
    if (phase.contracted)
      session.lowering.note(applied::ThreadPerResult{});
    return launchMap(session, phase);
  }
  Block operator()(const WarpKernel &) const {
    const std::optional<Block> block = launchWarps(session, phase);
    return block ? *block : launchMap(session, phase);
  }
};

} // namespace

Expr builtIn(const std::string &name, unsigned dimension) {
  return cast(Type::I64, symbol(Type::U32, name + '.' + static_cast<char>('x' + dimension)));
}

Stmt syncThreads() { return Invoke{"__syncthreads", {}}; }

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
  return std::visit(Launcher{session, phase}, phase.kernel.value());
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
