#include "Sections.h"

using namespace llvm;

namespace parcc::effects {
namespace {

/// Past these a loop stays serial, so that neither parcc nor the checks take long.
constexpr std::size_t mostPairs = 20'000, mostChecks = 48;

/// Follows an address up to the containers in whose buffers it lies, if those vary. Returns whether
/// all that it may point to are such buffers.
bool addOwners(const Value *address, const Access &access, Symbolic &values,
               std::vector<Section> &sections, unsigned depth = 0) {
  constexpr unsigned deepest = 4;
  SmallVector<const Value *> objects;
  getUnderlyingObjects(address, objects, nullptr, 0);
  std::vector<Section> found;
  for (const Value *object : objects) {
    if (isOwnMemory(object))
      continue;
    const auto *load = dyn_cast<LoadInst>(object);
    const std::optional<Owner> owner = load ? ownerOf(*load) : std::nullopt;
    if (!owner || depth == deepest || values.isInvariant(values.of(load)))
      return false;
    if (!addOwners(load->getPointerOperand(), access, values, found, depth + 1))
      found.push_back({&access, load->getParent(),
                       values.of(load->getPointerOperand()) - owner->offset, owner->bytes, true});
  }
  append_range(sections, found);
  return true;
}

/// The section in a later iteration, whose counter is `counter`.
class Later {
public:
  static constexpr Symbol primed = 1U << 28, distance = Symbolic::counter + 1;

  Later(const Symbolic &values, std::optional<std::int64_t> step, bool countsUp)
      : values(values), counter(Polynomial::of(Symbolic::counter) +
                                Polynomial::of(distance) * step.value_or(countsUp ? 1 : -1)) {}

