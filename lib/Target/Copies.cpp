#include "Copies.h"
#include "parcc/Transform/Pieces.h"
#include "parcc/Transform/Stores.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {

std::optional<Refusal> findUncopyable(const Model &model, const std::string &destination) {
  for (const auto &[id, array] : llvm::enumerate(model.arrays)) {
    const Access *access = firstUseOf(model, id);
    if (const std::string why = access && array.rows ? findObstacleToRows(model, id) : "";
        !why.empty())
      return Refusal{Reason::Target, access->where.place, why};
    if (access && !array.rows && !array.span)
      return Refusal{Reason::Target, access->where.place,
                     "how much of '" + array.name + "' to copy to " + destination +
                         " is not known before the loop runs"};
  }
  return std::nullopt;
}

} // namespace parcc
