/* The output is in the input's own dialect, and as clean as the input.
RUN: rm -rf %t && mkdir %t && cd %t && %parcc --cflags > cflags && %parcc --libs > libs
DEFINE: %{standard} =
DEFINE: %{language} = c
DEFINE: %{flags} = -x %{language} -std=%{standard} -Wall -Wextra -pedantic -Werror @cflags
DEFINE: %{check} = %parcc %s -o out.c -- -x %{language} -std=%{standard} && \
DEFINE:   %clang %{flags} -fsyntax-only out.c && gcc %{flags} out.c -o program @libs && \
DEFINE:   %profiled ./program | FileCheck %s
REDEFINE: %{standard} = c89
RUN: %{check}
REDEFINE: %{standard} = c99
RUN: %{check}
REDEFINE: %{standard} = c2x
RUN: %{check}
REDEFINE: %{language} = c++
REDEFINE: %{standard} = c++98
RUN: %{check}
REDEFINE: %{standard} = c++11
RUN: %{check}
REDEFINE: %{standard} = c++2b
RUN: %{check}
CHECK: 326156250
CHECK-COUNT-3: parallel_runs=1
*/
#include <stdio.h>
double a[50][50], b[50][50];

int main(void) {
  int i, j, k;
  double sum = 0;
  for (i = 0; i < 50; ++i)
    for (j = 0; j < 50; ++j)
      a[i][j] = i + j;
  puts("filled");
  for (i = 0; i < 50; ++i)
    for (j = 0; j < 50; ++j)
      for (k = 0; k < 50; ++k)
        b[i][j] += a[i][k] * a[k][j];
  puts("multiplied");
  for (i = 0; i < 50; ++i)
    for (j = 0; j < 50; ++j)
      sum += b[i][j];
  printf("%.0f\n", sum);
  return 0;
}
