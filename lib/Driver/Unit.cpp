// A record is a heading, the hash of the object, and a counted list of words that end in a zero
// byte. The hash is taken with its own place blank.
#include "Unit.h"
#include "Cache.h"
#include "Failure.h"
#include "Process.h"
#include "Toolchain.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Bitstream/BitstreamWriter.h"
#include "llvm/ObjCopy/ConfigManager.h"
#include "llvm/ObjCopy/ObjCopy.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/FileSystem.h"
#include <sstream>

namespace parcc::driver {
namespace {

using llvm::StringRef;

constexpr llvm::StringLiteral sectionName = ".parcc.unit", heading = "parcc unit 1\n";
constexpr std::size_t hashDigits = 32;

template <class T> std::string spell(T number) {
  return std::to_string(static_cast<unsigned long>(number));
}

std::string encode(const Unit &unit) {
  const Words words = Words{unit.folder,
                            unit.compiler,
                            unit.path,
                            unit.language,
                            unit.textHash,
                            unit.generatedHash,
                            spell(unit.mayHaveLoops),
                            spell(unit.target),
                            spell(unit.settings.target),
                            spell(unit.settings.floatMode),
                            spell(unit.settings.islBudget),
                            spell(unit.settings.cudaArch),
                            spell(unit.flags.size())} +
                      unit.flags +
                      Words{unit.settings.workload ? unit.settings.workload->path : "",
                            spell(unit.doubts.has_value()), unit.doubts.value_or("")};
  std::string record = heading.str() + std::string(hashDigits, ' ');
  for (const std::string &word : words)
    record += word + '\0';
  return record;
}

Unit decode(StringRef text) {
  const auto word = [&] {
    const auto [first, rest] = text.split('\0');
    text = rest;
    return first.str();
  };
  const auto number = [&] { return std::strtoul(word().c_str(), nullptr, 10); };
  Unit unit;
  for (std::string *field : {&unit.folder, &unit.compiler, &unit.path, &unit.language,
                             &unit.textHash, &unit.generatedHash})
    *field = word();
  unit.mayHaveLoops = number() != 0;
  unit.target = static_cast<Target>(number());
  unit.settings.target = static_cast<TargetKind>(number());
  unit.settings.floatMode = static_cast<FloatMode>(number());
  unit.settings.islBudget = number();
  unit.settings.cudaArch = number();
  for (std::size_t count = number(); count > 0 && !text.empty(); --count)
    unit.flags.push_back(word());
  unit.profile = word();
  if (number() != 0)
    unit.doubts = word();
  return unit;
}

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

std::string Unit::hashText() const {
  if (!canBeReadTwice(path))
    return "";
  Words command = {compiler};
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
  return frontendFlags(flags) + flagsToReadAs(compiler, language);
}

std::string spellDoubts(const effects::Doubts &doubts) {
  std::string text;
  for (const auto &[loop, doubt] : doubts)
    text += llvm::join_items(' ', spell(doubt.standing), spell(doubt.span), spell(loop.ordinal),
                             loop.function) +
            '\n';
  return text;
}

effects::Doubts parseDoubts(StringRef text) {
  effects::Doubts doubts;
  std::istringstream in(text.str());
  effects::LoopKey loop;
  for (std::uint64_t standing = 0, span = 0;
       in >> standing >> span >> loop.ordinal && std::getline(in >> std::ws, loop.function);)
    doubts[loop] = {static_cast<effects::Standing>(standing), span};
  return doubts;
}

void addRecord(const std::string &object, const Unit &unit) try {
  if (!llvm::sys::fs::is_regular_file(object))
    return;
  const std::string plain = readFile(object);
  const llvm::file_magic magic = llvm::identify_magic(plain);
  std::string marked = magic == llvm::file_magic::elf_relocatable ? withSection(plain, encode(unit))
                       : plain.starts_with("BC")                  ? withBlock(plain, encode(unit))
                                                                  : "";
  if (const std::optional<std::size_t> place = findHash(marked))
    writeFile(object, marked.replace(*place, hashDigits, hashAround(marked, *place)));
} catch (const Failure &) {
  return; // The object is right without a record.
}

std::optional<Unit> readRecord(llvm::MemoryBufferRef object) {
  const StringRef bytes = object.getBuffer();
  const std::optional<std::size_t> place = findHash(bytes);
  if (!place || bytes.substr(*place, hashDigits) != hashAround(bytes, *place))
    return std::nullopt;
  Unit unit = decode(bytes.substr(*place + hashDigits));
  unit.objectHash = bytes.substr(*place, hashDigits);
  return unit;
}

} // namespace parcc::driver
