// Number theory and dynamic programming as in a contest: globals, macros and one-letter names.
// RUN: %compare-with-serial %s --marks
#include <algorithm>
#include <cstdio>
#include <numeric>
#include <vector>
using namespace std;
typedef long long ll;
#define rep(i, a, b) for (int i = (a); i < (b); ++i)
#define all(v) (v).begin(), (v).end()

const int N = 3000, W = 700, MOD = 1e9 + 7;
int w[60], val[60], phi[N];
ll dp[61][W + 1];
bool composite[N];

ll power(ll b, ll e) {
  ll r = 1;
  for (; e; e >>= 1, b = b * b % MOD)
    if (e & 1)
      r = r * b % MOD;
  return r;
}

int gcdOf(int a, int b) { return b ? gcdOf(b, a % b) : a; }

struct Mat {
  ll a[24][24];
  Mat operator*(const Mat &o) const {
    Mat r{};
    rep(i, 0, 24) // expect: parallel
        rep(k, 0, 24) rep(j, 0, 24)(r.a[i][j] += a[i][k] * o.a[k][j]) %= MOD;
    return r;
  }
};

int main() {
  int n = 60;
  rep(i, 0, n) w[i] = i * 37 % 50 + 1, val[i] = i * 91 % 200;
  rep(i, 0, n) {      // expect: serial
    rep(j, 0, W + 1) { // expect: parallel
      dp[i + 1][j] = dp[i][j];
      if (j >= w[i])
        dp[i + 1][j] = max(dp[i + 1][j], dp[i][j - w[i]] + val[i]);
    }
  }
  for (int p = 2; p * p < N; p++)
    if (!composite[p])
      for (int m = p * p; m < N; m += p) // expect: parallel
        composite[m] = true;
  rep(x, 1, 500) // expect: parallel
      rep(y, 1, x + 1) phi[x] += gcdOf(x, y) == 1;
  vector<ll> inverse(N);
  rep(i, 1, N) inverse[i] = power(i, MOD - 2); // expect: parallel
  ll sum = 0;
  rep(i, 1, N) sum += std::gcd(i, 360) * !composite[i]; // expect: parallel
  Mat m{};
  rep(i, 0, 24) rep(j, 0, 24) m.a[i][j] = inverse[i * 24 + j + 1];
  printf("%lld %d %lld %lld %lld\n", dp[n][W], phi[499], sum, accumulate(all(inverse), 0LL),
         (m * m * m).a[3][5]);
}
