#include "Versions.h"
#include "parcc/Driver/Pipeline.h"
#include "parcc/IR/Walk.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace parcc {
namespace {

ir::Region withSizes(ir::Region region, const SmallSizes &sizes) {
  ir::Substitution values;
  region.name += "_for";
  for (const auto &[index, size] : sizes) {
    const ir::Var &input = region.inputs[index].var;
    values[input] = ir::constant(input->type, size);
    region.name += '_' + input->name + std::to_string(size);
  }
  region.body = ir::substitute(region.body, values);
  for (ir::Extent &extent : region.extents)
    extent = {ir::substitute(extent.base, values), ir::substitute(extent.bytes, values)};
  return region;
}

} // namespace

std::vector<Replacement> makeVersions(const Extraction &extraction, const Settings &settings,
                                      Replacement &general, NestRemark &remark) {
  std::vector<Replacement> versions;
  // One that fixes more sizes also meets the condition of one that fixes some of them.
  std::vector<SmallSizes> all(extraction.smallSizes.begin(), extraction.smallSizes.end());
  std::ranges::sort(all, std::greater(), &SmallSizes::size);
  for (const SmallSizes &sizes : all) {
    Outcome outcome =
        parallelize(withSizes(extraction.region, sizes), settings, Tracer({}, llvm::nulls()));
    if (!outcome.nest)
      continue;
    std::vector<std::string> tests;
    for (const auto &[index, size] : sizes)
      tests.push_back(general.site.arguments[index] + " == " + std::to_string(size));
    const std::string condition = llvm::join(tests, " && ");
    versions.push_back({general.site, std::move(outcome.nest->program)});
    versions.back().site.conditions.push_back(condition);
    general.site.conditions.push_back("!(" + condition + ')');
    remark.transforms.emplace_back(applied::Versioning{condition});
    for (const std::string &sum : outcome.nest->remark.regrouped)
      if (!llvm::is_contained(remark.regrouped, sum))
        remark.regrouped.push_back(sum);
  }
  return versions;
}

} // namespace parcc
