#include "parcc/Poly/Isl.h"
#include "parcc/Poly/Version.h"
#include <cstdlib>
#include <gmp.h>
#include <isl/version.h>

namespace parcc::poly {

namespace {

/// isl counts operations but not the length of their numbers, which a runaway search makes grow
/// without end. GMP's allocator sees that, and does so alike in every run.
constexpr std::size_t longestNumberBytes = 96;
thread_local isl_ctx *watched = nullptr;

void *growNumber(void *digits, std::size_t, std::size_t bytes) {
  if (bytes > longestNumberBytes && watched)
    isl_ctx_abort(watched);
  void *grown = std::realloc(digits, bytes);
  if (!grown)
    std::abort(); // as GMP does: it cannot go on, and an exception cannot pass through it
  return grown;
}

/// A product, and any number that had no digits yet, gets new memory and not more.
void *allocateNumber(std::size_t bytes) { return growNumber(nullptr, 0, bytes); }

} // namespace

std::string islVersion() {
  const std::string version = isl_version();
  return version.substr(0, version.find('\n'));
}

Context::Context(unsigned long budget) : ctx(isl_ctx_alloc()), budget(budget) {
  mp_set_memory_functions(allocateNumber, growNumber, nullptr);
  isl_options_set_on_error(ctx, ISL_ON_ERROR_CONTINUE);
  isl_options_set_ast_build_detect_min_max(ctx, 1);
  isl_options_set_schedule_maximize_band_depth(ctx, 1);
  isl_options_set_schedule_maximize_coincidence(ctx, 1);
  isl_options_set_schedule_max_coefficient(ctx, 4);
  isl_options_set_schedule_max_constant_term(ctx, 20);
}

Context::~Context() { isl_ctx_free(ctx); }

Context::Allowance::Allowance(isl_ctx *ctx, unsigned long operations)
    : ctx(ctx), outer(isl_ctx_get_max_operations(ctx)) {
  watched = ctx;
  isl_ctx_reset_operations(ctx);
  isl_ctx_set_max_operations(ctx, std::max(operations, 1UL));
}

Context::Allowance::~Allowance() {
  if (outer == 0)
    watched = nullptr;
  isl_ctx_resume(ctx);
  isl_ctx_reset_error(ctx);
  isl_ctx_reset_operations(ctx);
  isl_ctx_set_max_operations(ctx, outer);
}

/// The error code does not survive every path through isl, but past the limit nothing allocates.
bool Context::isExhausted() const {
  isl_val *probe = isl_val_zero(ctx);
  const bool failed = probe == nullptr;
  isl_val_free(probe);
  return failed;
}

isl::id identifier(isl::ctx ctx, const std::string &name) {
  return isl::manage(isl_id_alloc(ctx.get(), name.c_str(), nullptr));
}

isl::set hullOf(const isl::set &set) {
  return isl::manage(isl_set_remove_divs(set.coalesce().release())).unshifted_simple_hull();
}

isl::set universe(isl::ctx ctx) { return isl::space::unit(ctx).universe_set(); }
isl::set nothing(isl::ctx ctx) { return isl::set::empty(isl::space::unit(ctx)); }

isl::pw_aff constant(isl::ctx ctx, std::int64_t value) {
  return universe(ctx).pw_aff_on_domain(isl::val(ctx, value));
}

isl::pw_aff parameter(const isl::id &id) { return universe(id.ctx()).param_pw_aff_on_domain(id); }

isl::set withoutNegatives(isl::set set) {
  for (int index = isl_set_dim(set.get(), isl_dim_param); index-- > 0;)
    set = isl::manage(isl_set_lower_bound_si(set.release(), isl_dim_param, index, 0));
  return set;
}

isl::set projectOut(isl::set set, const std::vector<isl::id> &ids) {
  for (const isl::id &id : ids)
    set = set.project_out_param(id);
  return set;
}

isl::multi_id tuple(isl::ctx ctx, const std::string &name, const std::vector<isl::id> &ids) {
  isl::id_list list(ctx, static_cast<int>(ids.size()));
  for (const isl::id &id : ids)
    list = list.add(id);
  return isl::multi_id(isl::space::unit(ctx).add_named_tuple(identifier(ctx, name), ids.size()),
                       list);
}

isl::set valuesOf(const isl::pw_aff &value, const isl::set &where) {
  return isl::manage(isl_set_from_pw_aff(value.intersect_params(where).release()));
}

Bounds boundsOf(const isl::set &set, unsigned dimension) {
  const auto position = static_cast<int>(dimension);
  return {isl::manage(isl_set_dim_min(set.copy(), position)).coalesce(),
          isl::manage(isl_set_dim_max(set.copy(), position)).coalesce()};
}

std::optional<std::int64_t> integerOf(const isl::val &value) {
  if (!value.is_int() || value.abs().cmp_si(INT64_MAX) > 0)
    return std::nullopt;
  return value.num_si();
}

std::optional<std::int64_t> constantOf(const isl::pw_aff &value) {
  const isl::set values = valuesOf(value, universe(value.ctx())).project_out_all_params();
  const std::optional<std::int64_t> least = integerOf(values.dim_min_val(0));
  return least == integerOf(values.dim_max_val(0)) ? least : std::nullopt;
}

std::optional<std::int64_t> slopeOf(const isl::pw_aff &value, const isl::id &id) {
  if (isl_pw_aff_involves_param_id(value.get(), id.get()) == isl_bool_false)
    return 0;
  if (!value.isa_aff() || value.involves_locals())
    return std::nullopt;
  const isl::aff function = value.as_aff();
  const int position = isl_space_find_dim_by_id(function.space().get(), isl_dim_param, id.get());
  return integerOf(
      isl::manage(isl_aff_get_coefficient_val(function.get(), isl_dim_param, position)));
}

isl::set constraintsOn(const isl::set &set, const isl::id &id) {
  const int position = isl_set_find_dim_by_id(set.get(), isl_dim_param, id.get());
  return isl::manage(
      isl_set_drop_constraints_not_involving_dims(set.copy(), isl_dim_param, position, 1));
}

bool isPlainlyEqual(const isl::set &first, const isl::set &second) {
  return first.get() == second.get() ||
         isl_set_plain_is_equal(first.get(), second.get()) == isl_bool_true;
}

bool involves(const isl::set &set, const isl::id &id) {
  const int position = isl_set_find_dim_by_id(set.get(), isl_dim_param, id.get());
  return position >= 0 &&
         isl_set_involves_dims(set.get(), isl_dim_param, position, 1) != isl_bool_false;
}

std::optional<Sample> smallPointOf(const isl::set &set) {
  constexpr int largest = 100'000;
  isl_set *all = isl_set_flatten(isl_set_drop_unused_params(set.copy()));
  const int parameters = isl_set_dim(all, isl_dim_param);
  Sample sample;
  for (int index = 0; index < parameters; ++index)
    sample.parameters.emplace_back(isl_set_get_dim_name(all, isl_dim_param, index), 0);
  all = isl_set_move_dims(all, isl_dim_set, 0, isl_dim_param, 0, std::max(parameters, 0));
  const int count = isl_set_dim(all, isl_dim_set);
  for (int index = 0; index < count; ++index)
    all = isl_set_upper_bound_si(
        isl_set_lower_bound_si(all, isl_dim_set, index, index < parameters ? 0 : -largest),
        isl_dim_set, index, largest);
  const isl::set first = isl::manage(all).lexmin();
  if (first.is_empty())
    return std::nullopt;
  const isl::multi_val point = first.sample_point().multi_val();
  for (int index = 0; index < count; ++index)
    (index < parameters ? sample.parameters[index].second : sample.coordinates.emplace_back()) =
        point.at(index).num_si();
  return sample;
}

isl::aff coordinate(const isl::space &space, unsigned dimension) {
  return space.identity_multi_aff_on_domain().at(static_cast<int>(dimension));
}

std::int64_t coefficient(const isl::aff &function, unsigned dimension) {
  const auto position = static_cast<int>(dimension);
  return isl::manage(isl_aff_get_coefficient_val(function.get(), isl_dim_in, position)).num_si();
}

isl::map equalOn(isl::map pairs, unsigned count) {
  for (int dimension = 0; dimension < static_cast<int>(count); ++dimension)
    pairs =
        isl::manage(isl_map_equate(pairs.release(), isl_dim_in, dimension, isl_dim_out, dimension));
  return pairs;
}

isl::map laterIn(const isl::map &pairs, unsigned dimension) {
  const auto position = static_cast<int>(dimension);
  return isl::manage(isl_map_order_lt(pairs.copy(), isl_dim_in, position, isl_dim_out, position));
}

isl::set differences(const isl::map &pairs, unsigned count) {
  isl_map *common = pairs.project_out_all_params().release();
  for (const isl_dim_type side : {isl_dim_in, isl_dim_out}) {
    const unsigned all = isl_map_dim(common, side);
    common = isl_map_reset_tuple_id(isl_map_project_out(common, side, count, all - count), side);
  }
  return isl::manage(common).deltas();
}

isl::map ordered(const isl::map &pairs, const isl::aff &source, Order order, const isl::aff &sink) {
  // As one constraint on the pairs: comparing piecewise functions takes several times as long.
  isl_space *aligned = isl_map_get_space(pairs.get());
  for (const isl::aff *value : {&source, &sink})
    aligned = isl_space_align_params(aligned, isl_aff_get_space(value->get()));
  const isl::space space = isl::manage(aligned);
  const auto onPairs = [&](const isl::aff &value, const isl::multi_aff &end) {
    return isl::manage(isl_aff_align_params(value.copy(), space.copy())).pullback(end);
  };
  const isl::aff first = onPairs(source, space.domain_map_multi_aff()),
                 second = onPairs(sink, space.range_map_multi_aff());
  auto *relate = order == Order::Less    ? isl_aff_lt_set
                 : order == Order::Equal ? isl_aff_eq_set
                                         : isl_aff_gt_set;
  return pairs.intersect(isl::manage(relate(first.copy(), second.copy())).unwrap());
}

} // namespace parcc::poly
