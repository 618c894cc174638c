// Collective calls. Each is linear, and its transpose is another: a broadcast's is a sum, and a gather's a scatter.
#pragma once

#include <ebb/derivatives/mpi/exchange.h>

namespace ebb::derivatives::mpi {

using Access = Buffer::Access;

/// The ranks of a call, and its root.
class Group {
 public:
  /// For a call whose result goes to all.
  static constexpr int kAll = -1;

  Group(MPI_Comm comm, int root) : comm_(Communicator::of(comm)), root_(root) {
    Exchange::current();
    int is_between_groups = 0;
    require(MPI_Comm_test_inter(comm, &is_between_groups));
    if (is_between_groups != 0)
      throw ebb::detail::InvalidArgument("ebb: a collective call on an intercommunicator has no derivative");
    require(MPI_Comm_rank(comm, &rank_));
    require(MPI_Comm_size(comm, &size_));
  }

  int rank() const { return rank_; }
  int size() const { return size_; }
  bool is_root() const { return root_ == rank_ || root_ == kAll; }

  /// The root's values, at every rank. Where all are roots, their sum.
  Wire spread(Wire wire, std::size_t size) const {
    wire.resize(size);
    if (root_ == kAll) return sum(std::move(wire));
    if (size > 0) require(MPI_Bcast(wire.data(), count_of(wire), MPI_DOUBLE, root_, comm_->handle()));
    return wire;
  }

  /// The sum over the ranks, at the root.
  Wire sum(Wire wire) const {
    Wire sums(wire.size());
    if (!wire.empty())
      require(root_ == kAll
                  ? MPI_Allreduce(wire.data(), sums.data(), count_of(wire), MPI_DOUBLE, MPI_SUM, comm_->handle())
                  : MPI_Reduce(wire.data(), sums.data(), count_of(wire), MPI_DOUBLE, MPI_SUM, root_, comm_->handle()));
    return sums;
  }

  /// Zeros but for the values that this rank has the greatest or the least of. On a tie, the lowest rank has.
  Wire keep_winners(Wire wire, const Wire& values, MPI_Op operation) const {
    struct Entry {
      double value;
      int rank;
    };
    std::vector<Entry> entries;
    for (const double value : values) entries.push_back({value, rank_});
    require(MPI_Allreduce(MPI_IN_PLACE, entries.data(), count_of(values), MPI_DOUBLE_INT,
                          operation == MPI_MAX ? MPI_MAXLOC : MPI_MINLOC, comm_->handle()));
    for (std::size_t i = 0; i < wire.size(); ++i) wire[i] = entries[i].rank == rank_ ? wire[i] : 0;
    return wire;
  }

  /// `counts` are the sizes of the ranks' parts. Only a root has them.
  Wire gather(const Wire& part, const std::vector<int>& counts) const {
    const std::vector<int> starts = starts_of(counts);
    Wire whole(static_cast<std::size_t>(starts.back()));
    require(root_ == kAll ? MPI_Allgatherv(part.data(), count_of(part), MPI_DOUBLE, whole.data(), counts.data(),
                                           starts.data(), MPI_DOUBLE, comm_->handle())
                          : MPI_Gatherv(part.data(), count_of(part), MPI_DOUBLE, whole.data(), counts.data(),
                                        starts.data(), MPI_DOUBLE, root_, comm_->handle()));
    return whole;
  }

  /// Where all are roots, it is their sum that is scattered.
  Wire scatter(const Wire& whole, const std::vector<int>& counts, std::size_t size) const {
    Wire part(size);
    require(root_ == kAll
                ? MPI_Reduce_scatter(whole.data(), part.data(), counts.data(), MPI_DOUBLE, MPI_SUM, comm_->handle())
                : MPI_Scatterv(whole.data(), counts.data(), starts_of(counts).data(), MPI_DOUBLE, part.data(),
                               count_of(part), MPI_DOUBLE, root_, comm_->handle()));
    return part;
  }

 private:
  static std::vector<int> starts_of(const std::vector<int>& counts) {
    std::vector<int> starts{0};
    for (const int count : counts) starts.push_back(starts.back() + count);
    return starts;
  }

  std::shared_ptr<Communicator> comm_;
  int root_;
  int rank_ = 0;
  int size_ = 0;
};

/// Before a reduction starts.
inline Linear reduction(const Group& group, const void* terms, void* result, int count, MPI_Datatype type,
                        MPI_Op operation) {
  const Layout layout(type);
  const Buffer in(Access::Read, terms != MPI_IN_PLACE ? terms : result, count, layout);
  const Buffer out = group.is_root() ? Buffer(Access::Write, result, count, layout) : Buffer();
  const bool chooses = in.size() > 0 && operation != MPI_SUM;
  if (chooses && operation != MPI_MAX && operation != MPI_MIN)
    throw ebb::detail::InvalidArgument("ebb: of MPI's reductions, only MPI_SUM, MPI_MAX and MPI_MIN have derivatives");
  return [=, values = chooses ? in.values() : Wire()](bool forward) {
    const auto own = [&](Wire wire) { return chooses ? group.keep_winners(std::move(wire), values, operation) : wire; };
    forward ? out.set(group.sum(own(in.get()))) : in.set(own(group.spread(out.get(), in.size())));
  };
}

/// What a root gathers or scatters: a part for each rank, of one size unless there are `counts`.
struct Parts {
  const void* start;
  MPI_Datatype type;
  int count;
  const int* counts = nullptr;
  const int* displacements = nullptr;
  /// The ranks cannot all tell whether any part has floating values: one with none may name any datatype.
  bool are_hidden = false;

