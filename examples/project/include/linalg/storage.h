#ifndef LINALG_STORAGE_H
#define LINALG_STORAGE_H
#include <vector>

namespace linalg {
template <class T> using Storage = std::vector<T>;
}
#endif
