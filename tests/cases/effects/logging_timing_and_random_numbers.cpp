// Libraries with summaries need no marks, beside active statics, globals and text.
// at: 2 3
// value: 12
// gradient: 6 4
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <iomanip>
#include <random>
#include <sstream>
#include <vector>
double shared;
static std::vector<double> work(2);
double probe(const double* x) {
  const auto start = std::chrono::steady_clock::now();
  shared = x[0];
  work[1] = x[1];
  char text[64];
  std::snprintf(text, sizeof text, "%g", shared);
  std::ostringstream log;
  log << text << std::setprecision(3) << work[1] << std::endl;
  log.write(reinterpret_cast<const char*>(&shared), sizeof shared);
  const double noise = drand48() + std::rand() + std::random_device()() + std::difftime(std::time(nullptr), 0);
  const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return (noise + seconds >= 0 ? 2 : 1) * shared * work[1];
}
