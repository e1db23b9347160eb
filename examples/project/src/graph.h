#pragma once
#include <linalg/matrix.h>

// The adjacency matrix of a graph in which nodes are linked if their numbers differ by at most 3.
linalg::Matrix<long> band(int nodes);
extern "C" long trace(const long *cells, int size);
