#include "graph.h"

linalg::Matrix<long> band(int nodes) {
  linalg::Matrix<long> links(nodes, nodes);
  for (int i = 0; i < nodes; ++i)
    for (int j = 0; j < nodes; ++j)
      links(i, j) = i != j && i - j <= 3 && j - i <= 3;
  return links;
}
