// The isl context with its budget, and what `isl/cpp.h` lacks.
#pragma once
#include <cstdint>
#include <isl/cpp.h>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

namespace parcc::poly {

/// One for each region. It must outlive every isl value made in it.
class Context {
public:
  explicit Context(unsigned long budget);
  ~Context();
  Context(const Context &) = delete;
  Context &operator=(const Context &) = delete;

  isl::ctx get() const { return ctx; }

  /// Runs `step` with the budget divided by `share`; nothing if that is not enough. A call inside
  /// another has a budget of its own, and renews that of the outer one.
  template <class Step>
  auto withinBudget(Step step, unsigned share = 1) const -> std::optional<decltype(step())> {
    const Allowance allowance(ctx, budget / share);
    try {
      auto result = step();
      if (!isExhausted())
        return result;
    } catch (const isl::exception_quota &) {
      return std::nullopt;
    } catch (const isl::exception &) {
      if (!isExhausted())
        throw;
    }
    return std::nullopt;
  }

private:
  struct Allowance {
    Allowance(isl_ctx *ctx, unsigned long operations);
    ~Allowance();
    isl_ctx *ctx;
    unsigned long outer;
  };
  bool isExhausted() const;

  isl_ctx *ctx;
  unsigned long budget;
};

// Sets of parameter values, and functions of the parameters.

/// Unlike `isl::id`'s constructor, it does not parse the name.
isl::id identifier(isl::ctx ctx, const std::string &name);
/// A convex superset that is cheap to find.
isl::set hullOf(const isl::set &set);
isl::set universe(isl::ctx ctx);
isl::set nothing(isl::ctx ctx);
isl::pw_aff constant(isl::ctx ctx, std::int64_t value);
isl::pw_aff parameter(const isl::id &id);
/// The part in which no parameter is negative.
isl::set withoutNegatives(isl::set set);
isl::set projectOut(isl::set set, const std::vector<isl::id> &ids);
/// Names the dimensions of a tuple, to turn parameters into them.
isl::multi_id tuple(isl::ctx ctx, const std::string &name, const std::vector<isl::id> &ids);

/// { [value] } for the parameters in `where`.
isl::set valuesOf(const isl::pw_aff &value, const isl::set &where);

/// The least and the greatest value of a dimension, defined where the set is not empty.
struct Bounds {
  isl::pw_aff first, last;
};
Bounds boundsOf(const isl::set &set, unsigned dimension = 0);
/// The value of a function that is one constant wherever it is defined.
std::optional<std::int64_t> constantOf(const isl::pw_aff &value);
std::optional<std::int64_t> integerOf(const isl::val &value);
/// How much the value grows with a parameter; nothing unless that is the same everywhere.
std::optional<std::int64_t> slopeOf(const isl::pw_aff &value, const isl::id &id);
/// Of a convex set: only the constraints that involve the parameter.
isl::set constraintsOn(const isl::set &set, const isl::id &id);
/// Cheap, but it may miss that two sets are equal.
bool isPlainlyEqual(const isl::set &first, const isl::set &second);
bool involves(const isl::set &set, const isl::id &id);

struct Sample {
  std::vector<std::pair<std::string, std::int64_t>> parameters; ///< those that matter
  std::vector<std::int64_t> coordinates;
};
/// The first point, for the least parameters that are not negative; nothing unless all are small.
std::optional<Sample> smallPointOf(const isl::set &set);

// Statement instances and the relations between them.

/// { S[i] -> [i_dimension] }
isl::aff coordinate(const isl::space &space, unsigned dimension);
std::int64_t coefficient(const isl::aff &function, unsigned dimension);
/// The pairs that agree on the first `count` dimensions.
isl::map equalOn(isl::map pairs, unsigned count);
/// The pairs whose second instance comes later in `dimension`.
isl::map laterIn(const isl::map &pairs, unsigned dimension);
/// { [j - i] } on the first `count` dimensions, for all values of the parameters.
isl::set differences(const isl::map &pairs, unsigned count);

enum class Order : std::uint8_t { Less, Equal, Greater };
/// The pairs for which `source` of the first instance is in that order to `sink` of the second.
isl::map ordered(const isl::map &pairs, const isl::aff &source, Order order, const isl::aff &sink);

template <class Value> std::string toString(const Value &value) {
  std::ostringstream text;
  text << value;
  return text.str();
}

} // namespace parcc::poly
