/* The loop that docs/architecture.md follows through every stage. */
void differences(int n, const double *in, double *out, double *total) {
  for (int i = 0; i < n; i++) {
    out[i] = in[1] - in[0];
    *total += out[i];
    in++;
  }
}
