int *makeRamp(int count);
void advance(int *to, const int *from, int count);
void show(const int *values, int index);
void disturb(int *values);
