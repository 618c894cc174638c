// Each of MPI's rules, in both modes, against finite differences of the sum of all the ranks' results.
#include <ebb/ebb.h>
#include <mpi.h>

#include <array>
#include <cmath>
#include <cstdio>
#include <cstring>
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

int next_rank() { return (rank_here() + 1) % ranks(); }
int previous_rank() { return (rank_here() + ranks() - 1) % ranks(); }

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
  const int next = next_rank();
  const int previous = previous_rank();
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

// Each start sends the values of that moment, and overwrites those that the last one received.
double persistent(const Vector& x) {
  std::array<double, 2> out{};
  std::array<double, 3> in{1, 2, 3};
  std::array<MPI_Request, 4> requests{};
  MPI_Datatype pair = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(2, MPI_DOUBLE, &pair);
  MPI_Type_commit(&pair);
  MPI_Send_init(out.data(), 1, pair, next_rank(), 0, MPI_COMM_WORLD, requests.data());
  MPI_Recv_init(in.data(), 3, MPI_DOUBLE, previous_rank(), 0, MPI_COMM_WORLD, &requests[1]);
  MPI_Ssend_init(x.data(), 1, MPI_DOUBLE, MPI_PROC_NULL, 0, MPI_COMM_WORLD, &requests[2]);
  MPI_Recv_init(&in[2], 1, MPI_DOUBLE, MPI_PROC_NULL, MPI_ANY_TAG, MPI_COMM_WORLD, &requests[3]);
  MPI_Type_free(&pair);
  double sum = 0;
  in[2] = x[5];
  for (std::size_t step = 0; step + 3 < x.size(); ++step) {
    out = {x[step] * in[1], std::sin(in[0] + x[step + 3])};
    step == 0 ? MPI_Startall(4, requests.data()) : MPI_Start(&requests[1]) + MPI_Start(requests.data());
    MPI_Waitall(4, requests.data(), MPI_STATUSES_IGNORE);
    sum += in[0] * in[1] * in[2];
  }
  for (MPI_Request& request : requests) MPI_Request_free(&request);
  return sum;
}

// Receives that are cancelled, or that get an empty message of any type, have no part in the order of the derivatives.
double without_values(const Vector& x) {
  Vector got = x;
  std::array<MPI_Request, 5> requests{};
  for (std::size_t k = 0; k < 5; ++k)
    MPI_Irecv(&got[k], 1, MPI_DOUBLE, k == 0 ? MPI_ANY_SOURCE : previous_rank(), 0, MPI_COMM_WORLD, &requests[k]);
  MPI_Cancel(requests.data());
  MPI_Cancel(&requests[1]);
  MPI_Request_free(&requests[1]);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Send(nullptr, 0, MPI_INT, next_rank(), 0, MPI_COMM_WORLD);
  MPI_Request freed = MPI_REQUEST_NULL;
  MPI_Isend(&x[5], 1, MPI_DOUBLE, next_rank(), 0, MPI_COMM_WORLD, &freed);
  MPI_Request_free(&freed);
  MPI_Rsend(&x[2], 1, MPI_DOUBLE, next_rank(), 0, MPI_COMM_WORLD);
  MPI_Wait(&requests[4], MPI_STATUS_IGNORE);
  MPI_Waitall(5, requests.data(), MPI_STATUSES_IGNORE);

  // The first rank gives nothing, and says so in integers.
  const std::array<int, 3> counts{0, 1, 1};
  const std::array<int, 3> starts{0, 0, 1};
  MPI_Gatherv(&x[3], counts[rank_here()], rank_here() == 0 ? MPI_INT : MPI_DOUBLE, got.data(), counts.data(),
              starts.data(), MPI_DOUBLE, 1, MPI_COMM_WORLD);
  return score(got);
}

