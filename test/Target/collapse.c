// Short outer loops are shared together with an inner one.
// RUN: %parcc %s --dump=plan 2>&1 | FileCheck %s
// RUN: %compare-with-serial %s --marks
#include "../support/show.h"
unsigned image[3 * 5 * 40 * 30];

// CHECK: forall b c y
void scale(int batch, int channels, int h, int w, unsigned *a) {
  for (int b = 0; b < batch; b++) // expect: parallel
    for (int c = 0; c < channels; c++)
      for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++)
          a[((b * channels + c) * h + y) * w + x] += b + 3 * c + 7 * y + x + 1;
}

int main(void) {
  scale(1, 1, 40, 30, image), scale(1, 2, 3, 30, image), scale(3, 5, 40, 30, image), scale(2, 1, 1, 9, image);
  SHOW(image);
}
