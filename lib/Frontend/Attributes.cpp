#include "Attributes.h"
#include "Invocation.h"

using namespace clang;

namespace parcc::frontend {
namespace {

bool isAmong(StringRef name, StringRef words) { return words.contains((" " + name + " ").str()); }

/// The frontend follows these, or refuses where it meets them.
constexpr StringRef followed = " alias aligned cleanup ext_vector_type gnu_inline may_alias mode "
                               "no_unique_address noreturn packed transparent_union vector_size "
                               "weak weakref ";
/// These concern diagnostics, optimization, linking or calling conventions alone.
constexpr StringRef harmless =
    " abi_tag access align_value alloc_align alloc_size always_inline artificial assume "
    "assume_aligned carries_dependency cdecl cold common const constructor counted_by deprecated "
    "designated_init destructor diagnose_if error externally_visible fallthrough flag_enum flatten "
    "format format_arg hot init_priority internal_linkage leaf lifetimebound likely malloc "
    "maybe_unused minsize ms_abi musttail no_address_safety_analysis no_icf no_instrument_function "
    "no_reorder no_sanitize no_sanitize_address no_sanitize_memory no_sanitize_thread "
    "no_sanitize_undefined no_split_stack no_stack_protector noclone nocommon nodebug nodiscard "
    "noinit noinline noipa nonnull nonstring noplt nothrow optnone pure regparm reproducible "
    "retain returns_nonnull section sentinel simd sysv_abi target target_clones tls_model "
    "unavailable uninitialized unlikely unsequenced unused used visibility warn_unused "
    "warn_unused_result warning ";
constexpr StringRef namespaces = " gnu clang _Clang using ";

} // namespace

bool onlyOptimizes(StringRef options) {
  return llvm::all_of(llvm::split(options, ','), [](StringRef option) {
    option = option.trim(" \"");
    if (!option.consume_front("-f"))
      option.consume_front("-");
    return option == "Ofast" ? false
                             : option.starts_with("O") || llvm::all_of(option, llvm::isDigit) ||
                                   isHarmlessOption(option);
  });
}

void Attributes::read(const Token &token, const Preprocessor &preprocessor) {
  if (token.isAnnotation())
    return;
  if (isInside)
    return readInside(token, preprocessor);
  const SourceLocation opened = std::exchange(bracket, {});
  if (opened.isValid() && token.is(tok::l_square)) {
    isInside = true, depth = 2;
    return;
  }
  if (opened.isValid())
    readOutside(opened);
  if (token.is(tok::kw___attribute))
    isInside = true, depth = 0;
  else if (token.is(tok::l_square))
    bracket = token.getLocation();
  else
    readOutside(token.getLocation());
}

void Attributes::readOutside(SourceLocation location) {
  for (; placed < list.size(); ++placed)
    list[placed].next = location;
  previous = location;
}

void Attributes::readInside(const Token &token, const Preprocessor &preprocessor) {
  depth += token.isOneOf(tok::l_paren, tok::l_square) - token.isOneOf(tok::r_paren, tok::r_square);
  isInside = depth > 0;
  const auto note = [&](StringRef name) {
    list.push_back({name.str(), token.getLocation(), previous, {}});
  };
  if (inOptimize && token.is(tok::string_literal) &&
      !onlyOptimizes(preprocessor.getSpelling(token)))
    note("optimize");
  if (depth != 2 || token.isLiteral() || !token.getIdentifierInfo())
    return;
  StringRef name = token.getIdentifierInfo()->getName();
  if (name.consume_front("__"))
    name.consume_back("__");
  inOptimize = name == "optimize";
  if (!inOptimize && !isAmong(name, followed) && !isAmong(name, harmless) &&
      !isAmong(name, namespaces))
    note(name);
}

} // namespace parcc::frontend
