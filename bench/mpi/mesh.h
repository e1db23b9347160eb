/* The five-point Laplacian of a side x side mesh. An entry beyond the mesh is a zero. */
static inline long column_of(long row, int entry, long side) {
  const long other = row + (entry == 0 ? -side : entry == 4 ? side : entry - 2);
  return other < 0 || other >= side * side ? row : other;
}

static inline double value_of(long row, int entry, long side) {
  return entry == 2 ? 4.0001 : column_of(row, entry, side) == row ? 0 : -1;
}
