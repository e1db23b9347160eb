#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

int main(int argc, char **argv) {
  const long n = atol(argv[1]);
  unsigned char *a = malloc(n);
  for (long i = 0; i < n; i++)
    a[i] = (unsigned char)i;
  printf("filled\n");
  long total = 0;
  for (long i = 0; i < n; i++)
    total += a[i];
  // With an argument more, all comes to rank 0.
  if (argc > 2)
    fwrite(a + n - 256 + 'A', 1, 3, stdout), fflush(stdout);
  printf("%ld\n", total);
  free(a);
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  printf("rank 0 held %s\n", usage.ru_maxrss * 1024 < n / 3 ? "its part" : "more");
}
