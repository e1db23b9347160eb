// What a user can do about a refusal.
#include "Wording.h"

namespace parcc::report {
namespace {

struct Remedy {
  Reason reason;
  std::vector<llvm::StringRef> clues; ///< one of them must be in the refusal or its notes
  const char *advice;
};

/// The first that fits counts.
const std::vector<Remedy> &remedies() {
  static const std::vector<Remedy> all = {
      {Reason::SideEffect,
       {"::push_back'", "::emplace_back'"},
       "give the container its size before the loop, and assign to its elements"},
      {Reason::SideEffect,
       {"allocates"},
       "allocate before the loop, or use an array of fixed size"},
      {Reason::SideEffect,
       {"atomic"},
       "use a plain variable: parcc makes sums and counts safe itself"},
      {Reason::Call,
       {"printf'", "puts'", "putchar'", "fwrite'", "ostream"},
       "store the results in this loop, and print them in a second one"},
      {Reason::Call,
       {"scanf'", "fgets'", "getchar'", "fread'", "istream"},
       "read the input in a loop of its own, before this one"},
      {Reason::Call,
       {"rand'", "random'", "rand48'"},
       "draw the numbers in a loop of their own, or compute each from the loop's counter"},
      {Reason::Call,
       {"effects are unknown"},
       "if the function is yours, define it in this file or in a header"},
      {Reason::Aliasing,
       {"two iterations"},
       "if no two iterations do, say so with '#pragma parcc independent'"},
      {Reason::Aliasing,
       {"may overlap"},
       "if they never overlap, declare the pointers '__restrict'"},
      {Reason::ControlFlow,
       {"leaves the loop"},
       "if finishing the loop does no harm, note the outcome in a variable and leave afterwards"},
      {Reason::Dependence, {"--fp=strict"}, "--fp=reproducible lets parcc regroup it"}};
  return all;
}

} // namespace

const char *adviceOn(const Refusal &refusal) {
  std::string words = refusal.message;
  for (const Note &note : refusal.notes)
    words += '\n' + note.message;
  const auto isSaid = [&](llvm::StringRef clue) { return llvm::StringRef(words).contains(clue); };
  for (const Remedy &remedy : remedies())
    if (remedy.reason == refusal.reason && llvm::any_of(remedy.clues, isSaid))
      return remedy.advice;
  return nullptr;
}

} // namespace parcc::report
