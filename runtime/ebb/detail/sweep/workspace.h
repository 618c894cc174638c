// The memory that one sweep works in. Each thread keeps a few for its next sweeps, so a repeated call allocates
// nothing.
#pragma once

#include <ebb/detail/sweep/cells.h>
#include <ebb/detail/sweep/holdings.h>
#include <ebb/detail/sweep/ranges.h>
#include <ebb/detail/sweep/shadow_pool.h>
#include <ebb/detail/sweep/tape.h>

namespace ebb::detail {

struct Workspace {
  /// The state of a part of the runtime that only some programs include.
  struct Extension {
    Extension() = default;
    Extension(const Extension&) = delete;
    Extension& operator=(const Extension&) = delete;
    virtual ~Extension() = default;
    /// At the end of each sweep.
    virtual void reset() noexcept = 0;
  };

  /// One that holds adjoints.
  struct Home : Extension {
    /// For a checkpoint: where the adjoints are, but not what they are. An empty pile stands for the start of the
    /// sweep.
    virtual void save(BytePile& saved) const = 0;
    virtual void restore(const BytePile& saved) = 0;
    virtual std::size_t capacity() const = 0;
  };

  Tape tape;
  Holdings holdings{tape};
  ShadowPool shadows;
  ShadowPool buffers;  ///< Unlike shadows, these are not kept zero.
  ShadowPool objects;  ///< For the program's own temporaries. A replay makes them while the shadows are in use.
  Ranges ranges;
  Cells cells;
  AddressIndex bindings;  ///< Of whole values, by address.
  std::unique_ptr<Extension> journal;
  std::unique_ptr<Extension> shares;
  std::unique_ptr<Home> blocks;
};

class SpareWorkspaces {
 public:
  static Workspace* take() {
    Workspace* workspace = count == 0 ? new Workspace : spare[--count];
    workspace->tape.set_budget(ebb::tape_budget());
    return workspace;
  }

  static void give_back(Workspace* workspace) noexcept {
    static thread_local const SpareWorkspaces at_thread_exit;
    if (workspace->journal) workspace->journal->reset();
    if (workspace->shares) workspace->shares->reset();
    if (workspace->blocks) workspace->blocks->reset();
    const std::size_t bytes = workspace->tape.capacity() + workspace->shadows.capacity() +
                              workspace->buffers.capacity() + workspace->objects.capacity() + workspace->cells.bytes() +
                              (workspace->blocks ? workspace->blocks->capacity() : 0);
    if (ended || count == kMostKept || bytes > kLargestKept) {
      delete workspace;
      return;
    }
    workspace->holdings.clear();
    workspace->tape.rewind(nullptr);
    workspace->shadows.release_all();
    workspace->buffers.release_all();
    // Only an exception leaves any out.
    if (workspace->objects.has_outstanding()) workspace->objects.clear();
    workspace->objects.release_all();
    workspace->ranges.clear();
    workspace->cells.clear();
    workspace->bindings.clear();
    spare[count++] = workspace;
  }

  SpareWorkspaces() = default;
  SpareWorkspaces(const SpareWorkspaces&) = delete;
  SpareWorkspaces& operator=(const SpareWorkspaces&) = delete;
  ~SpareWorkspaces() {
    ended = true;
    while (count > 0) delete spare[--count];
  }

 private:
  static constexpr unsigned kMostKept = 4;
  static constexpr std::size_t kLargestKept = std::size_t{1} << 30U;

  // Trivially destructible, as a static pullback may be destroyed after the thread's other objects.
  static inline thread_local Workspace* spare[kMostKept] = {};
  static inline thread_local unsigned count = 0;
  static inline thread_local bool ended = false;
};

}  // namespace ebb::detail
