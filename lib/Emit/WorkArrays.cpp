#include "WorkArrays.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace parcc::emit {
namespace {

using effects::Role;

bool hasRecurrentVariables(const ir::KeptBody &kept) {
  return llvm::is_contained(llvm::map_range(kept.variables, std::mem_fn(&ir::KeptVariable::role)),
                            Role::Recurrent);
}

} // namespace

bool hasWorkArrays(const ir::KeptBody &kept) {
  return !kept.forall.workArrays.empty() || hasRecurrentVariables(kept);
}

std::string defineSlice(const ir::KeptBody &kept) {
  if (!kept.forall.slice)
    return "";
  return llvm::formatv(
      "static __thread parcc_slice_record {0}_record __attribute__((__unused__));\n"
      "/* The part of the loop that runs ahead of it. */\n"
      "PARCC_SLICE int {0}_slice(const long *parcc_in, const parcc_window *parcc_windows,\n"
      "    void *parcc_footprint, long parcc_first, long parcc_last) {{\n{1}}\n",
      kept.name, kept.forall.slice->code.body);
}

Lines describeSlice(const ir::KeptBody &kept) {
  const std::optional<effects::LeadingSlice> &slice = kept.forall.slice;
  if (!slice)
    return {};
  std::vector<std::string> inputs = {effects::firstCounterName,
                                     kept.counting.step + " * " + kept.counting.unit};
  llvm::append_range(inputs, slice->code.inputs);
  const bool mayReorder = llvm::all_of(kept.variables, [](const ir::KeptVariable &variable) {
    return variable.role <= Role::PartlyPrivate && variable.assignments.empty();
  });
  return {"const long parcc_known[] = {" + llvm::join(inputs, ", ") + "};",
          llvm::formatv("const parcc_slice parcc_ahead = {{{0}_slice, parcc_known, {1}, {2}, {3}, "
                        "&{0}_record};",
                        kept.name, inputs.size(), int(!slice->inspected.empty()), int(mayReorder))};
}

std::string defineInspector(const ir::KeptBody &kept) {
  const std::optional<effects::SliceCode> &inspector = kept.forall.inspector;
  if (!inspector)
    return "";
  return llvm::formatv(
      "static __thread long {0}_memo[PARCC_MEMO_LENGTH({1}, {2})] __attribute__((__unused__));\n"
      "/* Where one iteration touches its work arrays. */\n"
      "PARCC_INLINE __attribute__((__cold__)) int\n{0}_inspect(const long *parcc_in, void "
      "*parcc_trace) {{\n{3}}\n",
      kept.name, kept.forall.workArrays.size() + hasRecurrentVariables(kept),
      inspector->inputs.size(), inspector->body);
}

Lines describeWorkArrays(const ir::KeptBody &kept) {
  constexpr std::array uses = {"INSPECTED",  "SCRATCH", "INTEGER_SUMS",
                               "FLOAT_SUMS", "STATE",   "CURSORS"};
  constexpr int pointersInVector = 3;
  const effects::Forall &forall = kept.forall;
  if (!hasWorkArrays(kept))
    return {};
  Lines lines = {"parcc_work_array parcc_arrays[] = {"};
  for (const auto &[array, holder] : llvm::zip(forall.workArrays, kept.holders))
    lines.push_back(
        llvm::formatv("  {{PARCC_USE_{0}, {1}, {2}, {3}, {4}, {5}, {6}, {7}, {8}, {9}},",
                      uses.at(std::size_t(array.use)), array.elementBytes, array.start, array.low,
                      array.high, holder.address, holder.bytes, array.offset.value_or(0),
                      array.isVector ? pointersInVector : int(array.offset.has_value()),
                      int(array.variable >= effects::firstGlobalNumber && !array.isThroughValue)));
  if (hasRecurrentVariables(kept))
    lines.emplace_back("  {PARCC_USE_STATE, 0, PARCC_AT(parcc_data.parcc_whole), 0, "
                       "(long)sizeof parcc_data.parcc_whole, 0, 0, 0, 0, 0},");
  lines.emplace_back("};");
  std::string inspection = "0, 0, 0, 0";
  if (forall.inspector) {
    lines.push_back("const long parcc_sizes[] = {" + llvm::join(forall.inspector->inputs, ", ") +
                    "};");
    inspection = llvm::formatv("{0}_inspect, parcc_sizes, {1}, {0}_memo", kept.name,
                               forall.inspector->inputs.size());
  }
  lines.push_back(llvm::formatv("const parcc_work_arrays parcc_work = {{parcc_arrays, {0}, {1}};",
                                forall.workArrays.size() + hasRecurrentVariables(kept),
                                inspection));
  return lines;
}

} // namespace parcc::emit
