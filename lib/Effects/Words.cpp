#include "Words.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfoMetadata.h"

using namespace llvm;

namespace parcc::effects {
namespace {

/// Only the wording of a report depends on it.
bool isInLibrary(const DILocation &location) {
  const StringRef file = location.getFilename();
  return file.starts_with("/usr/") || file.contains("/include/c++/");
}

Place placeOf(const DILocation &location) {
  return {location.getFilename().str(), location.getLine(), location.getColumn()};
}

/// What a function of the C++ library does to the object that it is called for.
Cause causeIn(const DILocation &location) {
  const StringRef file = location.getFilename(),
                  function = location.getScope()->getSubprogram()->getName();
  if (file.contains("atomic"))
    return Cause::Atomic;
  if (file.ends_with("map") || file.ends_with("map.h") || file.ends_with("set") ||
      file.ends_with("set.h"))
    return Cause::AssociativeContainer;
  return function == "push_back" || function.starts_with("emplace_back") ? Cause::GrowingContainer
                                                                         : Cause::Other;
}

} // namespace

std::string sourceName(const GlobalValue &global) {
  StringRef symbol = global.getName();
  // The linker numbers equal names, and C puts a static variable's function before it.
  while (symbol.contains('.') && all_of(symbol.rsplit('.').second, isDigit))
    symbol = symbol.rsplit('.').first;
  const std::string name = demangle(symbol.substr(symbol.rfind('.') + 1));
  if (isa<Function>(global)) {
    ItaniumPartialDemangler parts;
    const std::string mangled = symbol.str();
    if (parts.partialDemangle(mangled.c_str()))
      return name;
    const std::unique_ptr<char, decltype(&std::free)> own(parts.getFunctionName(nullptr, nullptr),
                                                          std::free);
    return own ? own.get() : name;
  }
  const std::size_t function = name.rfind(")::"), method = name.rfind(") const::");
  return method != std::string::npos     ? name.substr(method + std::strlen(") const::"))
         : function != std::string::npos ? name.substr(function + std::strlen(")::"))
                                         : name;
}

Refusal refuse(Reason reason, const Instruction &at, std::string message) {
  return refuse(reason, at, {}, std::move(message));
}

Refusal refuse(Reason reason, const Instruction &call, ArrayRef<const Instruction *> deeper,
               std::string message) {
  std::vector<const DILocation *> frames;
  SmallVector<const Instruction *> calls = {&call};
  append_range(calls, deeper);
  for (const Instruction *each : calls) {
    const std::size_t outermost = frames.size();
    for (const DILocation *at = each->getDebugLoc(); at; at = at->getInlinedAt())
      frames.insert(frames.begin() + std::ptrdiff_t(outermost), at);
  }
  Cause cause = Cause::Other;
  while (frames.size() > 1 && (isInLibrary(*frames.back()) || frames.back()->getLine() == 0)) {
    cause = isInLibrary(*frames.back()) ? causeIn(*frames.back()) : Cause::Other;
    frames.pop_back();
  }
  Refusal refusal{
      reason, frames.empty() ? Place() : placeOf(*frames.back()), std::move(message), {}, cause};
  std::vector<std::string> chain;
  for (std::size_t index = 1; index < frames.size(); ++index) {
    if (isInLibrary(*frames[index]))
      continue;
    const StringRef name = frames[index]->getScope()->getSubprogram()->getName();
    chain.push_back(quoted(name.starts_with("operator") ? name : name.split('<').first));
    if (!isInLibrary(*frames[index - 1]))
      refusal.notes.push_back({placeOf(*frames[index - 1]), chain.back() + " is called here"});
  }
  if (!chain.empty())
    refusal.message += ", in " + join(reverse(chain), ", called by ");
  return refusal;
}

} // namespace parcc::effects
