// Each function builds twice the tree of the one before, so the pointer analysis must give up.
// RUN: sh -c "ulimit -v 3000000; ulimit -t 60; exec %parcc %s --report=text" 2>&1 | FileCheck %s
#include <stdlib.h>

typedef struct Tree { struct Tree *left, *right; } Tree;
static Tree *make(int depth) { return depth ? (free(make(depth - 1)), malloc(sizeof(Tree))) : 0; }
#define LEVEL(name, below) \
  static Tree *name(int depth) { \
    Tree *tree = malloc(sizeof *tree); \
    tree->left = depth ? below(depth - 1) : 0; \
    tree->right = depth ? below(depth / 2) : 0; \
    return tree; \
  }
#define FOUR(name, below) \
  LEVEL(name##1, below) LEVEL(name##2, name##1) LEVEL(name##3, name##2) LEVEL(name, name##3)
FOUR(a, make) FOUR(b, a) FOUR(c, b) FOUR(d, c) FOUR(e, d) FOUR(f, e) FOUR(g, f) FOUR(h, g)

int out[100];
void fill(void) {
  // CHECK: :[[@LINE+1]]:3: remark: left serial: following the program's pointers takes more than its limit of steps [limit]
  for (int i = 0; i < 100; i++)
    out[i] = make(i) && h(i % 3);
  // CHECK: :[[@LINE+2]]:3: remark: parallelized
#pragma parcc independent
  for (int i = 0; i < 100; i++)
    out[i] = make(i) && h(i % 3);
}
