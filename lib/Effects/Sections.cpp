#include "Sections.h"

using namespace llvm;

namespace parcc::effects {
namespace {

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

/// The greatest values of these polynomials over the loop, which are at one of its ends.
class Extreme {
public:
  Extreme(Symbolic &values, std::int64_t sign) : values(values), sign(sign) {}

  bool add(const Polynomial &value, const Facts &facts) {
    const std::optional<Polynomial> bound = upperBound(value * sign, facts, [&](Symbol each) {
      return values.kindOf(each) == Symbolic::Kind::Variant;
    });
    if (!bound || !values.isInvariant(bound->factorOf(Symbolic::counter)) ||
        !values.spell(*bound, firstCounterName))
      return false;
    std::int64_t &most =
        bounds.try_emplace(*bound - bound->constantTerm(), INT64_MIN).first->second;
    most = std::max(most, bound->constantTerm());
    return true;
  }

  Spelling spell() const {
    Spelling all;
    for (const auto &[terms, constant] : bounds)
      for (const char *end : {firstCounterName, lastCounterName}) {
        const Spelling own = values.spellSize((terms + constant) * sign, end).value();
        all.text = all.text.empty() ? own.text
                                    : (sign > 0 ? "parcc_max(" : "parcc_min(") + all.text + ", " +
                                          own.text + ')';
        append_range(all.guards, own.guards);
        if (values.isInvariant(terms))
          break;
      }
    return all;
  }

private:
  Symbolic &values;
  std::int64_t sign;
  std::map<Polynomial, std::int64_t> bounds;
};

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

std::vector<Section> splitChoices(const Section &section, Symbolic &values) {
  constexpr std::size_t mostChoices = 16;
  std::vector<Section> pending = {section}, parts;
  std::set<Symbol> seen;
  for (std::size_t done = 0; done < pending.size(); ++done) {
    const Section whole = pending[done];
    const Polynomial pointer = whole.start - whole.start.constantTerm();
    const std::set<Symbol> symbols = pointer.symbols();
    const Value *choice = symbols.size() == 1 && pointer == Polynomial::of(*symbols.begin())
                              ? values.valueOf(*symbols.begin())
                              : nullptr;
    if (!isa_and_nonnull<PHINode, SelectInst>(choice) || !whole.bytes.asConstant()) {
      parts.push_back(whole);
      continue;
    }
    // A pointer that is moved on and chosen again could be anywhere.
    if (whole.start.constantTerm() != section.start.constantTerm() || pending.size() > mostChoices)
      return {section};
    if (!seen.insert(*symbols.begin()).second)
      continue;
    const auto *phi = dyn_cast<PHINode>(choice);
    for (const Use &source : drop_begin(cast<User>(choice)->operands(), phi ? 0 : 1)) {
      Section &part = pending.emplace_back(whole);
      part.block = phi ? phi->getIncomingBlock(source) : cast<Instruction>(choice)->getParent();
      part.start = values.of(source) + whole.start.constantTerm();
      part.facts = values.factsAt(part.block, part.start);
    }
  }
  return parts;
}

Section widenToRow(const Section &section, Symbolic &values) try {
  const auto movesWithCounter = [&](const Polynomial &offset) {
    return any_of(offset.symbols(), [&](Symbol each) { return values.isPartOfCounter(each); });
  };
  Section row = section;
  const Value *address = section.access->touch.address;
  if (section.isOwned || section.start != values.of(address))
    return section;
  for (; const auto *step = dyn_cast_or_null<GEPOperator>(address);
       address = step->getPointerOperand()) {
    const auto sizeOf = [&](Type *type) {
      return std::int64_t(section.block->getDataLayout().getTypeAllocSize(type));
    };
    const Polynomial element = values.of(step), within = row.start - element;
    if (movesWithCounter(within))
      break;
    if (step->getNumIndices() == 0 || !isNonNegative(within, section.facts) ||
        !isNonNegative(Polynomial(sizeOf(step->getResultElementType())) - within - row.bytes,
                       section.facts))
      continue;
    const std::int64_t bytes = sizeOf(step->getSourceElementType());
    const Polynomial whole =
        values.of(step->getPointerOperand()) + values.of(step->getOperand(1)) * bytes;
    const bool isRow = !movesWithCounter(element - whole) && !mayBeFlexible(*step);
    row.isRow |= isRow && step->getNumIndices() > 1;
    row.start = isRow ? whole : element;
    row.bytes = isRow ? bytes : sizeOf(step->getResultElementType());
  }
  row.facts = values.factsAt(row.block, {row.start, row.bytes});
  return row;
} catch (const Polynomial::TooLarge &) {
  return section;
}

void merge(std::vector<Section> &sections, Section section) {
  for (Section &known : sections) {
    const auto bytes = section.bytes.asConstant(), knownBytes = known.bytes.asConstant();
    if (!bytes || !knownBytes || known.access->node != section.access->node ||
        known.isOwned != section.isOwned ||
        known.access->touch.isWrite != section.access->touch.isWrite ||
        known.facts != section.facts)
      continue;
    const std::optional<std::int64_t> gap = (section.start - known.start).asConstant();
    if (!gap || *gap > *knownBytes || -*gap > *bytes)
      continue;
    known.start = known.start + std::min<std::int64_t>(*gap, 0);
    known.bytes = std::max(*knownBytes, *gap + *bytes) - std::min<std::int64_t>(*gap, 0);
    return;
  }
  sections.push_back(std::move(section));
}

std::optional<Hull> hullOf(ArrayRef<Section> sections, Symbolic &values, const Polynomial &base,
                           bool staysInRows) try {
  Extreme low(values, -1), high(values, 1);
  const auto add = [&](const Section &section) {
    return low.add(section.start - base, section.facts) &&
           high.add(section.start + section.bytes - base, section.facts);
  };
  for (const Section &section : sections)
    if (section.isOwned || !(add(section) || (staysInRows && add(widenToRow(section, values)))))
      return std::nullopt;
  return Hull{low.spell(), high.spell()};
} catch (const Polynomial::TooLarge &) {
  return std::nullopt;
}

void addGuards(std::vector<Check> &checks, ArrayRef<Spelling> uses) {
  for (const Spelling &spelling : uses)
    for (const std::string &guard : spelling.guards)
      addCheck(checks, {guard, ""}, {});
}

void addCheck(std::vector<Check> &checks, Check check, ArrayRef<Spelling> uses) {
  addGuards(checks, uses);
  if (std::ranges::find(checks, check.condition, &Check::condition) == checks.end())
    checks.push_back(std::move(check));
}

} // namespace parcc::effects
