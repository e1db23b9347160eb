// Writes the values of a profile. The runtime has no library beyond C's.
#pragma once
#include <algorithm>
#include <cstdio>

namespace parcc::runtime {

inline void writeString(std::FILE *file, const char *text) {
  std::fputc('"', file);
  for (; *text != '\0'; ++text)
    if (*text == '"' || *text == '\\')
      std::fprintf(file, "\\%c", *text);
    else if (static_cast<unsigned char>(*text) < ' ')
      std::fprintf(file, "\\u%04x", *text);
    else
      std::fputc(*text, file);
  std::fputc('"', file);
}

/// After a comma. `%f` would follow the program's locale.
inline void writeReal(std::FILE *file, const char *key, double value) {
  constexpr long unit = 1'000'000'000;
  const auto units = static_cast<long>(std::max(value, 0.0) * unit);
  std::fprintf(file, ", \"%s\": %ld.%09ld", key, units / unit, units % unit);
}

} // namespace parcc::runtime
