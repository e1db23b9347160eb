#include "Verdicts.h"
#include "Command.h"
#include "Files.h"
#include "parcc/Report/Report.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Compression.h"
#include "llvm/Support/Error.h"

namespace parcc::driver {

// Found by argument-dependent lookup.
static void fields(Codec &codec, Place &place) { codec(place.file, place.line, place.column); }
static void fields(Codec &codec, Note &note) { codec(note.place, note.message); }
static void fields(Codec &codec, Distance &distance) { codec(distance.sign, distance.value); }

static void fields(Codec &codec, Refusal &refusal) {
  codec(refusal.reason, refusal.place, refusal.message, refusal.notes, refusal.cause,
        refusal.others);
}

static void fields(Codec &codec, DependenceRemark &remark) {
  codec(remark.kind, remark.variable, remark.source, remark.sink, remark.distances, remark.level);
}

static void fields(Codec &codec, LoopRemark &loop) {
  LoopVerdict &judged = loop.judged;
  codec(loop.place, loop.function, loop.nest, loop.leftSerial, loop.lastLine, loop.hasFewTrips,
        judged.loop, judged.verdict, judged.needs, judged.dependences, judged.obstacle);
}

static void fields(Codec &codec, NestRemark &nest) {
  Words transforms = report::describe(std::exchange(nest.transforms, {}));
  codec(nest.id, nest.place, transforms, nest.checks, nest.regrouped, nest.isKept);
  for (const std::string &words : transforms)
    nest.transforms.emplace_back(applied::Described{words});
}

static void fields(Codec &codec, Remarks &remarks) { codec(remarks.loops, remarks.nests); }

namespace {

namespace zlib = llvm::compression::zlib;

/// The number changes with any of the fields here, or of a unit's.
constexpr llvm::StringLiteral programTag = "parcc verdicts 1\n";

} // namespace

std::string encodeVerdicts(Remarks remarks) { return Codec::encode(std::move(remarks)); }
Remarks decodeVerdicts(llvm::StringRef bytes) { return Codec::decode<Remarks>(bytes); }

void keepVerdicts(const std::string &program, std::vector<Unit> units) {
  std::erase_if(units, [](const Unit &unit) {
    return !unit.mayHaveLoops || hidesPaths(unit.flags) || llvm::is_contained(unit.flags, "-g0");
  });
  if (units.empty())
    return;
  const std::string plain = Codec::encode(std::move(units));
  llvm::SmallVector<std::uint8_t> packed;
  zlib::compress(llvm::arrayRefFromStringRef(plain), packed);
  appendTrailer(program, programTag,
                Codec::encode(std::pair(plain.size(), llvm::toStringRef(packed).str())));
}

std::vector<Unit> unitsOf(const std::string &program) {
  const auto [size, packed] = Codec::decode<std::pair<std::size_t, std::string>>(
      findTrailer(program, programTag).value_or(""));
  llvm::SmallVector<std::uint8_t> plain;
  if (size == 0 ||
      llvm::errorToBool(zlib::decompress(llvm::arrayRefFromStringRef(packed), plain, size)))
    return {};
  return Codec::decode<std::vector<Unit>>(llvm::toStringRef(plain));
}

} // namespace parcc::driver
