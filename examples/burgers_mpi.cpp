// The adjoint of a solver whose domain is divided among MPI ranks: Burgers' equation on a ring. Each rank gets the
// derivative of the final misfit with respect to its own part of the initial state.
//
//   ebb++ -O2 $(mpicxx --showme:compile) examples/burgers_mpi.cpp $(mpicxx --showme:link) -o burgers
//   mpirun -n 4 ./burgers
#include <ebb/ebb.h>
#include <mpi.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <vector>

namespace {

using Field = std::vector<double>;

constexpr int kCells = 240;
constexpr int kSteps = 400;
constexpr double kCourant = 0.2;  // dt / dx

/// The cells of one rank, and the ranks on each side.
struct Domain {
  int first;
  int count;
  int left;
  int right;
};

double target(int cell) { return 0.3 * std::cos(2 * M_PI * cell / kCells); }

double advanced(double left, double here, double right, double viscosity) {
  return here - kCourant * (right * right - left * left) / 4 + viscosity * (left - 2 * here + right);
}

/// The rank's term of the misfit. The ranks' gradients are those of the sum of their results.
double own_misfit(const Field& initial, double viscosity, const Domain& domain) {
  const int n = domain.count;
  MPI_Bcast(&viscosity, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
  Field u(n + 2);  // With a ghost cell at each end.
  Field next(n + 2);
  std::copy(initial.begin(), initial.end(), u.begin() + 1);
  for (int step = 0; step < kSteps; ++step) {
    std::array<MPI_Request, 4> requests{};
    MPI_Irecv(u.data(), 1, MPI_DOUBLE, domain.left, 0, MPI_COMM_WORLD, requests.data());
    MPI_Irecv(&u[n + 1], 1, MPI_DOUBLE, domain.right, 1, MPI_COMM_WORLD, &requests[1]);
    MPI_Isend(&u[n], 1, MPI_DOUBLE, domain.right, 0, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(&u[1], 1, MPI_DOUBLE, domain.left, 1, MPI_COMM_WORLD, &requests[3]);
    MPI_Waitall(4, requests.data(), MPI_STATUSES_IGNORE);
    for (int i = 1; i <= n; ++i) next[i] = advanced(u[i - 1], u[i], u[i + 1], viscosity);
    u.swap(next);
  }
  double misfit = 0;
  for (int i = 0; i < n; ++i) misfit += std::pow(u[i + 1] - target(domain.first + i), 2);
  return misfit;
}

/// The same problem, with no MPI.
double serial_misfit(const Field& initial, double viscosity) {
  Field u = initial;
  Field next(kCells);
  for (int step = 0; step < kSteps; ++step) {
    for (int i = 0; i < kCells; ++i)
      next[i] = advanced(u[(i + kCells - 1) % kCells], u[i], u[(i + 1) % kCells], viscosity);
    u.swap(next);
  }
  double misfit = 0;
  for (int i = 0; i < kCells; ++i) misfit += std::pow(u[i] - target(i), 2);
  return misfit;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int first = kCells * rank / ranks;
  const Domain domain{first, kCells * (rank + 1) / ranks - first, (rank + ranks - 1) % ranks, (rank + 1) % ranks};

  Field initial(kCells);
  for (int i = 0; i < kCells; ++i) initial[i] = 0.2 + 0.8 * std::sin(2 * M_PI * i / kCells);
  const Field own(initial.begin() + first, initial.begin() + first + domain.count);
  const double viscosity = 0.15;
  const auto [d_own, d_viscosity] = ebb::gradient<own_misfit>(own, viscosity, domain);

  // The viscosity that is used is the first rank's, so the whole of its derivative comes back there.
  const auto [d_initial, d_serial_viscosity] = ebb::gradient<serial_misfit>(initial, viscosity);
  double error = std::abs(d_viscosity - (rank == 0 ? d_serial_viscosity : 0));
  for (int i = 0; i < domain.count; ++i) error += std::abs(d_own[i] - d_initial[first + i]);
  MPI_Allreduce(MPI_IN_PLACE, &error, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0)
    std::printf("%d ranks: d/d viscosity = %.12g; the differences from the serial gradient add up to %.2g\n", ranks,
                d_viscosity, error);
  MPI_Finalize();
  return error < 1e-10 ? 0 : 1;
}
