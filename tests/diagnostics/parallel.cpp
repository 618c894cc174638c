// flags: -fopenmp
// An OpenMP directive or an MPI call that has no derivative is an error where it is active, and only there.
#include <ebb/ebb.h>

// As <mpi.h> declares them.
extern "C" {
typedef struct Communicator* MPI_Comm;
typedef struct Datatype* MPI_Datatype;
typedef struct Message* MPI_Message;
int MPI_Bsend(const void* start, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm);
int MPI_Alltoall(const void*, int, MPI_Datatype, void*, int, MPI_Datatype, MPI_Comm);
int MPI_Mrecv(void* start, int count, MPI_Datatype type, MPI_Message* message, void* status);
int MPI_Comm_rank(MPI_Comm comm, int* rank);
int MPI_Init(int* count, char*** arguments);
int MPI_Pack(const void*, int, MPI_Datatype, void*, int, int*, MPI_Comm);
int MPI_Send(const void* start, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm);
}

[[derivative_of(MPI_Send)]] inline auto send_rule(const void*, int, MPI_Datatype, int, int, MPI_Comm) {
  return ebb::with_pullback(0, [] {});
}

double task(double x) {
  double y = 0;
  // expected-error@+2 {{expression is not differentiable}}
  // expected-note@+1 {{cannot differentiate '#pragma omp task'}}
#pragma omp task shared(y)
  y = x * x;
  return y;
}

double atomic(double x) {
  double sum = 0;
#pragma omp parallel for
  for (int i = 0; i < 10; ++i) {
    // expected-error@+2 {{expression is not differentiable}}
    // expected-note@+1 {{cannot differentiate this OpenMP 'read' clause}}
#pragma omp atomic read
    sum = x;
  }
  return sum;
}

double array(double x) {
  double sums[2] = {};
  // expected-error@+2 {{expression is not differentiable}}
  // expected-note@+1 {{cannot differentiate this OpenMP 'reduction' clause}}
#pragma omp parallel for reduction(task, + : sums[ : 2])
  for (int i = 0; i < 10; ++i) sums[i % 2] += x;
  return sums[0];
}

// What is sent reaches no result of this rank's, but may reach another's.
double sent(double x) {
  const double square = x * x;
  // expected-note@+1 {{'MPI_Bsend' is a library function with no known derivative}}
  MPI_Bsend(&square, 1, nullptr, 1, 0, nullptr);  // expected-error {{expression is not differentiable}}
  return x;
}

double received(double x) {
  double factor = 0;
  // expected-note@+1 {{'MPI_Mrecv' is a library function with no known derivative}}
  MPI_Mrecv(&factor, 1, nullptr, nullptr, nullptr);  // expected-error {{expression is not differentiable}}
  return x * factor;
}

double packed(double x) {
  char bytes[8];
  int position = 0;
  // expected-note@+1 {{'MPI_Pack' is a library function with no known derivative}}
  MPI_Pack(&x, 1, nullptr, bytes, 8, &position, nullptr);  // expected-error {{expression is not differentiable}}
  return x;
}

// A function of another file may be either end of a message.
void pass_on(double value);  // expected-note {{mark the declaration}} expected-note {{WHOLE_PROGRAM}}
double next_value();         // expected-note {{mark the declaration}} expected-note {{WHOLE_PROGRAM}}

double sent_elsewhere(double x) {
  // expected-note@+1 {{'pass_on' is defined in another file, where it may compute with active values or exchange them}}
  pass_on(x * x);  // expected-error {{expression is not differentiable}}
  return x;
}

double received_elsewhere(double x) {
  MPI_Send(&x, 1, nullptr, 1, 0, nullptr);
  // expected-note@+1 {{'next_value' is defined in another file}}
  return x * next_value();  // expected-error {{expression is not differentiable}}
}

int count_threads() {
  int threads = 0;
#pragma omp task shared(threads)
  ++threads;
#pragma omp taskwait
  return threads;
}

double inactive(double x) {
  int rank = 0;
  int counts[2] = {};
  const double constant = 2;
  MPI_Comm_rank(nullptr, &rank);
  MPI_Alltoall(&rank, 1, nullptr, counts, 1, nullptr, nullptr);
  MPI_Bsend(&constant, 1, nullptr, 1, 0, nullptr);
  pass_on(next_value());
  return x * counts[1] * count_threads() * next_value();
}

double all() {
  // expected-note@+1 3 {{is asked for here}}
  const double threads = ebb::gradient<task>(1.0) + ebb::gradient<atomic>(1.0) + ebb::gradient<array>(1.0);
  // expected-note@+1 2 {{is asked for here}}
  const double unseen = ebb::gradient<sent_elsewhere>(1.0) + ebb::gradient<received_elsewhere>(1.0);
  const double bytes = ebb::gradient<packed>(1.0);  // expected-note {{is asked for here}}
  // expected-note@+1 2 {{is asked for here}}
  return threads + unseen + bytes + ebb::gradient<sent>(1.0) + ebb::gradient<received>(1.0) + ebb::gradient<inactive>(1.0);
}
