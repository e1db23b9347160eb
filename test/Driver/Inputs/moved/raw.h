#ifndef RAW_H
#define RAW_H
inline const char *const banner = R"(// Generated.
#pragma once
)";
inline void fill(int *values, int n) {
  for (int i = 0; i < n; i++)
    values[i] = i;
}
#endif
