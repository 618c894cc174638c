// Lists are sorted, spliced, filtered and reversed.
// at: 0.7 -0.4 1.3
// value: 1.4266699999999999
// gradient: 5.3043 0.7 1.3818
#include <forward_list>
#include <list>

double probe(const double* x) {
  std::list<double> values{x[0], x[1], x[2]}, more{x[0] * x[1], x[2] * x[2]};
  values.splice(values.begin(), more);
  values.sort();
  values.remove_if([](double t) { return t < -0.35; });
  std::forward_list<double> reversed(values.begin(), values.end());
  reversed.reverse();
  double horner = 0;
  for (const double t : reversed) horner = horner * x[0] + t;
  return horner;
}
