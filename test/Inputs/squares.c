#include <stdio.h>
int squares[1000];

int main(void) {
  for (int i = 0; i < 1000; ++i)
    squares[i] = i * i;
  printf("%d\n", squares[999]);
  return 0;
}
