// Carries the derivatives of point-to-point messages.
//
// A derivative goes the way of its message in forward mode, and the other way in reverse. Messages with one tag are
// matched by their order, which the reverse sweep does not keep, so each derivative names its message: by its tag, and
// its number among those with that tag between the two ranks. Sending one never waits, so there is no deadlock that
// the program has not.
#pragma once

#include <ebb/derivatives/mpi/buffer.h>
#include <ebb/detail/errors.h>

#include <exception>
#include <functional>
#include <list>
#include <map>
#include <tuple>

namespace ebb::derivatives::mpi {

/// What a call does to tangents, if `forward`, or else to adjoints.
using Linear = std::function<void(bool forward)>;

/// One for each sweep that uses MPI.
class Exchange {
 public:
  /// Also has the rule's closure called even where this rank's derivatives are all zero, as another's may not be.
  static Exchange& current() {
    static const char key = 0;
    ebb::detail::Declarations::insist();
    ebb::detail::Sweep& sweep = ebb::detail::Declarations::sweep();
    if (void* known = sweep.binding_at(&key)) return *static_cast<Exchange*>(known);
    auto* made = sweep.make<Exchange>();
    sweep.bind(&key, made);
    if (!sweep.is_forward()) sweep.note([made] { made->finish(); });
    return *made;
  }

  Exchange() = default;
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;
  ~Exchange() {
    // After an exception, the other rank may never receive them; but MPI may still read them.
    if (std::uncaught_exceptions() > 0) abandoned().splice(abandoned().end(), sending_);
    flush();
  }

  /// The tag of derivatives.
  static int reserved_tag() {
    int* greatest = nullptr;
    int found = 0;
    require(MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, static_cast<void*>(&greatest), &found));
    return *greatest;
  }

  /// Before a send starts.
  Linear send(const void* start, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm) {
    if (tag == reserved_tag()) throw ebb::detail::InvalidArgument("ebb: the greatest MPI tag is kept for derivatives");
    const Layout layout(type);
    const Buffer sent(Buffer::Access::Read, start, to != MPI_PROC_NULL ? count : 0, layout);
    if (to == MPI_PROC_NULL || !layout.is_floating()) return [](bool /*forward*/) {};
    const Name name{comm, to, tag, sent_[{comm, to, tag}]++};
    return [this, sent, name](bool forward) { forward ? post(name, sent.get()) : sent.set(fetch(name)); };
  }

  /// A receive that has been started.
  struct Receive {
    void* start;
    int count;
    Layout layout;
    int from;
    int tag;
    MPI_Comm comm;
    MPI_Request request = MPI_REQUEST_NULL;
    long number = -1;  ///< Once it is known which message it has.
  };
  using Receives = std::list<Receive>;

  /// Before a receive starts.
  Receives::iterator expect(void* start, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm) {
    if (tag == MPI_ANY_TAG)
      throw ebb::detail::InvalidArgument(
          "ebb: while a derivative is taken, only MPI_Recv can receive with MPI_ANY_TAG");
    return receives_.insert(receives_.end(), {start, count, Layout(type), from, tag, comm});
  }

  /// The receive that a request stands for, or the end.
  Receives::iterator find(MPI_Request request) {
    return std::find_if(receives_.begin(), receives_.end(), [&](const Receive& receive) {
      return receive.request == request && request != MPI_REQUEST_NULL;
    });
  }

  /// Where several receives end together, this is needed for each before any is ended.
  void note_source(Receives::iterator receive, const MPI_Status& status) {
    if (receive != receives_.end()) receive->from = status.MPI_SOURCE;
  }

  /// When a receive has ended.
  Linear end(Receives::iterator receive, const MPI_Status& status) {
    if (receive == receives_.end()) return [](bool /*forward*/) {};
    note_source(receive, status);
    number(receive);
    const Receive ended = *receive;
    receives_.erase(receive);
    int bytes = 0;
    require(MPI_Get_count(&status, MPI_BYTE, &bytes));
    Buffer received;
    received.add(Buffer::Access::Write, ended.start, 0, bytes > 0 ? ended.count : 0, ended.layout, bytes);
    if (ended.number < 0) return [](bool /*forward*/) {};
    const Name name{ended.comm, ended.from, ended.tag, ended.number};
    return [this, received, name](bool forward) { forward ? received.set(fetch(name)) : post(name, received.get()); };
  }

