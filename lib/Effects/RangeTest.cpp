#include "RangeTest.h"
#include "Apartness.h"

using namespace llvm;

namespace parcc::effects {
namespace {

/// Past these a loop stays serial, so that neither parcc nor the checks take long.
constexpr std::size_t mostPairs = 20'000, mostChecks = 48;
/// With more sections than this, a check on whole rows is not worth a try at a proof without it.
constexpr std::size_t fewSections = 24;

/// The sections whose addresses are computed from one pointer.
struct Group {
  Polynomial base;
  bool isPrivate;
  std::vector<Section> exact = {}, rows = {};
  std::vector<Section> unmerged = {};
};

Polynomial baseOf(Polynomial address, const Symbolic &values) {
  std::erase_if(address.terms, [&](const auto &term) {
    const Value *value = term.first.size() == 1 ? values.valueOf(term.first.front()) : nullptr;
    return !value || !value->getType()->isPointerTy() ||
           values.kindOf(term.first.front()) == Symbolic::Kind::Variant;
  });
  return address;
}

bool isWrite(const Section &section) { return section.access->touch.isWrite; }

class RangeTest {
public:
  RangeTest(const Iteration &iteration, Symbolic &values, std::optional<std::int64_t> step,
            std::vector<Check> &checks)
      : iteration(iteration), values(values), step(step), checks(checks) {}

  std::optional<Conflict> run(function_ref<Sharing(const Access &)> sharingOf) {
    for (const Access &access : iteration.accesses) {
      const Access *write = iteration.findWriteTo(access.node);
      const Sharing sharing = write ? sharingOf(access) : Sharing::Shared;
      if (!write || sharing == Sharing::Inspected)
        continue;
      const std::optional<std::vector<Section>> own = sectionsOf(access, values);
      if (!own)
        return Conflict{access.touch.isWrite ? &access : write, &access};
      for (const Section &section : *own)
        for (const Section &part : splitChoices(section, values))
          add(part, sharing == Sharing::Private);
    }
    for (const Group &group : groups)
      if (!group.isPrivate && !checkWithin(group))
        return conflict;
    for (const Group &written : groups)
      for (const Group &other : groups)
        if (&written != &other && !(written.isPrivate && other.isPrivate) &&
            (!checkBetween(written, other) || checks.size() > mostChecks))
          return conflict;
    return std::nullopt;
  }

private:
  const Iteration &iteration;
  Symbolic &values;
  std::optional<std::int64_t> step;
  std::vector<Check> &checks;
  std::vector<Group> groups;
  std::size_t pairs = 0;
  Conflict conflict = {}; ///< the pair that was compared last

  void add(const Section &section, bool isPrivate) {
    const Polynomial base = baseOf(section.start, values);
    auto group = find_if(groups, [&](const Group &each) {
      return each.base == base && each.isPrivate == isPrivate;
    });
    if (group == groups.end())
      group = groups.insert(group, {base, isPrivate});
    merge(group->exact, section);
    merge(group->rows, widenToRow(section, values));
    group->unmerged.push_back(section);
  }

  bool mayAlias(const Section &first, const Section &second) const {
    return iteration.mayAlias(first.access->node, second.access->node);
  }

  bool addOrder(const Section &earlier, const Section &later, Obligations &all) {
    std::optional<Obligations> own =
        ++pairs > mostPairs ? std::nullopt
                            : whenApart(earlier, later, values, step, iteration.body.mark.countsUp);
    return own && (all.merge(*own), true);
  }

  /// Compares each write among the first sections with each of the others, moved by `shift`.
  std::optional<Obligations> compare(ArrayRef<Section> first, ArrayRef<Section> others,
                                     const Polynomial &shift) {
    const bool areSame = first.data() == others.data();
    Obligations all;
    // A write that meets itself gives the plainest reason.
    for (const Section &write : make_filter_range(first, isWrite))
      if (conflict = {write.access, write.access}; areSame && !addOrder(write, write, all))
        return std::nullopt;
    for (const Section &write : make_filter_range(first, isWrite))
      for (const Section &other : others) {
        if ((areSame && isWrite(other) && &other <= &write) || !mayAlias(write, other))
          continue;
        conflict = {write.access, other.access};
        Section moved = other;
        moved.start = other.start + shift;
        if (!addOrder(write, moved, all) || !addOrder(moved, write, all))
          return std::nullopt;
      }
    return all;
  }

