#pragma once
#include "parcc/Support/Place.h"
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace parcc {

/// Why a loop stays serial. `codeOf` gives the stable name that reports print.
enum class Reason : std::uint8_t {
  Call,          ///< I/O, or a callee that is unknown, virtual or recursive
  SideEffect,    ///< volatile, atomics, allocation, exceptions, errno
  ControlFlow,   ///< a jump into or out of the loop, or no trip count
  Construct,     ///< a type, expression or statement with no counterpart in the IR
  Site,          ///< the loop's text cannot be replaced
  Disabled,      ///< a pragma asks to leave the loop alone
  Dependence,    ///< one iteration needs another
  Aliasing,      ///< overlap can be neither ruled out nor checked
  Uncheckable,   ///< an assertion or bound that cannot be tested before the loop
  Target,        ///< the target cannot run it
  Unprofitable,  ///< too little work
  Limit,         ///< past a limit of size or of isl operations
  InternalError, ///< a parcc bug
};
std::string_view codeOf(Reason reason);

/// What the user's code does, where that tells which change might help.
enum class Cause : std::uint8_t {
  Other,
  GrowingContainer,
  AssociativeContainer,
  Atomic,
  Input,
  RandomState,
  UnseenCallee,
  SharedWord, ///< bits of one word are set by different iterations
  Overlap,
  FloatOrder,
};

/// In quotes. What parcc adds to a name follows a `#`, as in `v#end`, and is left out.
std::string quotedName(std::string_view name);

struct Note {
  Place place;
  std::string message;
};

/// A step's answer when it leaves a loop as written. The message uses the user's own names.
struct Refusal {
  Reason reason;
  Place place;
  std::string message;
  std::vector<Note> notes = {};
  Cause cause = Cause::Other;
  /// What else is in the way. If there is a cause, the list is complete.
  std::vector<Refusal> others = {};

  /// This one and the others, each alone.
  std::vector<Refusal> all() const;
  /// Adds `more` and its others, without repeats.
  void add(const Refusal &more);

  Refusal because(Cause known) && {
    cause = known;
    return std::move(*this);
  }
};

/// A value, or the refusal to make it.
template <class T> class [[nodiscard]] Refusable {
public:
  Refusable(T value) : state(std::move(value)) {}
  Refusable(Refusal refusal) : state(std::move(refusal)) {}

  explicit operator bool() const { return state.index() == 0; }
  T &operator*() { return std::get<0>(state); }
  const T &operator*() const { return std::get<0>(state); }
  T *operator->() { return &**this; }
  const T *operator->() const { return &**this; }
  const Refusal &refusal() const { return std::get<1>(state); }

private:
  std::variant<T, Refusal> state;
};

/// Yields the value of a `Refusable`, or returns its refusal to the caller.
#define PARCC_TRY(...)                                                                             \
  ({                                                                                               \
    auto tried = (__VA_ARGS__);                                                                    \
    if (!tried)                                                                                    \
      return tried.refusal();                                                                      \
    std::move(*tried);                                                                             \
  })

/// A broken invariant. It costs one nest, not the file.
struct InternalError : std::logic_error {
  using std::logic_error::logic_error;
};

inline void invariant(bool holds, const char *what) {
  if (!holds)
    throw InternalError(what);
}

} // namespace parcc
