#include "parcc/Effects/Marks.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace parcc::effects {

// NOLINTBEGIN(misc-use-internal-linkage, readability-identifier-naming): LLVM looks for these
bool fromJSON(const json::Value &value, VariableMark &mark, json::Path path) {
  json::ObjectMapper object(value, path);
  return object.map("number", mark.number) && object.map("name", mark.name) &&
         object.map("value", mark.value) && object.map("address", mark.address) &&
         object.map("signed", mark.isSigned);
}

json::Value toJSON(const LoopMark &mark) {
  return json::Object{
      {"ordinal", mark.ordinal},     {"counter", mark.counter},      {"outer", mark.isCounterOuter},
      {"up", mark.countsUp},         {"start", mark.start},          {"step", mark.step},
      {"variables", mark.variables}, {"vouched", mark.isVouchedFor}, {"search", mark.isSearch},
      {"try", mark.isInTry},         {"call", mark.isCall},          {"this", mark.hasThis}};
}

bool fromJSON(const json::Value &value, LoopMark &mark, json::Path path) {
  json::ObjectMapper object(value, path);
  return object.map("ordinal", mark.ordinal) && object.map("counter", mark.counter) &&
         object.map("outer", mark.isCounterOuter) && object.map("up", mark.countsUp) &&
         object.map("start", mark.start) && object.map("step", mark.step) &&
         object.map("variables", mark.variables) && object.map("vouched", mark.isVouchedFor) &&
         object.map("search", mark.isSearch) && object.map("try", mark.isInTry) &&
         object.map("call", mark.isCall) && object.map("this", mark.hasThis);
}
// NOLINTEND(misc-use-internal-linkage, readability-identifier-naming)

std::string toText(const VariableMark &mark) {
  return formatv("{0}{1}", variablePrefix,
                 json::Value(json::Object{{"number", mark.number},
                                          {"name", mark.name},
                                          {"value", mark.value},
                                          {"address", mark.address},
                                          {"signed", mark.isSigned}}));
}

std::string toText(const std::vector<LoopMark> &marks) {
  return formatv("{0}", json::Value(marks));
}

VariableMark parseVariableMark(StringRef text) {
  return cantFail(json::parse<VariableMark>(text.drop_front(variablePrefix.size())));
}

std::vector<LoopMark> parseLoopMarks(StringRef text) {
  return cantFail(json::parse<std::vector<LoopMark>>(text));
}

} // namespace parcc::effects
