// The life of a request. A send has its derivative where it starts, and a receive where it is found to have ended.
#pragma once

#include <ebb/derivatives/mpi/point_to_point.h>

namespace ebb::derivatives::mpi {

// NOLINTBEGIN(readability-non-const-parameter, *-mpi-*): these take MPI's own parameters, and its requests

// ---- Persistent requests ----

/// After a request has been made.
inline auto persist(int code, const MPI_Request* request, Buffer::Access access, Message message) {
  require(code);
  Exchange::current().persistent().insert({*request, {std::move(message), access}});
  return with_linear(code);
}

[[derivative_of(MPI_Send_init)]] inline auto prepare_send(const void* start, int count, MPI_Datatype type, int to,
                                                          int tag, MPI_Comm comm, MPI_Request* request) {
  return persist(MPI_Send_init(start, count, type, to, tag, comm, request), request, Buffer::Access::Read,
                 {start, count, type, to, tag, comm});
}

[[derivative_of(MPI_Ssend_init)]] inline auto prepare_send_in_step(const void* start, int count, MPI_Datatype type,
                                                                   int to, int tag, MPI_Comm comm,
                                                                   MPI_Request* request) {
  return persist(MPI_Ssend_init(start, count, type, to, tag, comm, request), request, Buffer::Access::Read,
                 {start, count, type, to, tag, comm});
}

[[derivative_of(MPI_Bsend_init)]] inline auto prepare_send_buffered(const void* start, int count, MPI_Datatype type,
                                                                    int to, int tag, MPI_Comm comm,
                                                                    MPI_Request* request) {
  return persist(MPI_Bsend_init(start, count, type, to, tag, comm, request), request, Buffer::Access::Read,
                 {start, count, type, to, tag, comm});
}

[[derivative_of(MPI_Rsend_init)]] inline auto prepare_send_ready(const void* start, int count, MPI_Datatype type,
                                                                 int to, int tag, MPI_Comm comm, MPI_Request* request) {
  return persist(MPI_Rsend_init(start, count, type, to, tag, comm, request), request, Buffer::Access::Read,
                 {start, count, type, to, tag, comm});
}

[[derivative_of(MPI_Recv_init)]] inline auto prepare_receive(void* start, int count, MPI_Datatype type, int from,
                                                             int tag, MPI_Comm comm, MPI_Request* request) {
  return persist(MPI_Recv_init(start, count, type, from, tag, comm, request), request, Buffer::Access::Write,
                 {start, count, type, from, tag, comm});
}

/// MPI may start them in any order, so they are started one by one.
[[derivative_of(MPI_Startall)]] inline auto start_all(int count, MPI_Request* requests) {
  Exchange& exchange = Exchange::current();
  std::vector<Linear> parts;
  for (MPI_Request* request = requests; request < requests + count; ++request) {
    // MPI has no way to ask a request what it would send.
    auto known = exchange.persistent().extract(*request);
    if (known.empty())
      throw ebb::detail::InvalidArgument(
          "ebb: MPI_Start is handed a persistent request that Ebb has not seen being made; call MPI_Send_init and "
          "MPI_Recv_init in the differentiated function");
    const auto& [message, access] = known.mapped();
    Exchange::Pending expected;
    if (access == Buffer::Access::Read)
      parts.push_back(exchange.send(message));
    else if (message.peer != MPI_PROC_NULL)
      expected = exchange.expect(message);
    require(MPI_Start(request));
    // Open MPI may give it another handle.
    known.key() = *request;
    exchange.persistent().insert(std::move(known));
    if (expected) (*expected)->request = *request;
  }
  return with_parts(MPI_SUCCESS, std::move(parts));
}

[[derivative_of(MPI_Start)]] inline auto start_one(MPI_Request* request) { return start_all(1, request); }

// ---- Waits and tests ----

/// One call that may end some of its requests.
class Completion {
 public:
  Completion(int count, const MPI_Request* requests) : statuses_(static_cast<std::size_t>(std::max(count, 1))) {
    for (int i = 0; i < count; ++i) pending_.push_back(exchange_.find(requests[i]));
  }

  /// For the call to fill.
  MPI_Status* statuses() { return statuses_.data(); }

