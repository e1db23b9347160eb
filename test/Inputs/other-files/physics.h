typedef struct {
  double x, y;
} Point;

double energy(double speed, int order);
Point shifted(Point point, const Point *by);
double scaled(double value);
void setScale(double value);
int difference(int *left, int *right);
long packed(long value);
