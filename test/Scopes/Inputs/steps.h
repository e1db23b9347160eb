#include <vector>

inline void step(std::vector<int> &values) {
  for (std::size_t i = 0; i < values.size(); i++)
    values[i] += i;
}

struct Level {
  std::vector<int> values = std::vector<int>(1000);
  virtual void cycle(int depth) {
    for (std::size_t i = 0; i < values.size(); i++)
      values[i] += i;
    if (depth > 0)
      Level::cycle(depth - 1);
  }
};
