// Chunks that throw or write to the standard streams, also under the sanitizers.
// DEFINE: %{build} = -w -I%build/include %s -o %t -L%build/lib -lparcc -lpthread -ldl -lm
// DEFINE: %{same} = sh %S/Inputs/like-serial.sh
// RUN: %cxx -O2 %{build}
// RUN: %{same} 0 "1 2 3 7" %t streams
// RUN: %{same} 0 "2 3" %t unsynced
// RUN: %{same} 0 "2 3" %t captured
// RUN: %{same} 0 "2 3" %t unusual
// RUN: %{same} 0 "1 2 3 7" %t throws
// RUN: %{same} 0 "2 3 7" %t hangs
// RUN: %{same} 3 "2 3" %t exits
// RUN: %clangxx -O1 -g -fsanitize=thread %{build}
// RUN: %{same} 0 "2 3 7" %t streams
// RUN: %{same} 0 3 %t unsynced
// RUN: %{same} 0 "2 3 7" %t throws
// RUN: %{same} 0 3 %t hangs
// RUN: %{same} 3 3 %t exits
// RUN: %cxx -O1 -g -fsanitize=address,undefined %{build}
// RUN: %{same} 0 3 %t streams
// RUN: %{same} 0 3 %t throws
// RUN: %{same} 0 3 %t hangs
#include <parcc/ordered.h>

#include "Inputs/forall.h"
#include <cstdio>
#include <cstdlib>
#include <iomanip>
#include <iostream>
#include <sstream>

static int iterate(long i) {
  if (i == 0)
    usleep(20000);
  if (is("hangs") && i >= 60)
    for (begin();;) {
    }
  std::cout << i << ' ' << i / 7.0 << std::string(" text");
  std::cout.put('!').write("abc", 2) << '\n';
  std::printf("%ld\n", i);
  if (i % 9 == 0)
    std::cerr << "error " << i << '\n';
  if (i % 11 == 0)
    std::clog << "note " << i << std::endl;
  if (is("hangs") && i == 40)
    awaitBeginning();
  if ((is("throws") && i >= 40) || (is("hangs") && i == 40))
    throw i;
  if (is("exits") && i >= 40)
    std::exit(i - 37);
  return 0;
}

static long run() { return runLoop(300, 1000, PARCC_PRINTS | PARCC_USES_STREAMS | PARCC_MAY_STOP); }

struct OwnBuffer : std::stringbuf {};

static void checkUnusualStates() {
  std::cout.width(9);
  EXPECT(run() == 0);
  std::cerr.exceptions(std::ios::badbit);
  EXPECT(run() == 0);
  std::cerr.exceptions(std::ios::goodbit);
  std::clog.setstate(std::ios::failbit);
  EXPECT(run() == 0 && std::clog.fail());
  OwnBuffer own;
  std::streambuf *before = std::clog.rdbuf(&own);
  EXPECT(run() == 0);
  std::clog.rdbuf(before);
}

int main(int, char **arguments) {
  mode = arguments[1];
  std::ios::sync_with_stdio(!is("unsynced"));
  std::cout << std::fixed << std::setprecision(2) << "before\n";
  std::ostringstream captured;
  std::streambuf *usual = std::cout.rdbuf(), *buffer = is("captured") ? captured.rdbuf() : usual;
  std::cout.rdbuf(buffer);
  if (is("unusual"))
    checkUnusualStates();
  try {
    EXPECT(run() == (getenv("SERIAL") ? 0 : 300));
  } catch (long thrown) {
    std::cout << "caught " << thrown << '\n';
  }
  EXPECT(std::cout.rdbuf() == buffer && std::cout.good() && std::uncaught_exceptions() == 0);
  std::cout.rdbuf(usual);
  std::cout << captured.str() << "after " << 1.0 << '\n';
}
