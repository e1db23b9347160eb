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
  const char *const giveBytes = "give each flag a byte of its own, as in std::vector<char>";
  static const std::vector<Remedy> all = {
      {Reason::SideEffect,
       {"::push_back'", "::emplace_back'", "::append'", "::operator+='"},
       "give the container its size before the loop, and assign to its elements"},
      {Reason::SideEffect,
       {"'std::map<", "'std::unordered_map<", "'std::set<", "'std::unordered_set<"},
       "if the keys are small numbers, use a std::vector that is sized before the loop"},
      {Reason::SideEffect,
       {"a static variable that only"},
       "pass the value as an argument; if it is a random generator's state, compute each number "
       "from the loop's counter"},
      {Reason::SideEffect,
       {"allocates"},
       "allocate before the loop, or use an array of fixed size"},
      {Reason::SideEffect,
       {"atomic"},
       "use a plain variable: parcc makes sums and counts safe itself"},
      {Reason::Call,
       {"whose output"},
       "store the results in this loop, and print them in a second one"},
      {Reason::Call, {"reads its input"}, "read the input in a loop of its own, before this one"},
      {Reason::Call,
       {"the call before"},
       "draw the numbers in a loop of their own, or compute each from the loop's counter"},
      {Reason::Call,
       {"effects are unknown", "cannot see"},
       "if the function is yours, give parcc its file too, or link through parcc"},
      {Reason::Call,
       {"follows the links"},
       "copy the elements to a std::vector, and loop over that"},
      {Reason::Aliasing,
       {"by no fixed step"},
       "keep the elements in one array or std::vector, and index it"},
      {Reason::Aliasing, {"rewrites a whole word"}, giveBytes},
      {Reason::Dependence, {"rewrites a whole word"}, giveBytes},
      {Reason::Aliasing,
       {"if its size were known"},
       "make it a std::vector, or an array of fixed size"},
      {Reason::Aliasing,
       {"own or point to"},
       "if no iteration touches what another writes, say so with '#pragma parcc independent'"},
      {Reason::Aliasing,
       {"two iterations"},
       "if no two iterations do, say so with '#pragma parcc independent'"},
      {Reason::Aliasing,
       {"may overlap"},
       "if they never overlap, pass the pointers as '__restrict' parameters"},
      {Reason::ControlFlow,
       {"leaves the loop"},
       "if finishing the loop does no harm, note the outcome in a variable and leave afterwards"},
      {Reason::Dependence,
       {"which might fault"},
       "read the value in every iteration, before the test"},
      {Reason::Dependence,
       {"--fp=strict"},
       "--fp=reproducible lets parcc regroup a sum, and --fp=fast also a product or a running "
       "sum"}};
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
