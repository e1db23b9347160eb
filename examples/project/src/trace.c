long trace(const long *cells, int size) {
  long sum = 0;
  for (long i = 0; i < size; ++i)
    sum += cells[i * size + i];
  return sum;
}
