// Carries the derivatives of point-to-point messages.
//
// A derivative goes the way of its message in forward mode, and the other way in reverse. Messages with one tag are
// matched by their order, which the reverse sweep does not keep, so each derivative names its message. Only those with
// floating values are counted: both ends agree on which these are, even where they name different datatypes. Sending a
// derivative never waits, so there is no deadlock that the program has not.
#pragma once

#include <ebb/derivatives/mpi/communicator.h>

#include <cstdio>
#include <exception>
#include <functional>
#include <list>
#include <optional>

namespace ebb::derivatives::mpi {

/// What a call does to tangents, if `forward`, or else to adjoints.
using Linear = std::function<void(bool forward)>;

inline void nothing(bool /*forward*/) {}

/// The arguments of a send or a receive.
struct Message {
  Message(const void* buffer, int elements, MPI_Datatype type, int rank, int label, MPI_Comm handle)
      : start(buffer),
        count(rank != MPI_PROC_NULL ? elements : 0),
        layout(type),
        peer(rank),
        tag(label),
        comm(Communicator::of(handle)) {}

  bool has_floats() const { return count > 0 && layout.is_floating(); }

  const void* start;
  int count;
  Layout layout;
  int peer;
  int tag;
  std::shared_ptr<Communicator> comm;
};

/// One for each sweep that uses MPI.
class Exchange {
 public:
  /// Also has the rule's closure called even where this rank's derivatives are all zero, as another's may not be.
  static Exchange& current() {
    static const char key = 0;
    ebb::detail::Declarations::insist();
    ebb::detail::Sweep& sweep = ebb::detail::Declarations::sweep();
    if (void* known = sweep.binding_at(&key)) return *static_cast<Exchange*>(known);
    auto* made = sweep.make<Exchange>(sweep.is_forward());
    sweep.bind(&key, made);
    if (!sweep.is_forward()) sweep.note([made] { made->finish(); });
    return *made;
  }

  explicit Exchange(bool is_forward) : is_forward_(is_forward) {}
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;
  ~Exchange() {
    int is_finalised = 0;
    MPI_Finalized(&is_finalised);
    if (is_finalised != 0) return;
    if (std::uncaught_exceptions() > exceptions_) {
      // The other rank may never receive them; but MPI may still read them.
      abandoned().splice(abandoned().end(), sending_);
    } else if (is_forward_ && is_receiving()) {
      // Forward mode has no last step that could throw.
      static_cast<void>(std::fprintf(stderr, "%s\n", kUnfinished));
      MPI_Abort(MPI_COMM_WORLD, 1);
    }
    flush();
    for (MPI_Comm& comm : freed_) MPI_Comm_free(&comm);
  }

  /// Before a send starts. Its tangent goes at once, as the receiver may need that before this rank's call can return.
  Linear send(const Message& message) {
    if (message.tag == reserved_tag())
      throw ebb::detail::InvalidArgument("ebb: the greatest MPI tag is kept for derivatives");
    const Buffer sent(Buffer::Access::Read, message.start, message.count, message.layout);
    if (sent.size() == 0) return nothing;
    const Name name{message.peer, message.tag, sent_[{message.comm, message.peer, message.tag}]++, sent.digest()};
    if (!is_forward_) return [sent, name, comm = message.comm](bool /*forward*/) { sent.set(comm->fetch(name)); };
    post(*message.comm, name, sent.get());
    return nothing;
  }

  /// A receive that has been started.
  struct Receive {
    Message message;
    MPI_Request request = MPI_REQUEST_NULL;
    std::optional<MPI_Status> status = {};  ///< Once it is known to have ended.
    long number = -1;                       ///< Once it is known which message it has.
    bool is_cancelling = false;
  };
  using Receives = std::list<Receive>;
  using Pending = std::optional<Receives::iterator>;

  /// Before a receive starts.
  Receives::iterator expect(Message message) {
    if (message.tag == MPI_ANY_TAG && message.peer != MPI_PROC_NULL)
      throw ebb::detail::InvalidArgument(
          "ebb: while a derivative is taken, only MPI_Recv can receive with MPI_ANY_TAG; find the tag with MPI_Probe");
    return receives_.insert(receives_.end(), {std::move(message)});
  }

  /// The receive that a request stands for, if any.
  Pending find(MPI_Request request) {
    for (auto receive = receives_.begin(); receive != receives_.end() && request != MPI_REQUEST_NULL; ++receive)
      if (receive->request == request) return receive;
    return std::nullopt;
  }

  /// For a receive that has ended, or is sure to. Where several end together, each needs its status before any is
  /// ended.
  Linear end(Receives::iterator receive) {
    const Message& message = receive->message;
    Buffer received;
    received.add(Buffer::Access::Write, message.start, 0, message.count, message.layout, bytes_of(*receive));
    Linear linear = nothing;
    if (received.size() > 0) {
      number(receive);
      const Name name{receive->status->MPI_SOURCE, message.tag, receive->number, received.digest()};
      linear = [this, received, name, comm = message.comm](bool forward) {
        forward ? received.set(comm->fetch(name)) : post(*comm, name, received.get());
      };
    }
    receives_.erase(receive);
    return linear;
  }