// Each way to learn that a receive has ended gives its values their derivatives.
double completions(const Vector& x) {
  Vector got(kCount);
  std::array<MPI_Request, kCount> receives{};
  std::array<MPI_Request, kCount> sends{};
  for (int k = 0; k < kCount; ++k) {
    MPI_Irecv(&got[k], 1, MPI_DOUBLE, previous_rank(), 0, MPI_COMM_WORLD, &receives[k]);
    MPI_Issend(&x[k], 1, MPI_DOUBLE, next_rank(), 0, MPI_COMM_WORLD, &sends[k]);
  }
  int index = 0;
  int ended = 0;
  while (ended == 0) MPI_Request_get_status(receives[5], &ended, MPI_STATUS_IGNORE);
  got[5] *= x[0];
  MPI_Waitsome(1, &receives[4], &ended, &index, MPI_STATUSES_IGNORE);
  for (ended = 0; ended == 0;) MPI_Testsome(1, &receives[3], &ended, &index, MPI_STATUSES_IGNORE);
  for (ended = 0; ended == 0;) MPI_Testany(1, &receives[2], &index, &ended, MPI_STATUS_IGNORE);
  for (ended = 0; ended == 0;) MPI_Test(&receives[1], &ended, MPI_STATUS_IGNORE);
  for (ended = 0; ended == 0;) MPI_Testall(kCount, receives.data(), &ended, MPI_STATUSES_IGNORE);
  while (index != MPI_UNDEFINED) MPI_Waitany(kCount, sends.data(), &index, MPI_STATUS_IGNORE);
  return score(got);
}

