// Three ways in which a library might write its search. All fall through the cases of a `switch`.
namespace std {
template <class It, class Test> It __find_if(It at, It end, Test test) {
#define TRY if (test(*at)) return at; ++at;
#if WAY == 1
  for (auto pairs = (end - at) / 2; pairs > 0; --pairs) { TRY TRY }
  switch (end - at) { case 1: TRY default: return end; }
#elif WAY == 2
  const auto count = end - at;
  auto rounds = count / 3;
  switch (count % 3) { case 2: TRY case 1: TRY }
  while (rounds--) { TRY TRY TRY }
  return end;
#else
  auto left = end - at;
  if (left == 0)
    return end;
  switch (left % 2) {
    do {
    case 0: TRY
    case 1: TRY
    } while (at != end);
  }
  return end;
#endif
}
} // namespace std
