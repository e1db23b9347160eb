#include "CudaNames.h"
#include "parcc/Driver/Translate.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

namespace parcc::driver {
namespace {

using llvm::StringRef;

bool isType(StringRef name) {
  static const llvm::Regex vector("^((u?(char|short|int|long|longlong)|float|double)[1-4]|dim3)$");
  return vector.match(name);
}

/// Plain C++ that clashes wherever CUDA's declarations of the name would. Empty if CUDA has none.
std::string standInFor(StringRef name) {
  static const llvm::Regex variable("^(threadIdx|blockIdx|blockDim|gridDim|warpSize)$");
  static const llvm::Regex maths("^(r?norm|r?norm[34]d|rhypot|rsqrt|rcbrt|sinpi|cospi|sincospi|"
                                 "erfc?inv|erfcx|normcdf|normcdfinv|cyl_bessel_i[01]|fdivide)f?$");
  static const llvm::Regex extremum("^(u|u?ll)?(min|max)$");
  const auto define = [&](const std::string &type, const std::string &parameters) {
    return "inline " + type + ' ' + name.str() + '(' + parameters + ") { return 0; }\n";
  };
  if (isType(name))
    return "struct " + name.str() + " {};\ntypedef struct " + name.str() + ' ' + name.str() + ";\n";
  if (variable.match(name) || (name.starts_with("make_") && isType(name.drop_front(5))))
    return "namespace " + name.str() + " {}\n";
  std::string text;
  if (extremum.match(name))
    for (const std::string type : {"int", "unsigned", "long", "unsigned long", "long long",
                                   "unsigned long long", "float", "double"})
      text += define(type, type + ", " + type);
  if (!maths.match(name))
    return text;
  const std::string real = name.ends_with("f") && name != "normcdf" ? "float" : "double";
  const unsigned count = name.contains('4')                                          ? 4
                         : name.contains('3')                                        ? 3
                         : name.starts_with("rhypot") || name.starts_with("fdivide") ? 2
                                                                                     : 1;
  const bool takesArray = name.ltrim('r').rtrim('f') == "norm";
  return "extern \"C\" " + define(real, takesArray ? "int, const " + real + " *"
                                                   : llvm::join(Words(count, real), ", "));
}

std::set<std::string> wordsOf(const emit::File &file) {
  std::set<std::string> words;
  const auto add = [&](StringRef text) {
    const auto isLetter = [](char letter) { return llvm::isAlnum(letter) || letter == '_'; };
    while (!(text = text.drop_until(isLetter)).empty()) {
      words.insert(text.take_while(isLetter).str());
      text = text.drop_while(isLetter);
    }
  };
  add(file.text);
  for (const auto &[path, header] : file.headers.movable)
    add(header.text);
  return words;
}

} // namespace

std::optional<std::set<std::string>> findClashesWithCuda(const emit::File &file,
                                                         const Words &flags) {
  const bool isCxx = file.language == emit::Language::Cxx;
  const auto compilesAfter = [&](const std::string &prelude) {
    const std::string text =
        prelude + (isCxx ? file.text : "extern \"C\" {\n" + file.text + "\n\n}");
    return isCxx ? compiles(file.path, text, flags) : compilesAsCxx(file.path, text, flags);
  };
  const std::string library =
      "#include <math.h>\n#include <stdlib.h>\n#include <string.h>\n#include <time.h>\n";
  const std::set<std::string> words = wordsOf(file);
  std::string all = library;
  for (const std::string &word : words)
    all += standInFor(word);
  std::set<std::string> clashes;
  if (file.text.starts_with("\xEF\xBB\xBF") || file.isModuleUnit || compilesAfter(all))
    return isCxx || compilesAsCxx(file.path, file.text, flags) ? std::optional(clashes)
                                                               : std::nullopt;
  if (!compilesAfter(library))
    return isCxx && !compilesAfter("") ? std::optional(clashes) : std::nullopt;
  for (const std::string &word : words) {
    if (standInFor(word).empty() || compilesAfter(standInFor(word)))
      continue;
    // Other files may use a function by its name. The library's `std::min` is declared by then.
    if (!isType(word) && (!words.contains("main") || (isCxx && (word == "min" || word == "max"))))
      return std::nullopt;
    clashes.insert(word);
  }
  return clashes;
}

} // namespace parcc::driver