// The first rank is still in its call while its message goes round. The others probe, and must find no derivative.
double relay(const Vector& x) {
  Vector got(2);
  if (rank_here() == 0) {
    MPI_Sendrecv(x.data(), 2, MPI_DOUBLE, 1, 3, got.data(), 2, MPI_DOUBLE, previous_rank(), 3, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    return score(got);
  }
  MPI_Status status{};
  MPI_Probe(previous_rank(), MPI_ANY_TAG, MPI_COMM_WORLD, &status);
  MPI_Recv(got.data(), 2, MPI_DOUBLE, status.MPI_SOURCE, status.MPI_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  got = {got[0] * x[1], got[1] + x[0]};
  MPI_Send(got.data(), 2, MPI_DOUBLE, next_rank(), 3, MPI_COMM_WORLD);
  return 0;
}

// Communicators are freed before the reverse sweep needs them, one with a receive under way.
double freed_communicators(const Vector& x) {
  Vector values = x;
  for (int round = 0; round < 2; ++round) {
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, 0, rank_here(), &comm);
    MPI_Allreduce(MPI_IN_PLACE, &values[round], 2, MPI_DOUBLE, MPI_SUM, comm);
    MPI_Request request = MPI_REQUEST_NULL;
    if (rank_here() == round) MPI_Irecv(&values[4], 1, MPI_DOUBLE, 2, 0, comm, &request);
    if (rank_here() == 2) MPI_Send(&values[round], 1, MPI_DOUBLE, round, 0, comm);
    MPI_Comm_free(&comm);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    values[1] *= comm == MPI_COMM_NULL ? values[4] : 0;
  }
  return score(values);
}

MPI_Datatype of_addresses(const std::array<MPI_Aint, 2>& addresses) {
  MPI_Datatype both = MPI_DATATYPE_NULL;
  MPI_Type_create_hindexed_block(2, 1, addresses.data(), MPI_DOUBLE, &both);
  MPI_Type_commit(&both);
  return both;
}

[[no_derivative]] MPI_Datatype of_unseen_address(const double* value) {
  MPI_Aint address = 0;
  MPI_Get_address(value, &address);
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Type_create_hindexed_block(1, 1, &address, MPI_DOUBLE, &type);
  MPI_Type_commit(&type);
  return type;
}

std::array<double, 2> fixed_place;
MPI_Datatype of_fixed_place;

// A datatype leads to objects that the call is not handed: on the stack and the heap, and in a global.
double addresses(const Vector& x) {
  double local = x[0] * x[1];
  Vector heap{x[2] * x[0]};
  std::array<MPI_Aint, 2> at{};
  MPI_Get_address(&local, at.data());
  MPI_Get_address(heap.data(), &at[1]);
  MPI_Datatype absolute = of_addresses(at);
  MPI_Datatype relative = of_addresses({0, at[1] - at[0]});
  const double before = local * heap[0];
  MPI_Bcast(MPI_BOTTOM, 1, absolute, 0, MPI_COMM_WORLD);
  heap[0] *= x[3];
  MPI_Bcast(&local, 1, relative, 1, MPI_COMM_WORLD);
  MPI_Type_free(&absolute);
  MPI_Type_free(&relative);
  fixed_place = {x[4], x[5] * local};
  MPI_Bcast(MPI_BOTTOM, 1, of_fixed_place, 2, MPI_COMM_WORLD);
  double other = x[1] * x[4];
  MPI_Datatype unseen = of_unseen_address(&other);
  MPI_Bcast(MPI_BOTTOM, 1, unseen, 0, MPI_COMM_WORLD);
  MPI_Type_free(&unseen);
  return score({before, other, local, heap[0], fixed_place[0], fixed_place[1]});
}

// One of each constructor, each within an array of 24 values.
std::vector<MPI_Datatype> shapes;

void make_shapes() {
  const auto added = [] { return &shapes.emplace_back(); };
  const int lengths[] = {2, 0, 1};
  const int places[] = {5, 9, 1};
  const MPI_Aint bytes[] = {48, 8, 16};
  const int sizes[] = {4, 6};
  const int subsizes[] = {2, 3};
  const int starts[] = {1, 2};
  const int distributions[] = {MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC};
  const int blocks[] = {MPI_DISTRIBUTE_DFLT_DARG, 2};
  const int grid[] = {2, 2};
  shapes.reserve(16);
  MPI_Type_indexed(3, lengths, places, MPI_DOUBLE, added());
  MPI_Type_create_indexed_block(3, 2, places, MPI_DOUBLE, added());
  MPI_Type_create_hindexed(3, lengths, bytes, MPI_DOUBLE, added());
  MPI_Type_create_hvector(2, 1, 64, shapes[0], added());
  MPI_Type_create_resized(shapes[0], 0, 64, added());
  MPI_Type_contiguous(2, shapes[4], added());
  const MPI_Datatype parts[] = {MPI_C_DOUBLE_COMPLEX, MPI_INT, MPI_DOUBLE};
  MPI_Type_create_struct(3, lengths, bytes, parts, added());
  MPI_Type_dup(shapes[1], added());
  for (const int order : {MPI_ORDER_C, MPI_ORDER_FORTRAN}) {
    MPI_Type_create_subarray(2, sizes, subsizes, starts, order, MPI_DOUBLE, added());
    MPI_Type_create_darray(4, 2, 2, sizes, distributions, blocks, grid, order, MPI_DOUBLE, added());
  }
  for (MPI_Datatype& shape : shapes) MPI_Type_commit(&shape);

  std::array<MPI_Aint, 2> at{};
  MPI_Get_address(&fixed_place[1], at.data());
  MPI_Get_address(fixed_place.data(), &at[1]);
  of_fixed_place = of_addresses(at);
}

// The derivatives go in MPI's order for each datatype, and a short message leaves the rest as they were.
double datatypes(const Vector& x) {
  Vector grid(24);
  for (std::size_t i = 0; i < grid.size(); ++i) grid[i] = x[i % kCount] * x[i / kCount];
  double sum = 0;
  for (MPI_Datatype shape : shapes) {
    Vector got(8);
    MPI_Sendrecv(grid.data(), 1, shape, rank_here(), 0, got.data(), 8, MPI_DOUBLE, rank_here(), 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    sum += score(got);
  }
  MPI_Sendrecv(x.data(), 4, MPI_DOUBLE, next_rank(), 0, grid.data(), 1, shapes.back(), previous_rank(), 0,
               MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return sum + score(grid);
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
  // Each direction is of one rank's inputs, and has unequal weights, so that two errors cannot cancel.
  for (int k = 0; k < 2 * ranks(); ++k) {
    Vector direction(kCount);
    Vector above = x;
    Vector below = x;
    double slope = 0;
    for (int i = 0; i < kCount && k / 2 == rank_here(); ++i) {
      direction[i] = std::cos(3.0 * k + i * i);
      above[i] += 1e-5 * direction[i];
      below[i] -= 1e-5 * direction[i];
      slope += gradient[i] * direction[i];
    }
    const double high = total(F(above));
    const double expected = (high - total(F(below))) / 2e-5;
    const auto [value, tangent] = ebb::forward<F>(ebb::active(x, direction));
    for (const double found : {total(slope), total(tangent)}) {
      if (std::abs(found - expected) <= 2e-5 * (1 + std::abs(expected))) continue;
      std::printf("%s: derivative %d is %g, not %g\n", name, k, found, expected);
      ++faults;
    }
  }
  return faults;
}

enum class Misuse : std::uint8_t {
  Product,
  Bytes,
  EarlierRequest,
  CancelledSend,
  FreedReceive,
  FreedUnseen,
  OneEndUnseen
};

[[no_derivative]] void free_unseen(MPI_Comm comm) { MPI_Comm_free(&comm); }

[[no_derivative]] MPI_Request send_unseen(MPI_Comm comm) {
  static const double constant = 5;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Isend(&constant, 1, MPI_DOUBLE, 0, 0, comm, &request);
  return request;
}

// Each rank has a communicator to itself.
double misused(double x, Misuse misuse, MPI_Comm comm, MPI_Request earlier) {
  static double never = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  double value = x * x;
  switch (misuse) {
    case Misuse::Product: MPI_Allreduce(&x, &value, 1, MPI_DOUBLE, MPI_PROD, comm); break;
    case Misuse::Bytes: MPI_Bcast(&value, sizeof value, MPI_BYTE, 0, comm); break;
    case Misuse::EarlierRequest: MPI_Startall(1, &earlier); break;
    case Misuse::CancelledSend:
      MPI_Isend(&value, 1, MPI_DOUBLE, MPI_PROC_NULL, 0, comm, &request);
      MPI_Cancel(&request);
      break;
    case Misuse::FreedReceive:
      MPI_Irecv(&never, 1, MPI_DOUBLE, 0, 0, comm, &request);
      MPI_Request_free(&request);
      break;
    case Misuse::FreedUnseen:
      MPI_Bcast(&value, 1, MPI_DOUBLE, 0, comm);
      free_unseen(comm);
      break;
    case Misuse::OneEndUnseen:
      earlier = send_unseen(comm);
      MPI_Isend(&x, 1, MPI_DOUBLE, 0, 0, comm, &request);
      for (int k = 0; k < 2; ++k) MPI_Recv(&value, 1, MPI_DOUBLE, 0, 0, comm, MPI_STATUS_IGNORE);
      MPI_Wait(&request, MPI_STATUS_IGNORE);
      MPI_Wait(&earlier, MPI_STATUS_IGNORE);
  }
  return value;
}

int count_missed_exceptions(Misuse misuse, const char* expected) {
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_SELF, &comm);
  MPI_Request earlier = MPI_REQUEST_NULL;
  MPI_Send_init(fixed_place.data(), 1, MPI_DOUBLE, 0, 0, MPI_COMM_SELF, &earlier);
  bool is_reported = false;
  try {
    double slope = 0;
    ebb::reverse<misused>(ebb::active(3.0, slope), misuse, comm, earlier);
  } catch (const std::invalid_argument& error) {
    is_reported = std::strstr(error.what(), expected) != nullptr;
  }
  MPI_Request_free(&earlier);
  if (!is_reported) std::printf("no exception says '%s'\n", expected);
  return is_reported ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  make_shapes();
  int faults = count_faults<chain>("chain");
  faults += count_faults<overtaking>("overtaking");
  faults += count_faults<columns>("columns");
  faults += count_faults<reductions>("reductions");
  faults += count_faults<distributions>("distributions");
  faults += count_faults<persistent>("persistent");
  faults += count_faults<without_values>("without_values");
  faults += count_faults<completions>("completions");
  faults += count_faults<relay>("relay");
  faults += count_faults<freed_communicators>("freed_communicators");
  faults += count_faults<addresses>("addresses");
  faults += count_faults<datatypes>("datatypes");
  faults += count_missed_exceptions(Misuse::Product, "reductions");
  faults += count_missed_exceptions(Misuse::Bytes, "as bytes");
  faults += count_missed_exceptions(Misuse::EarlierRequest, "persistent request");
  faults += count_missed_exceptions(Misuse::CancelledSend, "MPI_Cancel");
  faults += count_missed_exceptions(Misuse::FreedReceive, "does not wait");
  faults += count_missed_exceptions(Misuse::FreedUnseen, "has been freed");
  faults += count_missed_exceptions(Misuse::OneEndUnseen, "one end");
  for (MPI_Datatype& shape : shapes) MPI_Type_free(&shape);
  MPI_Type_free(&of_fixed_place);
  MPI_Finalize();
  return faults == 0 ? 0 : 1;
}
