#include "weight.h"

const char *label(void) { return "hash"; }
