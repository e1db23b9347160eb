#include "WorkArrays.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace parcc::emit {

std::string defineInspector(const ir::KeptBody &kept) {
  const std::optional<effects::Inspector> &inspector = kept.forall.inspector;
  if (!inspector)
    return "";
  return llvm::formatv(
      "static __thread long {0}_memo[PARCC_MEMO_LENGTH({1}, {2})] __attribute__((__unused__));\n"
      "/* Where one iteration touches its work arrays. */\n"
      "PARCC_INLINE __attribute__((__cold__)) int\n{0}_inspect(const long *parcc_in, void "
      "*parcc_trace) {{\n{3}}\n",
      kept.name, kept.forall.workArrays.size(), inspector->inputs.size(), inspector->body);
}

Lines describeWorkArrays(const ir::KeptBody &kept) {
  constexpr std::array uses = {"INSPECTED", "SCRATCH", "INTEGER_SUMS", "FLOAT_SUMS"};
  constexpr int pointersInVector = 3;
  const effects::Forall &forall = kept.forall;
  if (forall.workArrays.empty())
    return {};
  Lines lines = {"parcc_work_array parcc_arrays[] = {"};
  for (const auto &[array, holder] : llvm::zip(forall.workArrays, kept.holders))
    lines.push_back(
        llvm::formatv("  {{PARCC_USE_{0}, {1}, {2}, {3}, {4}, {5}, {6}, {7}, {8}, {9}},",
                      uses.at(std::size_t(array.use)), array.elementBytes, array.start, array.low,
                      array.high, holder.address, holder.bytes, array.offset.value_or(0),
                      array.isVector ? pointersInVector : int(array.offset.has_value()),
                      int(array.variable >= effects::firstGlobalNumber && !array.isThroughValue)));
  lines.emplace_back("};");
  std::string inspection = "0, 0, 0, 0";
  if (forall.inspector) {
    lines.push_back("const long parcc_sizes[] = {" + llvm::join(forall.inspector->inputs, ", ") +
                    "};");
    inspection = llvm::formatv("{0}_inspect, parcc_sizes, {1}, {0}_memo", kept.name,
                               forall.inspector->inputs.size());
  }
  lines.push_back(llvm::formatv("const parcc_work_arrays parcc_work = {{parcc_arrays, {0}, {1}};",
                                forall.workArrays.size(), inspection));
  return lines;
}

} // namespace parcc::emit