  /// After the call, which has given `count` statuses: of the requests at `indices`, or else of the first ones.
  auto end(int code, int count, const int* indices, MPI_Status* wanted) {
    require(code);
    std::vector<Exchange::Receives::iterator> ended;
    for (int i = 0; i < count && count != MPI_UNDEFINED; ++i) {
      if (wanted != MPI_STATUSES_IGNORE && wanted != MPI_STATUS_IGNORE)
        wanted[i] = statuses()[i];  // NOLINT(*-redundant-*)
      const int index = indices != nullptr ? indices[i] : i;
      if (index == MPI_UNDEFINED) continue;
      if (const Exchange::Pending& receive = pending_[static_cast<std::size_t>(index)])
        ended.emplace_back(*receive)->status = statuses()[i];
    }
    std::vector<Linear> parts;
    parts.reserve(ended.size());
    for (const auto receive : ended) parts.push_back(exchange_.end(receive));
    return with_parts(code, std::move(parts));
  }

 private:
  Exchange& exchange_ = Exchange::current();
  std::vector<Exchange::Pending> pending_;
  std::vector<MPI_Status> statuses_;
};

[[derivative_of(MPI_Wait)]] inline auto wait(MPI_Request* request, MPI_Status* wanted) {
  Completion call(1, request);
  const int code = MPI_Wait(request, call.statuses());
  return call.end(code, 1, nullptr, wanted);
}

[[derivative_of(MPI_Waitall)]] inline auto wait_for_all(int count, MPI_Request* requests, MPI_Status* wanted) {
  Completion call(count, requests);
  const int code = MPI_Waitall(count, requests, call.statuses());
  return call.end(code, count, nullptr, wanted);
}

[[derivative_of(MPI_Waitany)]] inline auto wait_for_any(int count, MPI_Request* requests, int* index,
                                                        MPI_Status* wanted) {
  Completion call(count, requests);
  const int code = MPI_Waitany(count, requests, index, call.statuses());
  return call.end(code, 1, index, wanted);
}

[[derivative_of(MPI_Waitsome)]] inline auto wait_for_some(int count, MPI_Request* requests, int* ended, int* indices,
                                                          MPI_Status* wanted) {
  Completion call(count, requests);
  const int code = MPI_Waitsome(count, requests, ended, indices, call.statuses());
  return call.end(code, *ended, indices, wanted);
}

[[derivative_of(MPI_Test)]] inline auto test(MPI_Request* request, int* has_ended, MPI_Status* wanted) {
  Completion call(1, request);
  const int code = MPI_Test(request, has_ended, call.statuses());
  return call.end(code, *has_ended != 0 ? 1 : 0, nullptr, wanted);
}

[[derivative_of(MPI_Testall)]] inline auto test_all(int count, MPI_Request* requests, int* have_ended,
                                                    MPI_Status* wanted) {
  Completion call(count, requests);
  const int code = MPI_Testall(count, requests, have_ended, call.statuses());
  return call.end(code, *have_ended != 0 ? count : 0, nullptr, wanted);
}

[[derivative_of(MPI_Testany)]] inline auto test_any(int count, MPI_Request* requests, int* index, int* has_ended,
                                                    MPI_Status* wanted) {
  Completion call(count, requests);
  const int code = MPI_Testany(count, requests, index, has_ended, call.statuses());
  return call.end(code, *has_ended != 0 ? 1 : 0, index, wanted);
}

[[derivative_of(MPI_Testsome)]] inline auto test_some(int count, MPI_Request* requests, int* ended, int* indices,
                                                      MPI_Status* wanted) {
  Completion call(count, requests);
  const int code = MPI_Testsome(count, requests, ended, indices, call.statuses());
  return call.end(code, *ended, indices, wanted);
}

/// The program may read the values from here on, so the wait that follows has nothing left to do.
[[derivative_of(MPI_Request_get_status)]] inline auto test_in_place(MPI_Request request, int* has_ended,
                                                                    MPI_Status* wanted) {
  Completion call(1, &request);
  const int code = MPI_Request_get_status(request, has_ended, call.statuses());
  return call.end(code, *has_ended != 0 ? 1 : 0, nullptr, wanted);
}

// ---- Giving up ----

[[derivative_of(MPI_Cancel)]] inline auto cancel(MPI_Request* request) {
  const Exchange::Pending receive = Exchange::current().find(*request);
  if (!receive)
    throw ebb::detail::InvalidArgument(
        "ebb: MPI_Cancel has a derivative only for a receive that the differentiated function has started; let a send "
        "be received");
  (*receive)->is_cancelling = true;
  return with_linear(MPI_Cancel(request));
}

[[derivative_of(MPI_Request_free)]] inline auto free_request(MPI_Request* request) {
  Exchange& exchange = Exchange::current();
  const Exchange::Pending receive = exchange.find(*request);
  const Linear linear = receive ? exchange.abandon(*receive) : nothing;
  exchange.persistent().extract(*request);
  return with_linear(MPI_Request_free(request), linear);
}

// NOLINTEND(readability-non-const-parameter, *-mpi-*)

}  // namespace ebb::derivatives::mpi
