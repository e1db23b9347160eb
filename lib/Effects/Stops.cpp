#include "Stops.h"
#include "Extents.h"
#include "Liveness.h"
#include "Words.h"

using namespace llvm;

namespace parcc::effects {
namespace {

bool checkBounds(const Iteration &iteration, const Section &section, Symbolic &values,
                 std::vector<Check> &checks) {
  const Value *base = getUnderlyingObject(section.access->touch.address, 0);
  const std::optional<Spelling> size = spellExtent(iteration, base, values, Among::Least);
  const std::optional<Hull> hull =
      size ? hullOf(section, values, values.of(base), false) : std::nullopt;
  if (!hull)
    return false;
  addCheck(checks,
           {"parcc_is_within(" + hull->low.text + ", " + hull->high.text + ", " + size->text + ')',
            "all stores to " + iteration.describe(*section.access) + " are within its bounds"},
           {hull->low, hull->high, *size});
  return true;
}

} // namespace

std::optional<Refusal> checkStops(const Iteration &iteration, Symbolic &values,
                                  const std::map<unsigned, Role> &roles,
                                  function_ref<bool(const Access &)> isInspected,
                                  std::vector<Check> &checks) {
  const Summary &summary = *iteration.summary;
  const PointsTo &facts = iteration.facts;
  const auto refuse = [&](std::initializer_list<Effect> effects, const std::string &why) {
    const auto &[at, effect] = *find_if(
        summary.causes, [&](const auto &cause) { return is_contained(effects, cause.second); });
    const bool ends = effect != Effect::Throws && effect != Effect::RunsShort;
    return iteration.refuse(Reason::SideEffect, *at, summary.has(effect),
                            why + ", when an iteration " + (ends ? "ends the program" : "throws"));
  };
  const bool throws = summary.has(Effect::Throws) || summary.has(Effect::RunsShort);
  const bool isCaught = throws && mayBeCaught(iteration);
  const bool setsVariables =
      iteration.body.mark.isCounterOuter ||
      any_of(make_second_range(roles), [](Role role) { return role != Role::Constant; });
  if (throws && iteration.body.mark.isInTry && setsVariables)
    return refuse({Effect::Throws, Effect::RunsShort},
                  "a handler may read a variable that the loop sets");

  const auto findObserver = [&](ArrayRef<Located> nodes,
                                const std::string &name) -> std::optional<Refusal> {
    const std::string seen = " may see what other iterations store to " + name;
    const auto isAny = [&](auto test) { return any_of(nodes, test); };
    if ((summary.has(Effect::Exits) || isCaught) &&
        isAny([&](Located each) { return facts.isReadAtEnd(each, false); }))
      return refuse({Effect::Exits, Effect::Throws, Effect::RunsShort}, "an exit handler" + seen);
    if (summary.has(Effect::Exits) && facts.isOpen() &&
        isAny([&](Located each) { return facts.mayBe(each, flag::external, iteration.callers); }))
      return refuse({Effect::Exits}, "an exit handler in another file" + seen);
    if ((summary.has(Effect::Aborts) || throws) &&
        isAny([&](Located each) { return facts.isReadAtEnd(each, true); }))
      return refuse({Effect::Aborts, Effect::Throws, Effect::RunsShort}, "a signal handler" + seen);
    if (isCaught && isAny([&](Located each) { return isReadAfterThrow(iteration, each.node); }))
      return refuse({Effect::Throws, Effect::RunsShort}, "a handler or a destructor" + seen);
    return std::nullopt;
  };
  for (const auto &[input, argument] : zip(iteration.body.inputs, iteration.marker.args()))
    if (input.variable && !input.isByValue &&
        (roles.contains(input.variable->number) ||
         (input.variable->number == iteration.body.mark.counter &&
          iteration.body.mark.isCounterOuter)))
      if (std::optional<Refusal> refusal =
              findObserver(Located{&iteration.owner, iteration.owner.cellOf(argument).node},
                           quoted(input.variable->name)))
        return refusal;
  for (const Input &input : iteration.body.inputs)
    if (input.global)
      if (std::optional<Refusal> refusal =
              findObserver(Located{&iteration.owner, iteration.owner.cellOf(input.global).node},
                           quoted(input.variable->name)))
        return refusal;
  for (const Access &access : iteration.accesses) {
    if (!access.touch.isWrite)
      continue;
    if (auto refusal = findObserver(iteration.imagesOf(access.node), iteration.describe(access)))
      return refusal;
    // A program may count on these to end a loop before the end of an array.
    if ((summary.has(Effect::Quits) || summary.has(Effect::Throws)) && !isInspected(access))
      for (const auto sections = sectionsOf(access, values);
           const Section &section : sections.value())
        if (!checkBounds(iteration, section, values, checks))
          return refuse({Effect::Quits, Effect::Throws},
                        "later iterations may store past the end of " + iteration.describe(access));
  }
  return std::nullopt;
}

} // namespace parcc::effects
