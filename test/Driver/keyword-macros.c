// Generated code also follows the user's last line, where a macro may have replaced a keyword.
// RUN: %compare-with-serial %s --marks
// A file that includes the output keeps those macros.
// RUN: %parcc %s -o %t.c -I%S && FileCheck %s < %t.c
// CHECK: {{^}}#line 1 "<parcc>"
// CHECK: {{^}}#pragma push_macro("int")
// CHECK: {{^}}#pragma pop_macro("int")
#include "../support/show.h"

#define int long long
#define char unsigned char

struct Cell {
  char weight;
  int square;
} cells[5000];

signed main(void) {
  for (int i = 0; i < 5000; i++) // expect: parallel
    cells[i].square = i * i * i + cells[i].weight;
  SHOW(cells);
}

#define return return 0 *
