#include "Unknowns.h"
#include "Words.h"

using namespace llvm;

namespace parcc::effects {
namespace {

std::pair<std::string, Cause> describeCallOf(const Function &callee) {
  const StringRef symbol = callee.getName();
  if (symbol == "__cxa_throw" || symbol == terminateMarker)
    return {"it may end the program by way of 'std::terminate'", Cause::Other};
  if (symbol == opaqueMarker)
    return {"it calls code under OpenMP, or under a pragma, attribute or flag that is not known",
            Cause::Other};
  if (symbol == "__errno_location")
    return {"it uses 'errno'", Cause::Other};
  if (symbol.starts_with("__cxa_guard"))
    return {"it may initialize a static variable", Cause::Other};
  const std::string full = sourceName(callee);
  StringRef name = full;
  // glibc renames its scanf.
  if (name.starts_with("__isoc"))
    name = name.drop_front(2).split('_').second;
  const std::string calls = "it calls " + quoted(name);
  if (callee.hasFnAttribute(usersAttribute))
    return {calls + ", whose body parcc cannot see", Cause::UnseenCallee};
  if (name.contains("istream") ||
      is_contained({"scanf", "fscanf", "getc", "fgetc", "getchar", "fgets", "fread", "getline"},
                   name))
    return {calls + ", which reads its input in order", Cause::Input};
  if (name == "rand" || name == "random" || name.ends_with("rand48"))
    return {calls + ", whose every result depends on the call before", Cause::RandomState};
  return {calls + ", whose effects must keep their order", Cause::Other};
}

std::pair<std::string, Cause> describe(const Instruction &origin) {
  const auto *call = dyn_cast<CallBase>(&origin);
  if (origin.isAtomic())
    return {"it uses an atomic operation", Cause::Atomic};
  if (!call)
    return {origin.isVolatile() ? "it uses a volatile object"
                                : "it has an effect that is not known",
            Cause::Other};
  if (call->isInlineAsm())
    return {"it has inline assembly", Cause::Other};
  if (call->getIntrinsicID() == Intrinsic::threadlocal_address)
    return {"it uses " + quoted(sourceName(*cast<GlobalValue>(call->getArgOperand(0)))) +
                ", of which each thread has its own",
            Cause::Other};
  if (const auto *callee = dyn_cast<Function>(call->getCalledOperand()))
    return describeCallOf(*callee);
  return {"it calls through a pointer that may lead to a function that parcc cannot see",
          Cause::UnseenCallee};
}

} // namespace

Refusal refuseUnknown(const Iteration &iteration, const Instruction &at,
                      const Instruction &origin) {
  const auto [message, cause] = describe(origin);
  Refusal refusal =
      iteration.refuse(isa<CallBase>(at) ? Reason::Call : Reason::SideEffect, at, &origin, message);
  return cause == Cause::Other ? refusal : std::move(refusal).because(cause);
}

} // namespace parcc::effects