  /// Waits for a message of the program's own. Gives its source and tag.
  static MPI_Status probe(int from, MPI_Comm comm) {
    for (MPI_Status status;;) {
      require(MPI_Probe(from, MPI_ANY_TAG, comm, &status));
      if (status.MPI_TAG != reserved_tag()) return status;
      take(status.MPI_SOURCE, comm);
    }
  }

 private:
  struct Name {
    MPI_Comm comm;
    int peer;
    int tag;
    long number;
  };

  struct Packet {
    Wire wire;
    MPI_Request request;
  };

  using Channel = std::tuple<MPI_Comm, int, int>;
  using Arrived = std::multimap<std::pair<Channel, long>, Wire>;

  static Arrived& arrived() {
    static thread_local Arrived packets;
    return packets;
  }

  static std::list<Packet>& abandoned() {
    static thread_local std::list<Packet> packets;
    return packets;
  }

  // A receive that started earlier, and could have had this one's message, has had an earlier message.
  void number(Receives::iterator receive) {
    if (receive->number >= 0 || receive->from == MPI_PROC_NULL || !receive->layout.is_floating()) return;
    for (auto earlier = receives_.begin(); earlier != receive; ++earlier) {
      if (earlier->comm != receive->comm || earlier->tag != receive->tag) continue;
      MPI_Status status{};
      for (int has_ended = 0; earlier->from == MPI_ANY_SOURCE;) {
        require(MPI_Request_get_status(earlier->request, &has_ended, &status));
        if (has_ended != 0) note_source(earlier, status);
      }
      if (earlier->from == receive->from) number(earlier);
    }
    receive->number = received_[{receive->comm, receive->from, receive->tag}]++;
  }

  void post(const Name& name, Wire wire) {
    for (int has_ended = 1; !sending_.empty() && has_ended != 0;) {
      require(MPI_Test(&sending_.front().request, &has_ended, MPI_STATUS_IGNORE));
      if (has_ended != 0) sending_.pop_front();
    }
    wire.insert(wire.end(), {static_cast<double>(name.tag), static_cast<double>(name.number)});
    Packet& packet = sending_.emplace_back(Packet{std::move(wire), MPI_REQUEST_NULL});
    require(MPI_Isend(packet.wire.data(), count_of(packet.wire), MPI_DOUBLE, name.peer, reserved_tag(), name.comm,
                      &packet.request));
  }

  static void take(int from, MPI_Comm comm) {
    MPI_Status status;
    int count = 0;
    require(MPI_Probe(from, reserved_tag(), comm, &status));
    require(MPI_Get_count(&status, MPI_DOUBLE, &count));
    Wire wire(static_cast<std::size_t>(count));
    require(MPI_Recv(wire.data(), count, MPI_DOUBLE, from, reserved_tag(), comm, MPI_STATUS_IGNORE));
    const std::pair key{Channel{comm, from, static_cast<int>(wire.at(wire.size() - 2))},
                        static_cast<long>(wire.back())};
    wire.resize(wire.size() - 2);
    arrived().emplace(key, std::move(wire));
  }

  static Wire fetch(const Name& name) {
    const std::pair key{Channel{name.comm, name.peer, name.tag}, name.number};
    while (arrived().count(key) == 0) take(name.peer, name.comm);
    return std::move(arrived().extract(arrived().lower_bound(key)).mapped());
  }

  // The last step of the reverse sweep.
  void finish() {
    flush();
    if (std::any_of(receives_.begin(), receives_.end(), [](const Receive& open) { return open.layout.is_floating(); }))
      throw ebb::detail::LogicError("ebb: the function starts an MPI receive that it does not wait for");
  }

  void flush() noexcept {
    for (; !sending_.empty(); sending_.pop_front()) MPI_Wait(&sending_.front().request, MPI_STATUS_IGNORE);
  }

  std::map<Channel, long> sent_;
  std::map<Channel, long> received_;
  Receives receives_;  ///< In the order of their starts.
  std::list<Packet> sending_;
};

/// The result of a rule: MPI's code, and the closures.
inline auto with_linear(int code, Linear linear) {
  return with_derivatives(code, [linear] { linear(true); }, [linear] { linear(false); });
}

/// For a call that is made of several. In either mode, derivatives are sent before any is waited for.
inline auto with_linear(int code, std::vector<Linear> parts) {
  return with_linear(code, [parts = std::move(parts)](bool forward) {
    for (std::size_t i = 0; i < parts.size(); ++i) parts[forward ? i : parts.size() - 1 - i](forward);
  });
}

}  // namespace ebb::derivatives::mpi
