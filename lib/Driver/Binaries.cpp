#include "Binaries.h"
#include "Failure.h"
#include "LinkLine.h"
#include "Process.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Object/ArchiveWriter.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace parcc::driver {
namespace {

using llvm::StringRef;
namespace object = llvm::object;

void check(llvm::Error error, const std::string &path) {
  if (error)
    throw Failure("cannot use '" + path + "': " + llvm::toString(std::move(error)));
}

template <class T> T checked(llvm::Expected<T> value, const std::string &path) {
  check(value.takeError(), path);
  return std::move(*value);
}

/// GCC puts this symbol into an object whose code and symbols only its plugin can read.
constexpr llvm::StringLiteral gccLtoMark = "__gnu_lto_slim";

Words libraryFoldersOf(const Words &compiler) {
  Words folders;
  for (const std::string text = outputOf(compiler + Words{"-print-search-dirs"}).value_or("");
       StringRef line : llvm::split(text, '\n'))
    if (line.consume_front("libraries: ="))
      for (const StringRef folder : llvm::split(line, ':'))
        folders.push_back(folder.str());
  return folders + Words{"/usr/local/lib"};
}

/// The inputs that a script such as glibc's `libm.so` lists. Nothing if it does anything else.
std::optional<Words> inputsOfScript(StringRef text) {
  if (llvm::identify_magic(text) != llvm::file_magic::unknown)
    return std::nullopt;
  std::string bare;
  for (; !text.empty(); text = text.split("/*").second.split("*/").second)
    bare += text.split("/*").first;
  llvm::SmallVector<StringRef> words;
  llvm::SplitString(bare, words, " \t\r\n(),");
  Words inputs;
  for (const StringRef word : words) {
    if (word.starts_with("/") || word.starts_with("-l"))
      inputs.push_back(word.str());
    else if (word.starts_with("lib"))
      inputs.push_back("-l:" + word.str());
    else if (!word.starts_with("elf") &&
             !llvm::is_contained({"OUTPUT_FORMAT", "GROUP", "INPUT", "AS_NEEDED"}, word))
      return std::nullopt;
  }
  return inputs;
}

void addSymbolsOf(effects::Outside &outside, llvm::MemoryBufferRef file, bool onlyDefined) {
  const auto parsed = llvm::expectedToOptional(object::ObjectFile::createObjectFile(file));
  const auto *elf = parsed ? llvm::dyn_cast<object::ELFObjectFileBase>(parsed->get()) : nullptr;
  if (!elf) {
    outside.seesAll = true;
    return;
  }
  for (const object::ELFSymbolRef symbol :
       elf->isRelocatableObject() ? elf->symbols() : elf->getDynamicSymbolIterators()) {
    const std::optional<StringRef> name = llvm::expectedToOptional(symbol.getName());
    if (!name || *name == gccLtoMark)
      outside.seesAll = true;
    else if (symbol.getBinding() != llvm::ELF::STB_LOCAL &&
             (!onlyDefined || llvm::expectedToOptional(symbol.getSection()) != elf->section_end()))
      outside.symbols.insert(name->split('@').first.str());
  }
}

void addInputs(effects::Outside &outside, llvm::ArrayRef<Flag> flags, const Words &folders,
               std::set<llvm::sys::fs::UniqueID> &seen) {
  const NamedInputs inputs = findInputs(flags, folders);
  outside.seesAll |= !inputs.isComplete;
  for (const std::string &path : inputs.paths) {
    llvm::sys::fs::UniqueID id{};
    if (!llvm::sys::fs::getUniqueID(path, id) && !seen.insert(id).second)
      continue;
    // A system's library has a shared twin with the same interface, which is far quicker to read.
    if (path.ends_with(".a") &&
        llvm::is_contained(inputs.paths, path.substr(0, path.size() - 1) + "so") &&
        llvm::is_contained(folders, llvm::sys::path::parent_path(path)))
      continue;
    const Binary binary(path);
    if (const std::optional<Words> listed = inputsOfScript(binary.whole().getBuffer())) {
      addInputs(outside, groupFlags(*listed), folders, seen);
      continue;
    }
    for (const llvm::MemoryBufferRef member : binary.members())
      addSymbols(outside, member);
  }
}

} // namespace

Binary::Binary(const std::string &path) {
  buffers.push_back(
      checked(llvm::errorOrToExpected(llvm::MemoryBuffer::getFile(path, false, false)), path));
  if (!isArchive()) {
    parts.push_back(whole());
    return;
  }
  const std::unique_ptr<object::Archive> archive = checked(object::Archive::create(whole()), path);
  llvm::Error error = llvm::Error::success();
  std::vector<object::Archive::Child> children;
  for (const object::Archive::Child &child : archive->children(error))
    children.push_back(child);
  check(std::move(error), path);
  for (const object::Archive::Child &child : children)
    parts.push_back(checked(child.getMemoryBufferRef(), path));
  llvm::append_range(buffers, llvm::map_range(archive->takeThinBuffers(),
                                              [](auto &buffer) { return std::move(buffer); }));
}

bool Binary::isArchive() const {
  return llvm::identify_magic(whole().getBuffer()) == llvm::file_magic::archive;
}

void addSymbols(effects::Outside &outside, llvm::MemoryBufferRef file) {
  addSymbolsOf(outside, file, false);
}

void addExportedSymbols(effects::Outside &outside, llvm::MemoryBufferRef program) {
  addSymbolsOf(outside, program, true);
}

bool isListOfInputs(StringRef text) { return inputsOfScript(text).has_value(); }

void copyArchive(const Binary &archive, const std::map<std::string, std::string> &replacements,
                 const std::string &path) {
  std::vector<llvm::NewArchiveMember> members;
  bool hasGccLto = false;
  for (llvm::MemoryBufferRef member : archive.members()) {
    if (const auto found = replacements.find(member.getBufferIdentifier().str());
        found != replacements.end())
      member = {found->second, found->first};
    hasGccLto |= member.getBuffer().contains(gccLtoMark);
    members.emplace_back(member);
  }
  check(llvm::writeArchive(path, members, llvm::SymtabWritingMode::NormalSymtab,
                           object::Archive::K_GNU, true, false),
        path);
  if (hasGccLto && !outputOf({"gcc-ranlib", path}) && !outputOf({"ranlib", path}))
    throw Failure("cannot index a copy of '" + archive.whole().getBufferIdentifier().str() + "'");
}

effects::Outside outsideOf(llvm::ArrayRef<Flag> flags, const Words &compiler) try {
  effects::Outside outside{.seesAll = linkageOf(flags) != Linkage::Closed, .symbols = {"main"}};
  const Words folders = libraryFoldersOf(compiler);
  std::set<llvm::sys::fs::UniqueID> seen;
  addInputs(outside, flags, folders, seen);
  addInputs(outside, groupFlags({"-lc", "-lm"}), folders, seen);
  // A machine that has only a C compiler may lack it.
  if (const std::vector<Flag> cxx = groupFlags({"-lstdc++"}); findInputs(cxx, folders).isComplete)
    addInputs(outside, cxx, folders, seen);
  return outside;
} catch (const Failure &) {
  return {};
}

} // namespace parcc::driver
