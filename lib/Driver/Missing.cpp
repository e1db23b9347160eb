// Stands in for the parts of the compiler that are not written yet.
#include "parcc/Driver/Pipeline.h"
#include "parcc/Driver/Translate.h"
#include "parcc/IR/Print.h"

namespace parcc {

#ifdef NO_Translate
std::optional<Translation> translate(const std::string &, const std::string &,
                                     const std::vector<std::string> &, const Settings &,
                                     const Tracer &) {
  throw InternalError("there is no frontend yet");
}
bool compilesAsCxx(const std::string &, const std::string &, const std::vector<std::string> &) {
  return false;
}
#endif

#ifdef NO_Pipeline
Outcome parallelize(const ir::Region &source, const Settings &, const Tracer &trace) {
  trace("region", source);
  return {{}, Refusal{Reason::InternalError, source.place, "there is no pipeline yet"}};
}
#endif

} // namespace parcc
