// The first layer of a Sweep: its tape, the objects that live there, and the steps that the runtime notes for itself.
#pragma once

#include <ebb/detail/sweep/transfer.h>
#include <ebb/detail/sweep/workspace.h>

#include <utility>

namespace ebb::detail {

/// In forward mode, shadows hold tangents. They are used at once, where a reverse sweep would note a step for later.
enum class Flow : std::uint8_t { Reverse, Forward };

class Recorder : public TapeEnd<Recorder> {
 public:
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;

  bool is_forward() const { return flow_ == Flow::Forward; }

  /// Between these, an exception may leave adjoints in the pool.
  void begin_reversing() { reversing_ = true; }
  void end_reversing() { reversing_ = false; }
  /// During the forward sweep: whether the reverse one follows at once, and never again.
  bool is_reversed_once() const { return reversing_; }

  // ---- The tape ----

  void rewind(void* mark) {
    if (mark == room_.begin) return;
    room_ = workspace_->tape.rewind(static_cast<char*>(mark));
  }

  /// Destroys an object on the tape when the sweep ends.
  template <class T>
  void own(T* object) {
    owned_ = ::new (allocate(sizeof(Owned))) Owned{owned_, object, [](void* erased) { static_cast<T*>(erased)->~T(); }};
  }

  template <class T, class... Arguments>
  T* make(Arguments&&... arguments) {
    T* object = ::new (allocate(sizeof(T), alignof(T))) T(std::forward<Arguments>(arguments)...);
    if constexpr (!std::is_trivially_destructible_v<T>) own(object);
    return object;
  }

  /// What the objects on the tape keep alive.
  Holdings& holdings() { return workspace().holdings; }

  template <class T>
  T* allocate_zeros(std::size_t count) {
    T* first = reinterpret_cast<T*>(allocate(static_cast<long>(count * sizeof(T)), alignof(T)));
    std::uninitialized_value_construct_n(first, count);
    return first;
  }

  // ---- Steps of the reverse sweep that the runtime takes by itself ----

  template <class Action>
  void note(Action action) {
    noted_ = make<Step<Action>>(noted_, action);
  }

  /// A record for transpose_record() of the steps that have been noted since the last call.
  char* take_record() { return reinterpret_cast<char*>(std::exchange(noted_, nullptr)); }

 protected:
  explicit Recorder(Flow flow) noexcept : flow_(flow) {}
  [[gnu::always_inline]] ~Recorder() {
    if (workspace_ != nullptr) close(workspace_, owned_, reversing_);
  }

  struct Owned {
    Owned* next;
    void* object;
    void (*destroy)(void*);
  };

  Workspace& workspace() {
    if (workspace_ == nullptr) workspace_ = SpareWorkspaces::take();
    return *workspace_;
  }

  using TapeEnd::room_;
  Workspace* workspace_ = nullptr;
  Owned* owned_ = nullptr;
  Recorded* noted_ = nullptr;

 private:
  friend TapeEnd;

  [[gnu::noinline]] void refill(std::size_t bytes) { room_ = workspace().tape.advance(bytes); }

  // Static, so that a sweep whose address nothing else takes costs nothing at all.
  [[gnu::noinline]] static void close(Workspace* workspace, const Owned* owned, bool is_reversing) noexcept {
    for (; owned != nullptr; owned = owned->next) owned->destroy(owned->object);
    if (is_reversing) workspace->shadows.clear();
    SpareWorkspaces::give_back(workspace);
  }

  Flow flow_;
  bool reversing_ = false;
};

}  // namespace ebb::detail
