#include "weight.h"

double weight(int i) { return i < 2 ? 1 : STEP + weight(i / 2); }
