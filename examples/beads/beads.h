#pragma once

/* The bottom of the valley that x lies in. */
double settle(double x);
/* Gives each bead a random push, and lets it settle. */
void shake(int count, double *x);
