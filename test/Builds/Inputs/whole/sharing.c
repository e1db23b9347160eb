// It stands in for weight.c, and each call depends on the one before.
#include "weight.h"

static int calls;

double weight(int i) { return calls = (calls * STEP + i) % 1000; }