  Polynomial operator()(const Polynomial &value) const {
    return value.substitute([&](Symbol symbol) {
      const Symbolic::Kind kind = values.kindOf(symbol);
      return kind == Symbolic::Kind::Counter
                 ? counter
                 : Polynomial::of(kind == Symbolic::Kind::Variant ? symbol + primed : symbol);
    });
  }

private:
  const Symbolic &values;
  Polynomial counter;
};

/// As for the columns of a matrix: the gap is whole rows, and a rest that is less than a row.
bool areInterleaved(const Polynomial &gap, const Polynomial &firstBytes,
                    const Polynomial &secondBytes, const Facts &facts) {
  for (const Symbol symbol : gap.symbols()) {
    const Polynomial factor = gap.factorOf(symbol);
    if (symbol <= Later::distance || factor.terms.size() != 1)
      continue;
    const auto &[monomial, signedCoefficient] = *factor.terms.begin();
    const Polynomial row(monomial, std::abs(signedCoefficient));
    Polynomial rest = gap;
    std::erase_if(rest.terms, [&](const auto &term) {
      return !term.first.empty() && term.first.back() != Later::distance &&
             term.second % signedCoefficient == 0 && std::ranges::includes(term.first, monomial);
    });
    if ((isNonNegative(rest - firstBytes, facts) &&
         isNonNegative(row - rest - secondBytes, facts)) ||
        (isNonNegative(rest * -1 - secondBytes, facts) &&
         isNonNegative(row + rest - firstBytes, facts)))
      return true;
  }
  return false;
}

bool staysApart(const Section &earlier, const Section &section, const Later &later) try {
  Facts facts = earlier.facts;
  facts.push_back(Polynomial::of(Later::distance) - 1);
  for (const Polynomial &fact : section.facts)
    if (const Polynomial moved = later(fact); !is_contained(facts, moved))
      facts.push_back(moved);
  const Polynomial gap = later(section.start) - earlier.start, bytes = later(section.bytes);
  return isNonNegative(gap - earlier.bytes, facts) || isNonNegative(gap * -1 - bytes, facts) ||
         areInterleaved(gap, earlier.bytes, bytes, facts);
} catch (const Polynomial::TooLarge &) {
  return false;
}

/// The greatest or least value over the loop, which is at one of its ends.
std::optional<Spelling> spellExtreme(const Polynomial &value, const Section &section,
                                     Symbolic &values, bool isGreatest) {
  const std::int64_t sign = isGreatest ? 1 : -1;
  const std::optional<Polynomial> bound = upperBound(value * sign, section.facts, [&](Symbol each) {
    return values.kindOf(each) == Symbolic::Kind::Variant;
  });
  if (!bound || !values.isInvariant(bound->factorOf(Symbolic::counter)))
    return std::nullopt;
  std::optional<Spelling> first = values.spell(*bound * sign, firstCounterName);
  if (first && !values.isInvariant(*bound))
    first->text = std::string(isGreatest ? "parcc_max(" : "parcc_min(") + first->text + ", " +
                  values.spell(*bound * sign, lastCounterName).value().text + ')';
  return first;
}

/// Sections that differ only by constants are one, if the same holds at both.
void merge(std::vector<Section> &sections, Section section) {
  for (Section &known : sections) {
    const std::optional<std::int64_t> gap = (section.start - known.start).asConstant();
    const auto bytes = section.bytes.asConstant(), knownBytes = known.bytes.asConstant();
    if (!gap || !bytes || !knownBytes || *gap > *knownBytes || -*gap > *bytes ||
        known.access->node != section.access->node || known.isOwned != section.isOwned ||
        known.access->touch.isWrite != section.access->touch.isWrite ||
        known.facts != section.facts)
      continue;
    known.start = known.start + std::min<std::int64_t>(*gap, 0);
    known.bytes = std::max(*knownBytes, *gap + *bytes) - std::min<std::int64_t>(*gap, 0);
    return;
  }
  sections.push_back(std::move(section));
}

/// Whether the two have different pointers as their bases, so that only a check can tell.
bool haveOwnBases(const Section &first, const Section &second, const Symbolic &values) {
  return any_of((first.start - second.start).symbols(), [&](Symbol symbol) {
    const Value *value = values.valueOf(symbol);
    return value && value->getType()->isPointerTy() &&
           values.kindOf(symbol) != Symbolic::Kind::Variant;
  });
}

} // namespace

std::optional<std::vector<Section>> sectionsOf(const Access &access, Symbolic &values) {
  const Touch &touch = access.touch;
  std::vector<Section> sections;
  if (!touch.address)
    return std::nullopt;
  if (!addOwners(touch.address, access, values, sections)) {
    if (!touch.bytes)
      return std::nullopt;
    sections.push_back({&access, access.at->getParent(), values.of(touch.address),
                        values.of(touch.bytes), touch.isOwned});
  }
  for (Section &section : sections)
    section.facts = values.factsAt(section.block, {section.start, section.bytes});
  return sections;
}

std::optional<Hull> hullOf(const Section &section, Symbolic &values, const Polynomial &base) {
  const auto low = spellExtreme(section.start - base, section, values, false);
  const auto high = spellExtreme(section.start + section.bytes - base, section, values, true);
  return low && high && !section.isOwned ? std::optional(Hull{*low, *high}) : std::nullopt;
}

void addCheck(std::vector<Check> &checks, Check check, ArrayRef<Spelling> uses) {
  const auto addOnce = [&](Check each) {
    if (std::ranges::find(checks, each.condition, &Check::condition) == checks.end())
      checks.push_back(std::move(each));
  };
  for (const Spelling &spelling : uses)
    for (const std::string &guard : spelling.guards)
      addOnce({guard, ""});
  addOnce(std::move(check));
}

std::optional<Conflict> findConflict(const Iteration &iteration, Symbolic &values,
                                     std::optional<std::int64_t> step, std::vector<Check> &checks) {
  std::vector<Section> sections;
  for (const Access &access : iteration.accesses) {
    const Access *write = iteration.findWriteTo(access.node);
    if (!write)
      continue;
    const std::optional<std::vector<Section>> own = sectionsOf(access, values);
    if (!own)
      return Conflict{access.touch.isWrite ? &access : write, &access};
    for (const Section &section : *own)
      merge(sections, section);
  }
  const Later later(values, step, iteration.body.mark.countsUp);
  // A write that meets itself gives the plainest reason.
  for (const Section &write : sections)
    if (write.access->touch.isWrite && !staysApart(write, write, later))
      return Conflict{write.access, write.access};
  std::size_t pairs = 0;
  for (const Section &write : sections)
    for (const Section &other : sections) {
      if (!write.access->touch.isWrite || (other.access->touch.isWrite && &other <= &write) ||
          !iteration.mayAlias(write.access->node, other.access->node))
        continue;
      const Conflict conflict{write.access, other.access};
      if (++pairs > mostPairs || checks.size() > mostChecks)
        return conflict;
      if (!haveOwnBases(write, other, values)) {
        if (!staysApart(write, other, later) || !staysApart(other, write, later))
          return conflict;
        continue;
      }
      const std::optional<Hull> first = hullOf(write, values), second = hullOf(other, values);
      if (!first || !second)
        return conflict;
      addCheck(checks,
               {"parcc_are_apart(" + first->low.text + ", " + first->high.text + ", " +
                    second->low.text + ", " + second->high.text + ')',
                iteration.describe(*write.access) + " does not overlap " +
                    iteration.describe(*other.access)},
               {first->low, first->high, second->low, second->high});
    }
  return std::nullopt;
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
