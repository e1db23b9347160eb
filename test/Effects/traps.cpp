// Loops that look independent, but whose bodies would mean something else on another thread.
// RUN: %compare-with-serial --marks %s
#include <cerrno>
#include <cstdio>
#include <cstring>

constexpr int count = 200;
static int out[count + 1], destroyed;
static int f(int n) { return n < 2 ? n : f(n / 2) + f(n / 3) + 1; }

static void again(int i) {
  if (f(i) > 30)
    throw;
}
static void rethrows() try {
  throw 1;
} catch (int) {
  for (int i = 0; i < count; ++i) // expect: serial
    again(i);
}

struct Loud {
  int value;
  ~Loud() { destroyed = destroyed * 3 % 1001 + value; }
};
static int recover(int i) try {
  if (f(i) % 2)
    throw Loud{f(i)};
  return f(i + 1);
} catch (const Loud &loud) {
  return loud.value;
}

static int leaves() {
  for (int i = 0; i < count; ++i) { // expect: serial
    const Loud guard{1};
    if (f(i) > 40)
      return i;
  }
  return 0;
}

/// The text after the hit does not fit the buffer.
static int overruns(const char *const *names) {
  for (int i = 0; i < 3; ++i) { // expect: serial
    char own[4];
    if (std::strlen(std::strcpy(own, names[i])) == unsigned(f(1)))
      return i;
  }
  return 0;
}

static void library() {
  char text[] = "some letters to read\n", line[64] = {};
  std::FILE *file = fmemopen(text, sizeof text, "r");
  const char *same = std::fgets(line, sizeof line, file);
  for (int i = 1; i < 20; ++i) // expect: serial
    line[i] = same[i / 2] + f(i) % 2;
  errno = EDOM;
  for (int i = 0; i < count; ++i) // expect: serial
    if ((out[i] = f(i)) < 0)
      std::perror("negative");
  for (int i = 0; i < count; ++i) // expect: serial
    out[i] = f(i) + sizeof __func__;
  std::printf("%s %d\n", line, out[7]);
}

int main() {
  try {
    rethrows();
  } catch (int thrown) {
    std::printf("%d\n", thrown);
  }
  for (int i = 0; i < count; ++i) // expect: serial
    out[i] = recover(i);
  const char *const names[] = {"ab", "c", "far too long for the buffer"};
  const int first = leaves(), hit = overruns(names);
  std::printf("%d %d %d\n", first, hit, destroyed);
  library();
}
