#include <cstdio>
double grid[600][600];

void relax(int n) {
  for (int i = 1; i < n; ++i)
    for (int j = 1; j < n; ++j)
      grid[i][j] = 0.5 * (grid[i - 1][j] + grid[i][j - 1]) + 1;
}

double total(int n, const double *a, double *copy) {
  double sum = 0;
  /* größer */ for (int i = 0; i < n; ++i)
    sum += copy[i] = a[i];
  return sum;
}

int main(int argc, char **) {
  relax(599 + argc);
  for (int i = 1; i < 3; ++i)
    std::printf("</script><b id=injected>%g\n", total(500, grid[i] + 1, grid[1]));
}
