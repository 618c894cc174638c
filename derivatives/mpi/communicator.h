// What derivatives know of one communicator, and those that have arrived on it.
#pragma once

#include <ebb/derivatives/mpi/buffer.h>

#include <map>
#include <memory>
#include <tuple>

namespace ebb::derivatives::mpi {

/// The tag of derivatives.
inline int reserved_tag() {
  int* greatest = nullptr;
  int found = 0;
  require(MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, static_cast<void*>(&greatest), &found));
  return *greatest;
}

/// Which message a derivative belongs to.
struct Name {
  int peer;
  int tag;
  long number;           ///< Among those with that tag between the two ranks that have floating values.
  std::uint32_t digest;  ///< Of the values. By it, the ranks notice if they have counted differently.

  /// It follows the derivative on the wire.
  Wire label() const { return {static_cast<double>(tag), static_cast<double>(number), static_cast<double>(digest)}; }
};

/// It is an attribute of the communicator, and so learns when that is freed, whoever frees it.
class Communicator {
 public:
  explicit Communicator(MPI_Comm handle) : handle_(handle) {}

  static std::shared_ptr<Communicator> of(MPI_Comm handle) {
    static const int key = new_key();
    Attribute* attribute = nullptr;
    int found = 0;
    require(MPI_Comm_get_attr(handle, key, static_cast<void*>(&attribute), &found));
    if (found == 0)
      require(MPI_Comm_set_attr(handle, key, attribute = new Attribute(std::make_shared<Communicator>(handle))));
    return *attribute;
  }

  MPI_Comm handle() const {
    if (handle_ == MPI_COMM_NULL)
      throw ebb::detail::InvalidArgument(
          "ebb: a derivative needs an MPI communicator that has been freed; free it in the differentiated function "
          "itself, with MPI_Comm_free, or after the pullback has run");
    return handle_;
  }

  /// Waits for a derivative.
  Wire fetch(const Name& name) {
    const std::tuple key{name.peer, name.tag, name.number};
    while (arrived_.count(key) == 0) take(name.peer);
    Wire wire = std::move(arrived_.extract(arrived_.lower_bound(key)).mapped());
    if (wire.back() != name.digest)
      throw ebb::detail::InvalidArgument(
          "ebb: an MPI message has one end in a derivative and the other outside; send and receive it in the "
          "differentiated functions, or do both outside them");
    wire.resize(wire.size() - kLabel);
    return wire;
  }

  /// As MPI_Iprobe, but it sees only the program's own messages.
  bool look(int from, int tag, MPI_Status& status) {
    for (int found = 0;; take(status.MPI_SOURCE)) {
      require(MPI_Iprobe(from, tag, handle(), &found, &status));
      if (found == 0 || status.MPI_TAG != reserved_tag()) return found != 0;
    }
  }

  /// As MPI_Probe, likewise.
  MPI_Status probe(int from, int tag) {
    MPI_Status status{};
    while (!look(from, tag, status)) require(MPI_Probe(from, tag, handle(), MPI_STATUS_IGNORE));
    return status;
  }

 private:
  using Attribute = std::shared_ptr<Communicator>;
  static constexpr std::size_t kLabel = 3;

  static int new_key() {
    const auto on_free = [](MPI_Comm /*handle*/, int /*key*/, void* value, void* /*state*/) -> int {
      const std::unique_ptr<Attribute> attribute(static_cast<Attribute*>(value));
      (*attribute)->handle_ = MPI_COMM_NULL;
      return MPI_SUCCESS;
    };
    int key = 0;
    require(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_free, &key, nullptr));
    free_at_finalize(key);
    return key;
  }

  // MPI_Finalize begins by deleting the attributes of MPI_COMM_SELF. A key that is freed lasts while it is in use.
  static void free_at_finalize(int key) {
    const auto on_finalize = [](MPI_Comm /*handle*/, int /*own*/, void* value, void* /*state*/) -> int {
      const std::unique_ptr<int> freed(static_cast<int*>(value));
      void* attribute = nullptr;
      int found = 0;
      MPI_Comm_get_attr(MPI_COMM_WORLD, *freed, static_cast<void*>(&attribute), &found);
      if (found != 0) MPI_Comm_delete_attr(MPI_COMM_WORLD, *freed);
      return MPI_Comm_free_keyval(freed.get());
    };
    int hook = 0;
    require(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_finalize, &hook, nullptr));
    require(MPI_Comm_set_attr(MPI_COMM_SELF, hook, new int(key)));
    require(MPI_Comm_free_keyval(&hook));
  }

  void take(int from) {
    MPI_Status status;
    int count = 0;
    require(MPI_Probe(from, reserved_tag(), handle(), &status));
    require(MPI_Get_count(&status, MPI_DOUBLE, &count));
    Wire wire(static_cast<std::size_t>(count));
    require(MPI_Recv(wire.data(), count, MPI_DOUBLE, from, reserved_tag(), handle(), MPI_STATUS_IGNORE));
    const double* label = &wire.at(wire.size() - kLabel);
    const std::tuple key{from, static_cast<int>(label[0]), static_cast<long>(label[1])};
    arrived_.emplace(key, std::move(wire));
  }

  MPI_Comm handle_;
  /// They may belong to a derivative that this rank has not yet begun.
  std::multimap<std::tuple<int, int, long>, Wire> arrived_;
};

}  // namespace ebb::derivatives::mpi
