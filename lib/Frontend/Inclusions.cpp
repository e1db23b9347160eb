#include "Inclusions.h"
#include "clang/Lex/HeaderSearch.h"
#include "llvm/Support/Path.h"

using namespace clang;

namespace parcc::frontend {
namespace {

/// Whether the meaning of a header depends on where it lies, beyond its plain `#include`s.
bool isRooted(StringRef text) {
  return text.contains("include_next") || text.contains("__has_include(\"") ||
         text.contains("_Pragma(\"once\")") || text.contains("system_header");
}

class InclusionWatcher : public PPCallbacks {
public:
  InclusionWatcher(Preprocessor &preprocessor, ir::Headers &headers)
      : preprocessor(preprocessor), sources(preprocessor.getSourceManager()), headers(headers) {
    headers.mainFile = nameOf(sources.getMainFileID());
  }

  void InclusionDirective(SourceLocation hash, const Token &directive, StringRef name,
                          bool isAngled, CharSourceRange nameRange, OptionalFileEntryRef file,
                          StringRef, StringRef, const Module *, bool,
                          SrcMgr::CharacteristicKind kind) override {
    isPending = file.has_value();
    if (!file)
      return;
    SourceLocation end = nameRange.getEnd();
    if (end.isMacroID())
      end = Lexer::getLocForEndOfToken(sources.getExpansionRange(nameRange.getBegin()).getEnd(), 0,
                                       sources, preprocessor.getLangOpts());
    const std::string includer = nameOf(sources.getFileID(hash));
    SmallString<128> beside = llvm::sys::path::parent_path(includer);
    llvm::sys::path::append(beside, name);
    const PresumedLoc presumed = sources.getPresumedLoc(end);
    headers.inclusions.push_back(
        {.includer = includer,
         .included = firstNames.try_emplace(*file, file->getName()).first->second,
         .begin = sources.getFileOffset(hash),
         .end = sources.getFileOffset(end),
         .place = {presumed.getFilename(), presumed.getLine()},
         .isBesideIncluder =
             !isAngled && preprocessor.getFileManager().getOptionalFileRef(beside) == file});
    if (headers.mayMoveForced && sources.getFileID(hash) == preprocessor.getPredefinesFileID() &&
        directive.getIdentifierInfo()->getPPKeywordID() == tok::pp_include)
      headers.inclusions.back() = {.includer = headers.mainFile,
                                   .included = headers.inclusions.back().included,
                                   .place = {headers.mainFile, 1},
                                   .forcedName = name.str(),
                                   .isOfSystem = SrcMgr::isSystem(kind)};
  }

  void LexedFileChanged(FileID file, LexedFileChangeReason reason, SrcMgr::CharacteristicKind kind,
                        FileID previous, SourceLocation) override {
    if (reason == LexedFileChangeReason::ExitFile)
      notePragmaOnce(previous);
    if (!std::exchange(isPending, false) || reason != LexedFileChangeReason::EnterFile)
      return;
    ir::Inclusion &inclusion = headers.inclusions.back();
    inclusion.wasEntered = true;
    const StringRef text = sources.getBufferData(file);
    if (entered.insert(inclusion.included).second && kind == SrcMgr::C_User && !isRooted(text) &&
        nameOf(file) == inclusion.included)
      headers.movable[inclusion.included].text = text;
    else
      headers.movable.erase(inclusion.included);
  }

private:
  Preprocessor &preprocessor;
  const SourceManager &sources;
  ir::Headers &headers;
  std::map<const FileEntry *, std::string> firstNames; ///< a file may be reached by several paths
  std::set<std::string> entered;
  bool isPending = false; ///< the last directive may yet enter its file

  void notePragmaOnce(FileID file) {
    const OptionalFileEntryRef entry = sources.getFileEntryRefForID(file);
    if (const auto found = headers.movable.find(nameOf(file));
        entry && found != headers.movable.end())
      found->second.hasPragmaOnce =
          preprocessor.getHeaderSearchInfo().getFileInfo(*entry).isPragmaOnce;
  }

  std::string nameOf(FileID file) const {
    return sources.getPresumedLoc(sources.getLocForStartOfFile(file), false).getFilename();
  }
};

} // namespace

void watchInclusions(Preprocessor &preprocessor, ir::Headers &headers) {
  preprocessor.addPPCallbacks(std::make_unique<InclusionWatcher>(preprocessor, headers));
}

} // namespace parcc::frontend
