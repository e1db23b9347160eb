// COPIES 20: into <= 8000 + 400 and out <= 4000 + 20 * 300
#include "solver.h"
#include <stdlib.h>

int main(int argc, char **argv) {
  int *u = makeRamp(1000), *v = makeRamp(1000);
  for (int t = atoi(argv[1]); t > 0; t--) {
    advance(v, u, 1000);
    int *old = u;
    u = v, v = old;
    show(u, t);
    if (argc > 2)
      disturb(u);
  }
  free(v);
  return 0;
}
