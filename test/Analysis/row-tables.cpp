// The check for overlap follows a table of tables only where the nest itself does.
// RUN: %compare-with-serial --only-rewrite %s | FileCheck %s
#include "../support/fence.h"
#include "../support/show.h"
#include <optional>
#include <vector>
using Grid = std::vector<std::vector<int>>;
enum { Length = 500 };
int data[100][Length], present[12];

void box(int ***t, int n, int m) {
  // CHECK: :[[@LINE+1]]:3: runs=1 parallel_runs=1
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < Length; k++)
        t[i][j][k] += i + k;
}
void triangle(int ***t, int n) {
  for (int i = 0; i < n; i++)
    // CHECK: :[[@LINE+1]]:5: runs=12 parallel_runs=12
    for (int j = 0; j <= i; j++)
      for (int k = 0; k < Length; k++)
        t[i][j][k] += i + k;
}
void nullsFirst(int ***t, int n, int m) {
  for (int i = 0; i < n; i++) {
    present[i] = t[i] != nullptr;
    if (i >= 10)
      // CHECK: :[[@LINE+1]]:7: runs=2 parallel_runs=2
      for (int j = 0; j < m; j++)
        for (int k = 0; k < Length; k++)
          t[i][j][k] += i + k;
  }
}
void someGrids(std::vector<Grid> &grids, int n, int m) {
  // CHECK: :[[@LINE+1]]:3: runs=1 parallel_runs=1
  for (int i = 0; i < n; i++)
    if (present[i])
      for (int j = 0; j < m; j++)
        for (int k = 0; k < Length; k++)
          grids[i][j][k] += i + k;
}
void optionalGrids(std::vector<std::optional<Grid>> &grids, int n, int m) {
  for (int i = 0; i < n; i++)
    if (grids[i])
      // CHECK: :[[@LINE+1]]:7: runs=11 parallel_runs=11
      for (int j = 0; j < m; j++)
        for (int k = 0; k < Length; k++)
          (*grids[i])[j][k] += i + k;
}

int main() {
  int **tables[12], next = 0;
#pragma parcc off
  for (int i = 0; i < 12; i++) {
    tables[i] = (int **)fenced((i + 1) * sizeof(int *));
    for (int j = 0; j <= i; j++)
      tables[i][j] = data[next++];
  }
  box(tables + 4, 8, 5), triangle(tables, 12);
  tables[0] = tables[5] = nullptr;
  nullsFirst(tables, 12, 5), SHOW(data);

  const Grid grid(4, std::vector<int>(Length));
  std::vector<Grid> all(12, grid);
  someGrids(all, 12, 4), SHOW_VECTOR(all[3][2]);
  std::vector<std::optional<Grid>> some(12, grid);
  some[4] = Grid(100000);
  some[4].reset();
  optionalGrids(some, 12, 4), SHOW_VECTOR((*some[3])[2]);
}
