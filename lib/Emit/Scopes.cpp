#include "Scopes.h"
#include "Premises.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::emit {

std::string declareScopes(const File &file) {
  std::string text;
  std::set<std::string> calleeMarks;
  for (const ir::DataScope &scope : file.scopes) {
    text += declarePremises(scope.name, scope.premises);
    if (!scope.mark.empty())
      text += "PARCC_DEFINE_MARK(" + scope.mark + ")\n";
    calleeMarks.insert(scope.calleeMarks.begin(), scope.calleeMarks.end());
  }
  for (const std::string &mark : calleeMarks)
    text += "PARCC_DECLARE_MARK(" + mark + ")\n";
  return text;
}

std::vector<ir::Guard> guardsIn(const File &file, const std::string &path) {
  std::vector<ir::Guard> guards;
  for (const ir::DataScope &scope : file.scopes)
    if (scope.file == path) {
      guards.push_back(
          {scope.start - 1, scope.start, "", " PARCC_SCOPE(" + testName(scope.name) + ')'});
      llvm::append_range(guards, scope.guards);
    }
  return guards;
}

bool isInScope(const File &file, const ir::Site &site) {
  return llvm::any_of(file.scopes, [&](const ir::DataScope &scope) {
    return scope.file == site.file && scope.sites.contains({site.begin, site.end});
  });
}

} // namespace parcc::emit
