#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { N = 100000 };
static int a[N];

static long work(int divisor) {
  long total = 0;
  for (int i = 0; i < N; i++)
    total += a[i] = i / (i > N - 9 ? divisor : 1);
  return total;
}

#ifdef SHADOW
double stat[9];
int send(int value) { return value; }
#endif

__attribute__((constructor(101))) static void begin(void) { fputs("begins\n", stderr); }

int main(int argc, char **argv) {
  const char *how = argv[1];
  printf("%ld\n", work(strcmp(how, "divide") != 0));
  fflush(stdout);
  if (!strcmp(how, "exit"))
    exit(7);
  if (!strcmp(how, "_exit"))
    _exit(0);
  if (!strcmp(how, "pthread_exit"))
    pthread_exit(0);
  if (!strcmp(how, "abort"))
    abort();
  if (!strcmp(how, "child")) {
    char command[4096];
    snprintf(command, sizeof command, "%s exit", argv[0]);
    printf("child %d\n", WEXITSTATUS(system(command)));
  }
  if (!strcmp(how, "lose")) {
    char command[99];
    snprintf(command, sizeof command, "kill -9 $(pgrep -P %d | grep -vx %d)", getppid(), getpid());
    printf("killed %d\n", system(command));
    printf("result %ld\n", work(argc));
  }
  return 0;
}