  void add(Buffer& buffer, Access access, const Layout& layout, int rank) const {
    buffer.add(access, start, counts != nullptr ? displacements[rank] : MPI_Aint{rank} * count,
               counts != nullptr ? counts[rank] : count, layout);
  }
};

/// Before a gather starts, or a scatter, in which the root's parts are read.
inline Linear distribution(const Group& group, const Parts& parts, Access at_root, const void* own, int count,
                           MPI_Datatype type) {
  const Access elsewhere = at_root == Access::Read ? Access::Write : Access::Read;
  Buffer whole;
  Buffer part;
  std::vector<int> counts;
  const Layout layout(group.is_root() ? parts.type : type);
  for (int rank = 0; rank < group.size() && group.is_root(); ++rank) {
    const std::size_t before = whole.size();
    parts.add(whole, at_root, layout, rank);
    counts.push_back(static_cast<int>(whole.size() - before));
  }
  // A part that is in place is copied on to itself.
  if (own == MPI_IN_PLACE)
    parts.add(part, elsewhere, layout, group.rank());
  else
    part.add(elsewhere, own, 0, count, Layout(type));
  if (!parts.are_hidden && whole.size() + part.size() == 0) return nothing;
  return [=](bool forward) {
    forward == (at_root == Access::Write) ? whole.set(group.gather(part.get(), counts))
                                          : part.set(group.scatter(whole.get(), counts, part.size()));
  };
}

[[derivative_of(MPI_Bcast)]] inline auto broadcast(void* start, int count, MPI_Datatype type, int root, MPI_Comm comm) {
  const Group group(comm, root);
  const Buffer values(group.is_root() ? Access::Read : Access::Write, start, count, Layout(type));
  return with_linear(MPI_Bcast(start, count, type, root, comm), [=](bool forward) {
    const Wire wire = forward ? group.spread(values.get(), values.size()) : group.sum(values.get());
    if (forward != group.is_root()) values.set(wire);
  });
}

[[derivative_of(MPI_Reduce)]] inline auto reduce(const void* terms, void* result, int count, MPI_Datatype type,
                                                 MPI_Op operation, int root, MPI_Comm comm) {
  Linear linear = reduction({comm, root}, terms, result, count, type, operation);
  return with_linear(MPI_Reduce(terms, result, count, type, operation, root, comm), std::move(linear));
}

[[derivative_of(MPI_Allreduce)]] inline auto reduce_to_all(const void* terms, void* result, int count,
                                                           MPI_Datatype type, MPI_Op operation, MPI_Comm comm) {
  Linear linear = reduction({comm, Group::kAll}, terms, result, count, type, operation);
  return with_linear(MPI_Allreduce(terms, result, count, type, operation, comm), std::move(linear));
}

[[derivative_of(MPI_Gather)]] inline auto gather(const void* own, int own_count, MPI_Datatype own_type, void* start,
                                                 int count, MPI_Datatype type, int root, MPI_Comm comm) {
  Linear linear = distribution({comm, root}, {start, type, count}, Access::Write, own, own_count, own_type);
  return with_linear(MPI_Gather(own, own_count, own_type, start, count, type, root, comm), std::move(linear));
}

[[derivative_of(MPI_Gatherv)]] inline auto gather_unequal(const void* own, int own_count, MPI_Datatype own_type,
                                                          void* start, const int* counts, const int* displacements,
                                                          MPI_Datatype type, int root, MPI_Comm comm) {
  Linear linear = distribution({comm, root}, {start, type, 0, counts, displacements, true}, Access::Write, own,
                               own_count, own_type);
  return with_linear(MPI_Gatherv(own, own_count, own_type, start, counts, displacements, type, root, comm),
                     std::move(linear));
}

[[derivative_of(MPI_Allgather)]] inline auto gather_to_all(const void* own, int own_count, MPI_Datatype own_type,
                                                           void* start, int count, MPI_Datatype type, MPI_Comm comm) {
  Linear linear = distribution({comm, Group::kAll}, {start, type, count}, Access::Write, own, own_count, own_type);
  return with_linear(MPI_Allgather(own, own_count, own_type, start, count, type, comm), std::move(linear));
}

[[derivative_of(MPI_Allgatherv)]] inline auto gather_unequal_to_all(const void* own, int own_count,
                                                                    MPI_Datatype own_type, void* start,
                                                                    const int* counts, const int* displacements,
                                                                    MPI_Datatype type, MPI_Comm comm) {
  Linear linear = distribution({comm, Group::kAll}, {start, type, 0, counts, displacements}, Access::Write, own,
                               own_count, own_type);
  return with_linear(MPI_Allgatherv(own, own_count, own_type, start, counts, displacements, type, comm),
                     std::move(linear));
}

[[derivative_of(MPI_Scatter)]] inline auto scatter(const void* start, int count, MPI_Datatype type, void* own,
                                                   int own_count, MPI_Datatype own_type, int root, MPI_Comm comm) {
  Linear linear = distribution({comm, root}, {start, type, count}, Access::Read, own, own_count, own_type);
  return with_linear(MPI_Scatter(start, count, type, own, own_count, own_type, root, comm), std::move(linear));
}

[[derivative_of(MPI_Scatterv)]] inline auto scatter_unequal(const void* start, const int* counts,
                                                            const int* displacements, MPI_Datatype type, void* own,
                                                            int own_count, MPI_Datatype own_type, int root,
                                                            MPI_Comm comm) {
  Linear linear =
      distribution({comm, root}, {start, type, 0, counts, displacements, true}, Access::Read, own, own_count, own_type);
  return with_linear(MPI_Scatterv(start, counts, displacements, type, own, own_count, own_type, root, comm),
                     std::move(linear));
}

}  // namespace ebb::derivatives::mpi
