// The third element of an array throws, so the first two are destroyed.
// at: 0.7 -0.4 1.3
// value: 1.3782324218749995
// gradient: 2.8869140625 1 1.5544921875
struct Pool {
  double level;
  int leases;
};
static Pool g_pool;

struct Lease {
  double share = g_pool.level * 0.25;
  Lease() {
    if (++g_pool.leases == 3) throw g_pool.leases;
    g_pool.level -= share;
  }
  ~Lease() { g_pool.level += share * share; }
};

double probe(const double* x) {
  g_pool = {x[0] * x[2], 0};
  try {
    const Lease leases[4];
    return leases[3].share;
  } catch (int leases) {
    return g_pool.level * leases + x[1];
  }
}
