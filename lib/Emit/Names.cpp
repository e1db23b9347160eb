#include "Names.h"
#include "parcc/Support/Refusal.h"
#include "llvm/ADT/StringExtras.h"

namespace parcc::emit {
namespace {

bool isAmong(llvm::StringRef words, llvm::StringRef name) {
  return words.contains((" " + name + " ").str());
}

/// Of C, C++ and their GNU dialects.
bool isKeyword(llvm::StringRef name) {
  return isAmong(
      " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t"
      " char16_t char32_t class co_await co_return co_yield compl concept const const_cast"
      " consteval constexpr constinit continue contract_assert decltype default delete do double"
      " dynamic_cast else enum explicit export extern false float for friend goto if import inline"
      " int long module mutable namespace new noexcept not not_eq nullptr operator or or_eq private"
      " protected public register reinterpret_cast requires restrict return short signed sizeof"
      " static static_assert static_cast struct switch template this thread_local throw true try"
      " typedef typeid typename typeof typeof_unqual union unsigned using virtual void volatile"
      " wchar_t while xor xor_eq ",
      name);
}

/// The keywords, CUDA's built-ins, and those macros of the compilers, and of the headers that nvcc
/// forces on every file, that have lower-case letters.
bool isReserved(llvm::StringRef name) {
  return isKeyword(name) ||
         isAmong(" threadIdx blockIdx blockDim gridDim warpSize dim3 linux unix errno stdin stdout"
                 " stderr math_errhandling L_ctermid L_cuserid L_tmpnam P_tmpdir ",
                 name);
}

std::string validName(llvm::StringRef hint) {
  std::string name;
  for (const char letter : hint)
    if (llvm::isAlnum(letter) || !llvm::isASCII(letter))
      name += letter;
    else if (!name.empty() && name.back() != '_')
      name += '_';
  if (name.ends_with('_'))
    name.pop_back();
  if (name.empty())
    return "value";
  const bool needsPrefix =
      llvm::isDigit(name[0]) || llvm::StringRef(name).starts_with_insensitive("parcc");
  return needsPrefix ? "v_" + name : name;
}

/// nvcc's headers define thousands of macros that parcc never sees.
bool looksLikeMacro(llvm::StringRef name) {
  return (name.size() > 2 && llvm::isUpper(name[0]) && llvm::none_of(name, llvm::isLower)) ||
         name.starts_with("cuda") || name.starts_with("M_");
}

} // namespace

bool capturesGeneratedCode(const std::string &macro) {
  return isKeyword(macro) ||
         isAmong(" __asm__ __attribute__ __extension__ __inline__ __restrict __typeof__"
                 " vi32 vu32 vi64 vu64 vf32 vf64 vectorize assume_safety ",
                 macro) ||
         (macro.ends_with('_') && !macro.starts_with('_'));
}

std::string functionName(const std::string &name) {
  std::string ascii;
  for (const char letter : name)
    ascii += llvm::isASCII(letter) ? std::string(1, letter)
                                   : llvm::toHex(llvm::StringRef(&letter, 1), true);
  return ascii;
}

std::string Names::fresh(const std::string &hint) {
  std::string stem = validName(hint);
  if (isReserved(stem) || dialect->macros.contains(stem) ||
      (dialect->isCuda && looksLikeMacro(stem)))
    stem += '_';
  std::string name = stem;
  if (llvm::isDigit(stem.back()))
    stem += '_';
  for (unsigned suffix = 2; dialect->macros.contains(name) || !taken.insert(name).second; ++suffix)
    name = stem + std::to_string(suffix);
  return name;
}

const std::string &Names::declare(const ir::Var &var) {
  const Hint hint = hints->contains(var) ? hints->at(var) : Hint{var->name};
  const bool isTaken = !hint.ifTaken.empty() && taken.contains(validName(hint.name));
  return declared[var] = fresh(isTaken ? hint.ifTaken : hint.name);
}

const std::string &Names::operator[](const ir::Var &var) const {
  const auto found = declared.find(var);
  invariant(found != declared.end(), "generated code uses a variable outside its scope");
  return found->second;
}

} // namespace parcc::emit
