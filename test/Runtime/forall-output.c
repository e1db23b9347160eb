// What chunks print appears in the order of the serial loop, however the compiler rewrites calls.
// DEFINE: %{build} = -w -I%build/include %s -o %t -L%build/lib -lparcc -lpthread -ldl -lm
// DEFINE: %{same} = sh %S/Inputs/like-serial.sh
// RUN: %cc -O0 %{build} && %{same} 0 "1 3" %t forms
// RUN: %cc -O2 -D_FORTIFY_SOURCE=2 %{build} && %{same} 0 3 %t forms
// RUN: gcc -Os -D_FORTIFY_SOURCE=2 -flto -static %{build} && %{same} 0 3 %t forms
// RUN: g++ -xc++ -Os -D_FORTIFY_SOURCE=2 -flto %{build} && %{same} 0 3 %t forms
// RUN: %clang -O2 -D_FORTIFY_SOURCE=2 %{build} && %{same} 0 3 %t forms
// RUN: %clangxx -xc++ -O2 %{build} && %{same} 0 3 %t forms
// RUN: gcc -O2 -flto -flto-partition=max %{build} && %{same} 0 3 %t forms
// RUN: %cc -O2 %{build} && %{same} 0 "1 2 7" %t forms
// RUN: %{same} 0 "2 3" %t locked
// RUN: %{same} 0 "1 2 3" %t nested
// RUN: %{same} 139 "1 2 3" %t fault
// RUN: env PARCC_FORCE=1 PARCC_NUM_THREADS=3 timeout 60 %t progress > %t.progress
// RUN: env PARCC_FORCE=1 PARCC_NUM_THREADS=3 timeout 60 %t flood > /dev/null
// RUN: env PARCC_FORCE=1 PARCC_NUM_THREADS=3 %status 141 timeout 60 sh -c '%t pipe; exit $?'
#include <parcc/ordered.h>

#include "Inputs/forall.h"
#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/resource.h>
#include <sys/stat.h>

static void say(int toErrors, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  if (toErrors)
    vfprintf(stderr, format, arguments);
  else
    vprintf(format, arguments);
  va_end(arguments);
}

static void printInAllForms(long i) {
  const char *word = i % 2 ? "odd" : "even";
  EXPECT(printf("%5ld", i) == 5);
  printf("a line\n"), printf("x"), printf("%s\n", word), printf("%c", word[0]);
  fprintf(stdout, "text"), fprintf(stdout, "y"), fprintf(stdout, "%s", word);
  puts(""), puts(word), fputs("z", stdout), fputs("text", stdout);
  EXPECT(putchar(200) == 200 && putc('b', stdout) == 'b' && fputc('c', stdout) == 'c');
  EXPECT(fwrite(word, 1, 3, stdout) == 3 && printf("%700ld\n", i) == 701);
  say(0, "%ld\n", i);
  EXPECT(fflush(stdout) == 0);
  say(1, "%ld\n", i), fprintf(stderr, "an error\n");
  errno = i % 30;
  perror(word);
}

static int searchChunk(void *outer, long first, long last, void *part) {
  for (long j = first; j < last; ++j) {
    printf("%ld.%ld\n", *(long *)outer, j);
    if (j == *(long *)outer)
      return 1;
  }
  return 0;
}

static void search(long i) {
  static parcc_nest inner = {"inner", 0};
  const parcc_loop loop = {&inner, searchChunk, 0, 0, 300, PARCC_PRINTS | PARCC_MAY_STOP};
  parcc_pace own = {0};
  searchChunk(&i, getenv("SERIAL") ? 0 : parcc_forall(&loop, &own, &i, 150), 150, 0);
}

static long bytesWritten(void) {
  struct stat status;
  fstat(1, &status);
  return status.st_size;
}

static int iterate(long i) {
  static char megabyte[1 << 20];
  // Later chunks overtake the first.
  if (i == 0)
    usleep(is("flood") ? 300000 : 20000);
  if (is("nested")) {
    search(i);
  } else if (is("flood") || is("pipe")) {
    fwrite(megabyte, 1, sizeof megabyte, stdout);
  } else if (is("progress")) {
    while (i == 199 && bytesWritten() == 0)
      usleep(100);
    printf("%ld\n", i), fflush(stdout);
  } else {
    printInAllForms(i);
  }
  if (is("fault") && i == 77)
    printf("%d", *(volatile int *)8);
  return 0;
}

int main(int count, char **arguments) {
  mode = arguments[1];
  if (is("pipe")) {
    int ends[2];
    signal(SIGPIPE, SIG_DFL), pipe(ends), dup2(ends[1], 1), close(ends[0]);
  }
  printf("before\n");
  if (is("progress"))
    fflush(stdout), ftruncate(1, 0);
  if (is("locked"))
    flockfile(stdout);
  const long trips = is("flood") ? 400 : 200;
  EXPECT(runLoop(trips, 1000, PARCC_PRINTS) == (getenv("SERIAL") ? 0 : trips));
  printf("after\n");
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  EXPECT(!is("flood") || usage.ru_maxrss < 100 * 1024);
}
