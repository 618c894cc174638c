// Sends and receives. The transpose of a send is a receive that adds, and that of a receive is a send.
#pragma once

#include <ebb/derivatives/mpi/exchange.h>

namespace ebb::derivatives::mpi {

// NOLINTBEGIN(readability-non-const-parameter, *-mpi-*): these take MPI's own parameters, and its requests

inline void report(const MPI_Status& status, MPI_Status* wanted) {
  if (wanted != MPI_STATUS_IGNORE) *wanted = status;
}

[[derivative_of(MPI_Send)]] inline auto send(const void* start, int count, MPI_Datatype type, int to, int tag,
                                             MPI_Comm comm) {
  Linear sent = Exchange::current().send(start, count, type, to, tag, comm);
  return with_linear(MPI_Send(start, count, type, to, tag, comm), std::move(sent));
}

[[derivative_of(MPI_Ssend)]] inline auto send_in_step(const void* start, int count, MPI_Datatype type, int to, int tag,
                                                      MPI_Comm comm) {
  Linear sent = Exchange::current().send(start, count, type, to, tag, comm);
  return with_linear(MPI_Ssend(start, count, type, to, tag, comm), std::move(sent));
}

[[derivative_of(MPI_Isend)]] inline auto start_send(const void* start, int count, MPI_Datatype type, int to, int tag,
                                                    MPI_Comm comm, MPI_Request* request) {
  Linear sent = Exchange::current().send(start, count, type, to, tag, comm);
  return with_linear(MPI_Isend(start, count, type, to, tag, comm, request), std::move(sent));
}

[[derivative_of(MPI_Recv)]] inline auto receive(void* start, int count, MPI_Datatype type, int from, int tag,
                                                MPI_Comm comm, MPI_Status* wanted) {
  Exchange& exchange = Exchange::current();
  MPI_Status status{};
  if (tag == MPI_ANY_TAG && from != MPI_PROC_NULL) from = (status = Exchange::probe(from, comm)).MPI_SOURCE;
  if (tag == MPI_ANY_TAG) tag = status.MPI_TAG;
  const auto expected = exchange.expect(start, count, type, from, tag, comm);
  const int code = MPI_Recv(start, count, type, from, tag, comm, &status);
  report(status, wanted);
  return with_linear(code, exchange.end(expected, status));
}

/// The values arrive, and so get their derivatives, in the wait.
[[derivative_of(MPI_Irecv)]] inline auto start_receive(void* start, int count, MPI_Datatype type, int from, int tag,
                                                       MPI_Comm comm, MPI_Request* request) {
  Exchange& exchange = Exchange::current();
  if (from == MPI_PROC_NULL)
    return with_linear(MPI_Irecv(start, count, type, from, tag, comm, request), std::vector<Linear>());
  const auto expected = exchange.expect(start, count, type, from, tag, comm);
  const int code = MPI_Irecv(start, count, type, from, tag, comm, request);
  expected->request = *request;
  return with_linear(code, std::vector<Linear>());
}

[[derivative_of(MPI_Wait)]] inline auto wait(MPI_Request* request, MPI_Status* wanted) {
  Exchange& exchange = Exchange::current();
  const auto expected = exchange.find(*request);
  MPI_Status status{};
  const int code = MPI_Wait(request, &status);
  report(status, wanted);
  return with_linear(code, exchange.end(expected, status));
}

[[derivative_of(MPI_Test)]] inline auto test(MPI_Request* request, int* has_ended, MPI_Status* wanted) {
  Exchange& exchange = Exchange::current();
  const auto expected = exchange.find(*request);
  MPI_Status status{};
  const int code = MPI_Test(request, has_ended, &status);
  report(status, wanted);
  return with_linear(code, exchange.end(*has_ended != 0 ? expected : exchange.find(MPI_REQUEST_NULL), status));
}

[[derivative_of(MPI_Waitall)]] inline auto wait_for_all(int count, MPI_Request* requests, MPI_Status* wanted) {
  Exchange& exchange = Exchange::current();
  std::vector<Exchange::Receives::iterator> expected;
  for (int i = 0; i < count; ++i) expected.push_back(exchange.find(requests[i]));
  std::vector<MPI_Status> statuses(expected.size());
  const int code = MPI_Waitall(count, requests, statuses.data());
  if (wanted != MPI_STATUSES_IGNORE) std::copy(statuses.begin(), statuses.end(), wanted);
  for (std::size_t i = 0; i < expected.size(); ++i) exchange.note_source(expected[i], statuses[i]);
  std::vector<Linear> parts;
  for (std::size_t i = 0; i < expected.size(); ++i) parts.push_back(exchange.end(expected[i], statuses[i]));
  return with_linear(code, std::move(parts));
}

[[derivative_of(MPI_Waitany)]] inline auto wait_for_any(int count, MPI_Request* requests, int* index,
                                                        MPI_Status* wanted) {
  Exchange& exchange = Exchange::current();
  const std::vector<MPI_Request> before(requests, requests + count);
  MPI_Status status{};
  const int code = MPI_Waitany(count, requests, index, &status);
  report(status, wanted);
  const auto expected =
      exchange.find(*index != MPI_UNDEFINED ? before[static_cast<std::size_t>(*index)] : MPI_REQUEST_NULL);
  return with_linear(code, exchange.end(expected, status));
}

[[derivative_of(MPI_Sendrecv)]] inline auto send_and_receive(const void* sent, int sent_count, MPI_Datatype sent_type,
                                                             int to, int sent_tag, void* start, int count,
                                                             MPI_Datatype type, int from, int tag, MPI_Comm comm,
                                                             MPI_Status* wanted) {
  Exchange& exchange = Exchange::current();
  const auto expected = exchange.expect(start, count, type, from, tag, comm);
  const Linear sending = exchange.send(sent, sent_count, sent_type, to, sent_tag, comm);
  MPI_Status status{};
  const int code =
      MPI_Sendrecv(sent, sent_count, sent_type, to, sent_tag, start, count, type, from, tag, comm, &status);
  report(status, wanted);
  return with_linear(code, {sending, exchange.end(expected, status)});
}

[[derivative_of(MPI_Sendrecv_replace)]] inline auto send_and_replace(void* start, int count, MPI_Datatype type, int to,
                                                                     int sent_tag, int from, int tag, MPI_Comm comm,
                                                                     MPI_Status* wanted) {
  Exchange& exchange = Exchange::current();
  const auto expected = exchange.expect(start, count, type, from, tag, comm);
  const Linear sending = exchange.send(start, count, type, to, sent_tag, comm);
  MPI_Status status{};
  const int code = MPI_Sendrecv_replace(start, count, type, to, sent_tag, from, tag, comm, &status);
  report(status, wanted);
  return with_linear(code, {sending, exchange.end(expected, status)});
}

// NOLINTEND(readability-non-const-parameter, *-mpi-*)

}  // namespace ebb::derivatives::mpi
