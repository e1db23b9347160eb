// What statements that are not yet normalized may touch, as far as the frontend needs to know.
#pragma once

#include "parcc/IR/Walk.h"

#include <set>

namespace parcc::frontend {

/// Where each pointer of a region may point, whatever the order of its statements. Two inputs count
/// as different memory, because the analysis later proves or checks that they are.
class Effects {
public:
  explicit Effects(const ir::Block &region);

  /// Whether one of two parts of the region changes a variable or memory that the other uses.
  bool conflict(const ir::Block &first, const ir::Block &second) const;
  bool mayPointInto(const ir::Expr &pointer, const ir::Var &object) const;
  /// The inputs and allocations through which the block stores.
  ir::VarSet writtenBy(const ir::Block &block) const;
  /// One of `objects` whose address the region compares with that of something else; or null.
  ir::Var findCompared(const ir::Block &region, const ir::VarSet &objects) const;
  /// One of `objects` whose address the region compares with null; or null.
  ir::Var findTestedForNull(const ir::Block &region, const ir::VarSet &objects) const;

private:
  struct Pointee {
    ir::Var root;                       ///< an input or an allocation
    bool isIndirect = false;            ///< some memory that pointers in `root` lead to
    std::optional<std::int64_t> offset; ///< nothing if it is not a constant
  };
  using Pointees = std::vector<Pointee>;
  struct Access {
    Pointees places;
    ir::Expr load; ///< for a store, that of what it overwrites
    bool isWrite;
  };

  ir::VarSet assigned, allocated;
  std::unordered_map<ir::Var, Pointees> ofVariable;
  std::unordered_map<ir::Var, Pointees> storedIn; ///< by root

  static bool merge(Pointees &into, const Pointees &more);
  Pointees pointeesOf(const ir::Expr &pointer) const;
  std::vector<Access> accessesOf(const ir::Block &block) const;
  static bool mayOverlap(const Access &a, const Access &b);
};

} // namespace parcc::frontend
