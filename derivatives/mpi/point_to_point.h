// Sends and receives. The transpose of a send is a receive that adds, and that of a receive is a send.
#pragma once

#include <ebb/derivatives/mpi/exchange.h>

namespace ebb::derivatives::mpi {

// NOLINTBEGIN(readability-non-const-parameter, *-mpi-*): these take MPI's own parameters, and its requests

inline void report(const MPI_Status& status, MPI_Status* wanted) {
  if (wanted != MPI_STATUS_IGNORE) *wanted = status;
}

// ---- Sends, in each of MPI's modes ----

template <class Send, class... Request>
auto send_with(Send send, const void* start, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
               Request... request) {
  const Linear sent = Exchange::current().send({start, count, type, to, tag, comm});
  return with_linear(send(start, count, type, to, tag, comm, request...), sent);
}

[[derivative_of(MPI_Send)]] inline auto send(const void* start, int count, MPI_Datatype type, int to, int tag,
                                             MPI_Comm comm) {
  return send_with(MPI_Send, start, count, type, to, tag, comm);
}

[[derivative_of(MPI_Ssend)]] inline auto send_in_step(const void* start, int count, MPI_Datatype type, int to, int tag,
                                                      MPI_Comm comm) {
  return send_with(MPI_Ssend, start, count, type, to, tag, comm);
}

[[derivative_of(MPI_Bsend)]] inline auto send_buffered(const void* start, int count, MPI_Datatype type, int to, int tag,
                                                       MPI_Comm comm) {
  return send_with(MPI_Bsend, start, count, type, to, tag, comm);
}

[[derivative_of(MPI_Rsend)]] inline auto send_ready(const void* start, int count, MPI_Datatype type, int to, int tag,
                                                    MPI_Comm comm) {
  return send_with(MPI_Rsend, start, count, type, to, tag, comm);
}

[[derivative_of(MPI_Isend)]] inline auto start_send(const void* start, int count, MPI_Datatype type, int to, int tag,
                                                    MPI_Comm comm, MPI_Request* request) {
  return send_with(MPI_Isend, start, count, type, to, tag, comm, request);
}

[[derivative_of(MPI_Issend)]] inline auto start_send_in_step(const void* start, int count, MPI_Datatype type, int to,
                                                             int tag, MPI_Comm comm, MPI_Request* request) {
  return send_with(MPI_Issend, start, count, type, to, tag, comm, request);
}

[[derivative_of(MPI_Ibsend)]] inline auto start_send_buffered(const void* start, int count, MPI_Datatype type, int to,
                                                              int tag, MPI_Comm comm, MPI_Request* request) {
  return send_with(MPI_Ibsend, start, count, type, to, tag, comm, request);
}

[[derivative_of(MPI_Irsend)]] inline auto start_send_ready(const void* start, int count, MPI_Datatype type, int to,
                                                           int tag, MPI_Comm comm, MPI_Request* request) {
  return send_with(MPI_Irsend, start, count, type, to, tag, comm, request);
}

// ---- Receives ----

/// `call(status)` makes a receive that has ended when it returns, and perhaps a send.
template <class Call>
auto receive_with(Call call, Message received, const std::optional<Message>& sent, MPI_Status* wanted) {
  Exchange& exchange = Exchange::current();
  const auto expected = exchange.expect(std::move(received));
  const Linear sending = sent ? exchange.send(*sent) : nothing;
  MPI_Status& status = expected->status.emplace();
  require(call(&status));
  report(status, wanted);
  return with_parts(MPI_SUCCESS, {sending, exchange.end(expected)});
}

[[derivative_of(MPI_Recv)]] inline auto receive(void* start, int count, MPI_Datatype type, int from, int tag,
                                                MPI_Comm comm, MPI_Status* wanted) {
  if (tag == MPI_ANY_TAG && from != MPI_PROC_NULL) {
    const MPI_Status next = Communicator::of(comm)->probe(from, tag);
    from = next.MPI_SOURCE;
    tag = next.MPI_TAG;
  }
  const auto call = [&](MPI_Status* status) { return MPI_Recv(start, count, type, from, tag, comm, status); };
  return receive_with(call, {start, count, type, from, tag, comm}, std::nullopt, wanted);
}

[[derivative_of(MPI_Sendrecv)]] inline auto send_and_receive(const void* sent, int sent_count, MPI_Datatype sent_type,
                                                             int to, int sent_tag, void* start, int count,
                                                             MPI_Datatype type, int from, int tag, MPI_Comm comm,
                                                             MPI_Status* wanted) {
  const auto call = [&](MPI_Status* status) {
    return MPI_Sendrecv(sent, sent_count, sent_type, to, sent_tag, start, count, type, from, tag, comm, status);
  };
  return receive_with(call, {start, count, type, from, tag, comm},
                      Message(sent, sent_count, sent_type, to, sent_tag, comm), wanted);
}

[[derivative_of(MPI_Sendrecv_replace)]] inline auto send_and_replace(void* start, int count, MPI_Datatype type, int to,
                                                                     int sent_tag, int from, int tag, MPI_Comm comm,
                                                                     MPI_Status* wanted) {
  const auto call = [&](MPI_Status* status) {
    return MPI_Sendrecv_replace(start, count, type, to, sent_tag, from, tag, comm, status);
  };
  return receive_with(call, {start, count, type, from, tag, comm}, Message(start, count, type, to, sent_tag, comm),
                      wanted);
}

/// The values arrive, and so get their derivatives, in the wait.
[[derivative_of(MPI_Irecv)]] inline auto start_receive(void* start, int count, MPI_Datatype type, int from, int tag,
                                                       MPI_Comm comm, MPI_Request* request) {
  Exchange& exchange = Exchange::current();
  // Such requests may share a handle.
  if (from == MPI_PROC_NULL) return with_linear(MPI_Irecv(start, count, type, from, tag, comm, request));
  const auto expected = exchange.expect({start, count, type, from, tag, comm});
  const int code = MPI_Irecv(start, count, type, from, tag, comm, request);
  expected->request = *request;
  return with_linear(code);
}

// ---- Probes, which must not find derivatives ----

[[derivative_of(MPI_Probe)]] inline auto probe(int from, int tag, MPI_Comm comm, MPI_Status* wanted) {
  Exchange::current();
  report(Communicator::of(comm)->probe(from, tag), wanted);
  return with_linear(MPI_SUCCESS);
}

[[derivative_of(MPI_Iprobe)]] inline auto look(int from, int tag, MPI_Comm comm, int* found, MPI_Status* wanted) {
  Exchange::current();
  MPI_Status next{};
  *found = Communicator::of(comm)->look(from, tag, next) ? 1 : 0;
  if (*found != 0) report(next, wanted);
  return with_linear(MPI_SUCCESS);
}

[[derivative_of(MPI_Mprobe)]] inline auto claim(int from, int tag, MPI_Comm comm, MPI_Message* message,
                                                MPI_Status* wanted) {
  Exchange::current();
  const MPI_Status next = Communicator::of(comm)->probe(from, tag);
  return with_linear(MPI_Mprobe(next.MPI_SOURCE, next.MPI_TAG, comm, message, wanted));
}

[[derivative_of(MPI_Improbe)]] inline auto try_to_claim(int from, int tag, MPI_Comm comm, int* found,
                                                        MPI_Message* message, MPI_Status* wanted) {
  Exchange::current();
  MPI_Status next{};
  *found = Communicator::of(comm)->look(from, tag, next) ? 1 : 0;
  return with_linear(*found != 0 ? MPI_Mprobe(next.MPI_SOURCE, next.MPI_TAG, comm, message, wanted) : MPI_SUCCESS);
}

// NOLINTEND(readability-non-const-parameter, *-mpi-*)

}  // namespace ebb::derivatives::mpi
