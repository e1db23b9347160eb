// A record is a heading, the hash of the object, and the encoded unit. The hash is taken with its
// own place blank.
#include "Unit.h"
#include "Cache.h"
#include "Command.h"
#include "Failure.h"
#include "Launchers.h"
#include "Precompiled.h"
#include "Process.h"
#include "Toolchain.h"
#include "parcc/Frontend/Frontend.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Bitstream/BitstreamWriter.h"
#include "llvm/ObjCopy/ConfigManager.h"
#include "llvm/ObjCopy/ObjCopy.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/FileSystem.h"

namespace parcc::driver {
namespace {

using llvm::StringRef;

constexpr llvm::StringLiteral sectionName = ".parcc.unit", heading = "parcc unit 2\n";
/// After the hash, in the place of a `+` and the unit.
constexpr llvm::StringLiteral hiddenMark = "-";
constexpr std::size_t hashDigits = 32;

/// Empty on failure.
std::string withSection(StringRef object, StringRef record) {
  namespace objcopy = llvm::objcopy;
  objcopy::ConfigManager config;
  config.Common.AddSection.emplace_back(sectionName, llvm::MemoryBuffer::getMemBufferCopy(record));
  config.Common.SetSectionFlags[sectionName] = {
      sectionName, static_cast<objcopy::SectionFlag>(+objcopy::SecExclude + +objcopy::SecReadonly)};
  std::string result;
  llvm::raw_string_ostream out(result);
  const auto binary = llvm::expectedToOptional(llvm::object::createBinary({object, "object"}));
  return binary && !llvm::errorToBool(objcopy::executeObjcopyOnBinary(config, **binary, out))
             ? result
             : "";
}

/// Clang's objects for link-time optimisation are bitcode, whose readers skip an unknown block.
std::string withBlock(StringRef object, StringRef record) {
  constexpr unsigned unusedBlockId = 12'345, abbreviationBits = 3, recordCode = 1;
  llvm::SmallString<0> block;
  {
    llvm::BitstreamWriter writer(block);
    writer.EnterSubblock(unusedBlockId, abbreviationBits);
    auto layout = std::make_shared<llvm::BitCodeAbbrev>();
    layout->Add(llvm::BitCodeAbbrevOp(recordCode));
    layout->Add(llvm::BitCodeAbbrevOp(llvm::BitCodeAbbrevOp::Blob));
    writer.EmitRecordWithBlob(writer.EmitAbbrev(std::move(layout)),
                              std::array<std::uint64_t, 1>{recordCode}, record);
    writer.ExitBlock();
  }
  return (object + block).str();
}

/// Where in the object the record's hash lies.
std::optional<std::size_t> findHash(StringRef object) {
  std::size_t start = StringRef::npos;
  const llvm::file_magic magic = llvm::identify_magic(object);
  if (magic == llvm::file_magic::bitcode) {
    start = object.rfind(heading);
  } else if (magic == llvm::file_magic::elf_relocatable) {
    const auto file =
        llvm::expectedToOptional(llvm::object::ObjectFile::createObjectFile({object, "object"}));
    if (!file)
      return std::nullopt;
    for (const llvm::object::SectionRef section : (*file)->sections())
      if (llvm::expectedToOptional(section.getName()) == StringRef(sectionName))
        if (const auto content = llvm::expectedToOptional(section.getContents());
            content && content->starts_with(heading))
          start = content->data() - object.data();
  }
  return start == StringRef::npos ? std::nullopt : std::optional(start + heading.size());
}

std::string hashAround(StringRef object, std::size_t place) {
  return hashOf({object.take_front(place), object.substr(place + hashDigits)});
}

} // namespace

// Found by argument-dependent lookup.
static void fields(Codec &codec, effects::LoopKey &key) { codec(key.function, key.ordinal); }
static void fields(Codec &codec, effects::Doubt &doubt) {
  codec(doubt.standing, doubt.span, doubt.loop);
}

void fields(Codec &codec, Unit::Results &results) {
  codec(results.generatedHash, results.doubts, results.verdicts, results.whyAsWritten);
}

void fields(Codec &codec, Unit &unit) {
  Settings &settings = unit.settings;
  codec(unit.folder, unit.compiler, unit.path, unit.language, unit.flags, unit.target,
        settings.target, settings.floatMode, settings.islBudget, settings.cudaArch,
        unit.mayHaveLoops, unit.sourceHash, unit.textHash, unit.profile, unit.results);
}

Unit makeUnit(const Words &compiler, const std::string &path, const std::string &language,
              const Words &flags, const Options &options) {
  // This way honours `PWD`, as compilers do.
  llvm::SmallString<128> folder;
  const bool hasFolder = !llvm::sys::fs::current_path(folder);
  return {.folder = folder.str().str(),
          .compiler = withoutCaches(compiler),
          .path = path,
          .language = language,
          .flags = flags,
          .target = options.target,
          .settings = options.settings,
          .mayHaveLoops = true,
          .sourceHash = hasFolder && canBeReadTwice(path) ? hashOf({readFile(path)}) : "",
          .profile = options.settings.workload ? options.settings.workload->path : ""};
}

void Unit::enter() const {
  enterFolder(folder);
  adoptVariables(compiler);
}

std::string Unit::hashText() const {
  if (!canBeReadTwice(path))
    return "";
  Words command = compiler;
  for (const Flag &flag : groupFlags(flags))
    if (flag.startsWith({"-Wp,"}) || !flag.startsWith({"-W", "-w", "-pedantic"}))
      llvm::append_range(command, flag.words);
  // The compiler itself says what it reads. That also shows a header that now hides another, a new
  // version of the compiler, and a change in its environment.
  const std::optional<std::string> text =
      outputOf(command + Words{"-E", "-dD", "-fpch-preprocess", "-Werror=date-time", path});
  if (!text)
    return "";
  for (const StringRef sign : {"GCC pch_preprocess", ".incbin", ".include "})
    if (StringRef(*text).contains(sign))
      return "";
  return hashOf({readFile(path), *text});
}

Words Unit::readingFlags() const {
  return frontendFlags(flags) + flagsToReadAs(compiler, language) +
         (ForcedHeaders(flags).equalText ? Words{std::string(ownBuildFlag)} : Words());
}

void addRecord(const std::string &object, const Unit &unit) try {
  if (!llvm::sys::fs::is_regular_file(object))
    return;
  const std::string plain = readFile(object);
  const llvm::file_magic magic = llvm::identify_magic(plain);
  const bool isHidden = hidesPaths(unit.flags);
  const std::string record = heading.str() + std::string(hashDigits, ' ') +
                             (isHidden ? hiddenMark.str() : '+' + Codec::encode(unit));
  std::string marked = magic == llvm::file_magic::elf_relocatable ? withSection(plain, record)
                       : plain.starts_with("BC")                  ? withBlock(plain, record)
                                                                  : "";
  const std::optional<std::size_t> place = findHash(marked);
  if (!place)
    return;
  const std::string hash = hashAround(marked, *place);
  if (isHidden)
    Cache().store("unit " + hash, Codec::encode(unit));
  writeFile(object, marked.replace(*place, hashDigits, hash));
} catch (const Failure &) {
  return; // The object is right without a record.
}

std::optional<Unit> readRecord(llvm::MemoryBufferRef object) {
  const StringRef bytes = object.getBuffer();
  const std::optional<std::size_t> place = findHash(bytes);
  if (!place || bytes.substr(*place, hashDigits) != hashAround(bytes, *place))
    return std::nullopt;
  const std::string hash = bytes.substr(*place, hashDigits).str();
  const StringRef rest = bytes.substr(*place + hashDigits);
  const std::optional<std::string> hidden =
      rest.starts_with(hiddenMark) ? Cache().find("unit " + hash) : std::nullopt;
  if (rest.starts_with(hiddenMark) && !hidden)
    return std::nullopt;
  Unit unit = Codec::decode<Unit>(hidden ? *hidden : rest.drop_front());
  unit.objectHash = hash;
  return unit;
}

} // namespace parcc::driver