  /// Before the request of a receive is freed.
  Linear abandon(Receives::iterator receive) {
    if (receive->is_cancelling) return end(receive);
    if (receive->message.has_floats()) throw ebb::detail::InvalidArgument(kUnfinished);
    receives_.erase(receive);
    return nothing;
  }

  /// A request that MPI_Start may start. Those for MPI_PROC_NULL may share a handle.
  struct Persistent {
    Message message;
    Buffer::Access access;
  };
  std::multimap<MPI_Request, Persistent>& persistent() { return persistent_; }

  /// As MPI_Comm_free, but not before the last derivative has travelled.
  int free(MPI_Comm* comm) {
    if (is_forward_ && receives_.empty() && persistent_.empty()) return MPI_Comm_free(comm);
    freed_.push_back(std::exchange(*comm, MPI_COMM_NULL));
    return MPI_SUCCESS;
  }

 private:
  static constexpr const char* kUnfinished =
      "ebb: the function starts an MPI receive that it does not wait for; wait for it there";

  struct Packet {
    Wire wire;
    MPI_Request request;
  };

  using Channel = std::tuple<std::shared_ptr<Communicator>, int, int>;

  static std::list<Packet>& abandoned() {
    static thread_local std::list<Packet> packets;
    return packets;
  }

  /// What has arrived, when it has.
  static int bytes_of(Receive& receive) {
    for (MPI_Status status{}; !receive.status;) {
      int has_ended = 0;
      require(MPI_Request_get_status(receive.request, &has_ended, &status));
      if (has_ended != 0) receive.status = status;
    }
    int is_cancelled = 0;
    int bytes = 0;
    if (receive.is_cancelling) require(MPI_Test_cancelled(&*receive.status, &is_cancelled));
    if (is_cancelled == 0) require(MPI_Get_count(&*receive.status, MPI_BYTE, &bytes));
    if (bytes == MPI_UNDEFINED)
      throw ebb::detail::LengthError("ebb: an MPI message of 2 GB or more has no derivative; send it in parts");
    return bytes;
  }

  // A receive that started earlier, and could have had this one's message, has had an earlier one or been cancelled.
  void number(Receives::iterator last) {
    const Message& wanted = last->message;
    const int source = last->status->MPI_SOURCE;
    for (auto receive = receives_.begin(); last->number < 0; ++receive) {
      const Message& message = receive->message;
      const bool matches = message.comm == wanted.comm && message.tag == wanted.tag &&
                           (message.peer == source || message.peer == MPI_ANY_SOURCE);
      if (matches && receive->number < 0 && message.has_floats() && bytes_of(*receive) > 0 &&
          receive->status->MPI_SOURCE == source)
        receive->number = received_[{message.comm, source, message.tag}]++;
    }
  }

  // A rank that takes no tangent has a wrong derivative, so the sender's does not end until each has been taken.
  void post(const Communicator& comm, const Name& name, Wire wire) {
    for (int has_ended = 1; !sending_.empty() && has_ended != 0;) {
      require(MPI_Test(&sending_.front().request, &has_ended, MPI_STATUS_IGNORE));
      if (has_ended != 0) sending_.pop_front();
    }
    for (const double part : name.label()) wire.push_back(part);
    Packet& packet = sending_.emplace_back(Packet{std::move(wire), MPI_REQUEST_NULL});
    require((is_forward_ ? MPI_Issend : MPI_Isend)(packet.wire.data(), count_of(packet.wire), MPI_DOUBLE, name.peer,
                                                   reserved_tag(), comm.handle(), &packet.request));
  }

  bool is_receiving() const {
    return std::any_of(receives_.begin(), receives_.end(),
                       [](const Receive& open) { return open.message.has_floats(); });
  }

  // The last step of the reverse sweep.
  void finish() {
    flush();
    if (is_receiving()) throw ebb::detail::LogicError(kUnfinished);
  }

  void flush() noexcept {
    for (; !sending_.empty(); sending_.pop_front()) MPI_Wait(&sending_.front().request, MPI_STATUS_IGNORE);
  }

  bool is_forward_;
  int exceptions_ = std::uncaught_exceptions();
  std::map<Channel, long> sent_;
  std::map<Channel, long> received_;
  Receives receives_;  ///< In the order of their starts.
  std::multimap<MPI_Request, Persistent> persistent_;
  std::list<Packet> sending_;
  std::vector<MPI_Comm> freed_;
};

/// The result of a rule: MPI's code, and the closures.
inline auto with_linear(int code, const Linear& linear = nothing) {
  require(code);
  return with_derivatives(code, [linear] { linear(true); }, [linear] { linear(false); });
}

/// For a call that is made of several.
inline auto with_parts(int code, std::vector<Linear> parts) {
  return with_linear(code, [parts = std::move(parts)](bool forward) {
    for (std::size_t i = 0; i < parts.size(); ++i) parts[forward ? i : parts.size() - 1 - i](forward);
  });
}

[[derivative_of(MPI_Comm_free)]] inline auto free_communicator(MPI_Comm* comm) {
  return with_linear(Exchange::current().free(comm));
}

}  // namespace ebb::derivatives::mpi
