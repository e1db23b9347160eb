// For reads that cannot be checked before the nest, as `x[column[k]]` through a plain pointer.
//
// Each is checked as it happens, and a piece stops before one that would hit memory that the nest
// writes. Until then every iteration has done what it does in the serial loop. The team then puts
// back what it wrote, and the original loop runs.
#pragma once
#include "../Lowering.h"

namespace parcc::lowering {

struct Team;

class AliasSpeculation {
public:
  AliasSpeculation(Team &team, const AliasChecks &checks);

  /// Only one parallel loop can be abandoned half-way: a later one would compute on its gaps.
  static std::optional<Refusal> findObstacle(const Plan &plan, const AliasChecks &checks);

  /// A statement's body, with its checks.
  Block guard(const Block &body) const;
  /// The code of the workers, between saving and, if need be, restoring what it writes.
  Block around(const Block &work);
  /// For the host, after the fork.
  Block conclude() const;

private:
  struct Watched {
    ArrayId array;
    Expr first, bytes; ///< `U64`s: the addresses at which a load would overlap
  };
  Expr hits(const Expr &expr) const;

  Team &team;
  const AliasChecks &checks;
  std::vector<Watched> watched;
  Var alarm;
};

} // namespace parcc::lowering
