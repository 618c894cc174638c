// Each of MPI's rules, in both modes, against finite differences of the sum of all the ranks' results.
#include <ebb/ebb.h>
#include <mpi.h>

#include <array>
#include <cmath>
#include <cstdio>
#include <vector>

namespace {

constexpr int kCount = 6;
using Vector = std::vector<double>;

int rank_here() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

int ranks() {
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  return size;
}

// Tells apart the elements, and the ranks.
double score(const Vector& values) {
  double sum = 0;
  for (std::size_t i = 0; i < values.size(); ++i) sum += std::sin(values[i] + rank_here()) * static_cast<double>(i + 1);
  return sum;
}

// The first rank's result does not depend on anything, and the last one's does not depend on its own input.
double chain(const Vector& x) {
  Vector values = x;
  if (rank_here() > 0)
    MPI_Recv(values.data(), kCount, MPI_DOUBLE, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (rank_here() == ranks() - 1) return score(values);
  for (int i = 0; i < kCount; ++i) values[i] *= x[i];
  MPI_Send(values.data(), kCount - 2, MPI_DOUBLE, rank_here() + 1, 7 + rank_here(), MPI_COMM_WORLD);
  return 0;
}

// Messages with one tag are waited for in another order than they were sent in.
double overtaking(const Vector& x) {
  const int next = (rank_here() + 1) % ranks();
  const int previous = (rank_here() + ranks() - 1) % ranks();
  Vector got(kCount);
  std::array<MPI_Request, 3> receives{};
  std::array<MPI_Request, 3> sends{};
  for (std::size_t k = 0; k < 3; ++k)
    MPI_Irecv(&got[2 * k], 2, MPI_DOUBLE, k == 0 ? MPI_ANY_SOURCE : previous, 0, MPI_COMM_WORLD, &receives[k]);
  for (std::size_t k = 0; k < 3; ++k) MPI_Isend(&x[2 * k], 2, MPI_DOUBLE, next, 0, MPI_COMM_WORLD, &sends[k]);
  MPI_Wait(&receives[2], MPI_STATUS_IGNORE);
  const double early = got[4] * got[5];
  MPI_Waitall(2, receives.data(), MPI_STATUSES_IGNORE);
  MPI_Waitall(3, sends.data(), MPI_STATUSES_IGNORE);
  return score(got) * early;
}

std::array<float, 2> halo;

double columns(const Vector& x) {
  MPI_Datatype column = MPI_DATATYPE_NULL;
  MPI_Type_vector(2, 1, 3, MPI_DOUBLE, &column);
  MPI_Type_commit(&column);
  const int next = rank_here() + 1 < ranks() ? rank_here() + 1 : MPI_PROC_NULL;
  const int previous = rank_here() > 0 ? rank_here() - 1 : MPI_PROC_NULL;
  Vector grid = x;
  MPI_Sendrecv(&grid[2], 1, column, next, 1, grid.data(), 1, column, previous, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Type_free(&column);
  MPI_Sendrecv_replace(&grid[4], 2, MPI_DOUBLE, previous, 2, next, 2, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  halo = {static_cast<float>(x[0]), 1};
  MPI_Bcast(halo.data(), 2, MPI_FLOAT, 0, MPI_COMM_WORLD);
  return score(grid) + 1e-3 * halo[0];
}

double reductions(const Vector& x) {
  Vector shared = x;
  int count = rank_here() == 1 ? 3 : 0;
  char name[4] = "ebb";
  MPI_Bcast(&count, 1, MPI_INT, 1, MPI_COMM_WORLD);
  MPI_Bcast(name, 4, MPI_CHAR, 0, MPI_COMM_WORLD);
  MPI_Bcast(shared.data(), count, MPI_DOUBLE, 1, MPI_COMM_WORLD);
  for (int i = 0; i < kCount; ++i) shared[i] *= x[i];
  Vector sums(kCount);
  MPI_Reduce(shared.data(), sums.data(), 2, MPI_DOUBLE, MPI_SUM, ranks() - 1, MPI_COMM_WORLD);
  MPI_Allreduce(&shared[2], &sums[2], 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  MPI_Allreduce(&shared[4], &sums[4], 2, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  MPI_Allreduce(MPI_IN_PLACE, sums.data(), 3, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  MPI_Barrier(MPI_COMM_WORLD);
  return score(sums);
}

double distributions(const Vector& x) {
  const auto size = static_cast<std::size_t>(ranks());
  Vector all(2 * size);
  MPI_Gather(x.data(), 2, MPI_DOUBLE, all.data(), 2, MPI_DOUBLE, 1, MPI_COMM_WORLD);
  for (std::size_t i = 1; i < all.size(); ++i) all[i] += all[i - 1] * x[2];
  Vector own(kCount);
  MPI_Scatter(all.data(), 2, MPI_DOUBLE, own.data(), 2, MPI_DOUBLE, 1, MPI_COMM_WORLD);

  std::vector<int> counts(size);
  std::vector<int> starts(size);
  for (std::size_t i = 0; i < size; ++i) {
    counts[i] = static_cast<int>(i % 2) + 1;
    starts[i] = static_cast<int>(2 * (size - 1 - i));
  }
  const int count = counts[rank_here()];
  MPI_Gatherv(own.data(), count, MPI_DOUBLE, all.data(), counts.data(), starts.data(), MPI_DOUBLE, 0, MPI_COMM_WORLD);
  MPI_Scatterv(all.data(), counts.data(), starts.data(), MPI_DOUBLE, &own[2], count, MPI_DOUBLE, 1, MPI_COMM_WORLD);
  Vector everyone(size, own[0] * x[3]);
  MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, everyone.data(), 1, MPI_DOUBLE, MPI_COMM_WORLD);
  return score(all) + score(own) + score(everyone);
}

double total(double own) {
  MPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return own;
}

Vector start() {
  Vector x(kCount);
  for (int i = 0; i < kCount; ++i) x[i] = 0.9 * std::sin(1.0 + i + 7 * rank_here());
  return x;
}

template <double (*F)(const Vector&)>
int count_faults(const char* name) {
  const Vector x = start();
  const Vector gradient = ebb::gradient<F>(x);
  int faults = 0;
  for (int k = 0; k < kCount * ranks(); ++k) {
    const double own = k / kCount == rank_here() ? 1 : 0;
    Vector direction(kCount);
    direction[k % kCount] = own;
    Vector above = x;
    Vector below = x;
    above[k % kCount] += 1e-5 * own;
    below[k % kCount] -= 1e-5 * own;
    const double high = total(F(above));
    const double expected = (high - total(F(below))) / 2e-5;
    const auto [value, tangent] = ebb::forward<F>(ebb::active(x, direction));
    for (const double found : {total(own * gradient[k % kCount]), total(tangent)}) {
      if (std::abs(found - expected) <= 2e-5 * (1 + std::abs(expected))) continue;
      std::printf("%s: derivative %d is %g, not %g\n", name, k, found, expected);
      ++faults;
    }
  }
  return faults;
}

double product(const Vector& x) {
  double result = 0;
  MPI_Allreduce(x.data(), &result, 1, MPI_DOUBLE, MPI_PROD, MPI_COMM_WORLD);
  return result;
}

double as_bytes(const Vector& x) {
  double value = x[0];
  MPI_Bcast(&value, sizeof value, MPI_BYTE, 0, MPI_COMM_WORLD);
  return value;
}

template <double (*F)(const Vector&)>
int count_missed_exceptions(const char* name) {
  try {
    ebb::gradient<F>(start());
  } catch (const std::invalid_argument&) {
    return 0;
  }
  std::printf("%s: no exception\n", name);
  return 1;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int faults = count_faults<chain>("chain");
  faults += count_faults<overtaking>("overtaking");
  faults += count_faults<columns>("columns");
  faults += count_faults<reductions>("reductions");
  faults += count_faults<distributions>("distributions");
  faults += count_missed_exceptions<product>("product");
  faults += count_missed_exceptions<as_bytes>("as_bytes");
  MPI_Finalize();
  return faults == 0 ? 0 : 1;
}