  /// As if both groups had one base.
  std::optional<Obligations> compare(const Group &written, const Group &other) {
    const Polynomial shift = written.base - other.base;
    std::optional<Obligations> byRows = compare(written.rows, other.rows, shift);
    if (byRows && (byRows->empty() || written.exact.size() + other.exact.size() > fewSections))
      return byRows;
    const std::optional<Obligations> exactly = compare(written.exact, other.exact, shift);
    return exactly ? exactly : byRows;
  }

  bool checkWithin(const Group &group) {
    const std::optional<Obligations> needs = compare(group, group);
    if (!needs || needs->empty())
      return needs.has_value();
    const Spelling spelling = spell(*needs, values);
    addCheck(checks,
             {spelling.text,
              "the iterations use different parts of " + iteration.describe(*conflict.write)},
             spelling);
    return true;
  }

  /// The two must not overlap at all, or else be one array that is updated in place.
  bool checkBetween(const Group &written, const Group &other) {
    std::vector<Section> writes, others;
    for (const Section &write : make_filter_range(written.unmerged, isWrite))
      if (any_of(other.exact, [&](const Section &each) { return mayAlias(write, each); }))
        writes.push_back(write);
    // Two writes are compared when their groups come in this order.
    for (const Section &each : other.unmerged)
      if ((&written < &other || !isWrite(each)) &&
          any_of(writes, [&](const Section &write) { return mayAlias(write, each); }))
        others.push_back(each);
    if (others.empty())
      return true;
    const Conflict overlap{writes.front().access, others.front().access};
    conflict = overlap;
    const std::optional<Hull> first = hullOf(writes, values), second = hullOf(others, values);
    if (!first || !second)
      return false;
    const std::string name = iteration.describe(*overlap.write),
                      otherName = iteration.describe(*overlap.other);
    Check check{"parcc_are_apart(" + first->low.text + ", " + first->high.text + ", " +
                    second->low.text + ", " + second->high.text + ')',
                name == otherName ? "the parts of " + name + " do not overlap"
                                  : name + " does not overlap " + otherName};
    std::vector<Spelling> uses = {first->low, first->high, second->low, second->high};
    if (const std::optional<Spelling> inPlace = whenInPlace(written, other)) {
      check.condition += " || (" + inPlace->text + ')';
      uses.push_back(*inPlace);
    }
    conflict = overlap;
    addCheck(checks, check, uses);
    return true;
  }

  std::optional<Spelling> whenInPlace(const Group &written, const Group &other) {
    const Polynomial gap = written.base - other.base;
    std::optional<Obligations> needs =
        written.isPrivate || other.isPrivate || gap.terms.size() != 2 || !values.spell(gap)
            ? std::nullopt
            : compare(written, other);
    if (!needs)
      return std::nullopt;
    Spelling same = values.spell(gap).value();
    const Spelling rest = spell(*needs, values);
    same.text += " == 0" + (needs->empty() ? "" : " && " + rest.text);
    append_range(same.guards, rest.guards);
    return same;
  }
};

} // namespace

std::optional<Conflict> findConflict(const Iteration &iteration, Symbolic &values,
                                     std::optional<std::int64_t> step,
                                     function_ref<Sharing(const Access &)> sharingOf,
                                     std::vector<Check> &checks) {
  return RangeTest(iteration, values, step, checks).run(sharingOf);
}

std::optional<Conflict> findCertainConflict(const Iteration &iteration, Symbolic &values,
                                            std::optional<std::int64_t> step) {
  const auto isPlain = [&](const Access &access) {
    return isa<LoadInst, StoreInst>(access.at) && !access.at->isAtomic() &&
           values.isAlwaysRun(access.at->getParent());
  };
  for (const Access &write : make_filter_range(iteration.accesses, isPlain))
    for (const Access &read : make_filter_range(iteration.accesses, isPlain)) {
      if (!write.touch.isWrite || read.touch.isWrite || write.node != read.node)
        continue;
      const Polynomial address = values.of(write.touch.address);
      const auto gap = (address - values.of(read.touch.address)).asConstant();
      const auto stride = address.factorOf(Symbolic::counter).asConstant();
      if (!gap || !stride || !step ||
          !values.isInvariant(address - Polynomial::of(Symbolic::counter) * *stride))
        continue;
      const bool isNext = *stride == 0 ? *gap == 0 : std::abs(*gap) == std::abs(*stride * *step);
      if (isNext)
        return Conflict{&write, &read, true};
    }
  return std::nullopt;
}

} // namespace parcc::effects
