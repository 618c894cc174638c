// All the state of one derivative: its tape and its shadow memory. Generated code is handed one explicitly, so nested
// and concurrent derivatives never meet. It costs nothing until it is used.
#pragma once

#include <ebb/detail/errors.h>
#include <ebb/detail/sweep/clearances.h>
#include <ebb/detail/sweep/transfer.h>
#include <ebb/detail/sweep/workspace.h>

#include <atomic>
#include <limits>
#include <tuple>
#include <utility>

namespace ebb::detail {

/// In forward mode, shadows hold tangents. They are used at once, where a reverse sweep would note a step for later.
enum class Flow : std::uint8_t { Reverse, Forward };

class Sweep {
 public:
  /// Adds the ranges of the arguments. Called at most once, and only if an address is looked up.
  using Opener = void (*)(void* arguments, Ranges& ranges);
  /// Seeds the final values of the whole arguments that the function has changed.
  using Closer = void (*)(void* arguments, Sweep& sweep);

  explicit Sweep(Flow flow = Flow::Reverse) noexcept : flow_(flow) {}
  Sweep(const Sweep&) = delete;
  Sweep& operator=(const Sweep&) = delete;
  [[gnu::always_inline]] ~Sweep() {
    if (workspace_ != nullptr) close(workspace_, owned_, reversing_);
  }

  void set_arguments(Opener opener, Closer closer, void* arguments) {
    opener_ = opener;
    closer_ = closer;
    arguments_ = arguments;
  }

  /// In place of set_arguments(), for a sweep that is itself differentiated: they are added one by one, and then
  /// opened.
  void add_argument(const Range& range) { workspace().ranges.add_argument(range); }

  /// Promises that these are all the arguments' ranges, and that they are apart. Null takes that back.
  void trust(const Range* ranges, std::size_t count) {
    trusted_ = ranges;
    trusted_count_ = count;
  }

  /// Names more of the caller's memory that the operator changes, and that the function therefore must not touch.
  void avoid(const Addresses* buffers, std::size_t count) {
    buffers_ = buffers;
    buffer_count_ = count;
  }

  bool is_forward() const { return flow_ == Flow::Forward; }

  /// Between these, an exception may leave adjoints in the pool.
  void begin_reversing() { reversing_ = true; }
  void end_reversing() { reversing_ = false; }
  /// During the forward sweep: whether the reverse one follows at once, and never again.
  bool is_reversed_once() const { return reversing_; }

  // ---- The tape ----

  char* allocate(long bytes) {
    return room_.take(static_cast<std::size_t>(bytes), [this](std::size_t size) { refill(size); });
  }

  char* allocate(long bytes, std::size_t alignment) {
    return aligned_up(allocate(bytes + static_cast<long>(alignment)), alignment);
  }

  char* mark() const { return room_.begin; }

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

  /// Ends the forward sweep of a function that uses whole values. Gives a record for transpose_record().
  char* turn() {
    if (workspace_ != nullptr && !workspace_->bindings.empty()) closer_(arguments_, *this);
    return take_record();
  }

  // ---- Whole values: see whole_nodes.h ----

  /// Zero until a value has been stamped.
  std::uint64_t serial() const { return serial_; }

  std::uint64_t start_stamping() {
    // A library that hides its symbols has a counter of its own, so each starts far from any other.
    static std::atomic<std::uint64_t> count{0};
    while (serial_ == 0) serial_ = address_of(&count) * 0x9E3779B97F4A7C15U + ++count;
    return serial_;
  }

  void bind(const void* object, void* binding) { workspace().bindings.set(address_of(object), address_of(binding)); }

  void* binding_at(const void* object) const {
    const std::size_t found = workspace_ != nullptr ? workspace_->bindings.find(address_of(object)) : 0;
    return found != 0 ? reinterpret_cast<void*>(found - 1) : nullptr;  // NOLINT(*-int-to-ptr)
  }

  // ---- Buffers beside objects ----

  char* allocate_shadow(long bytes) {
    const auto size = static_cast<std::size_t>(bytes);
    if (is_forward()) return static_cast<char*>(std::memset(allocate_buffer(bytes), 0, size));
    return workspace().shadows.allocate(size);
  }

  void release_shadow(void* shadow) {
    if (shadow != nullptr)
      (is_forward() ? workspace_->buffers : workspace_->shadows).release(static_cast<char*>(shadow));
  }

  /// Memory with any contents, which lasts until the sweep ends. It never shares an address with a cell.
  char* allocate_buffer(long bytes) { return workspace().buffers.allocate(static_cast<std::size_t>(bytes)); }

  /// Zeros, in place of the heap, for an object that is released in the block that makes it.
  char* allocate_object(long bytes) { return workspace().objects.allocate(static_cast<std::size_t>(bytes)); }

  void release_object(void* object, long bytes) {
    std::memset(object, 0, static_cast<std::size_t>(bytes));
    workspace_->objects.release(static_cast<char*>(object));
  }

  /// Lets an object be found by address. With a null shadow, its adjoints are in cells.
  void adopt(void* object, long bytes, void* shadow, std::size_t element = 0) {
    const Range range{address_of(object), address_of(object) + static_cast<std::size_t>(bytes),
                      static_cast<char*>(shadow), element};
    ranges().add(range);
    workspace_->cells.erase(range.begin, range.end);
  }

  /// Ends an object. Gives its buffer, if that is from the pool.
  char* forget(void* object) {
    const Range range = ranges().remove(address_of(object));
    workspace_->cells.erase(range.begin, range.end);
    if (range.owner == Range::Owner::Function) return range.shadow;
    if (!is_forward() && range.element != 0 &&
        std::any_of(range.shadow, range.shadow_at(range.end), [](char byte) { return byte != 0; }))
      throw InvalidArgument(
          "ebb: the function reallocates an active argument whose shadow is not zero; size it before the call");
    return nullptr;
  }

  void release(void* object) { release_shadow(forget(object)); }

  char* find(void* address) { return ranges().find(address_of(address)).shadow_at(address_of(address)); }

  /// Where shadows are `width` times as large as their objects.
  char* find(void* address, long width) {
    const Range& range = ranges().find(address_of(address));
    return range.shadow != nullptr ? range.shadow + static_cast<long>(address_of(address) - range.begin) * width
                                   : nullptr;
  }

  /// The bytes from the address to the end of its object, or zero if that has no buffer.
  std::size_t bytes_after(const void* address) {
    const Range& range = ranges().find(address_of(address));
    return range.shadow != nullptr ? range.end - address_of(address) : 0;
  }

  /// The object that holds the address, or nothing if that has no buffer.
  Addresses object_around(const void* address) {
    const Range& range = ranges().find(address_of(address));
    return range.shadow != nullptr ? Addresses{range.begin, range.end} : Addresses{};
  }

  /// The shadow of all these bytes, if they have one in common.
  char* find_run(const void* first, std::size_t bytes) {
    const Range& range = ranges().find(address_of(first));
    return bytes <= range.end - address_of(first) ? range.shadow_at(address_of(first)) : nullptr;
  }

  // ---- Checks that only the run can make ----

  /// Collects the arguments' ranges, and checks them, if nothing has yet.
  void open() {
    if (!is_open_) collect_ranges();
  }

  void open_for_writing() {
    is_written_ = true;
    if (trusted_ == nullptr) open();
  }

  /// Whether the function may have changed its arguments.
  bool is_written() const { return is_written_; }

  template <class Accesses>
  [[gnu::always_inline]] void check_plain(const Accesses& accesses, Avoided avoided, int number, const char* line) {
    clearances_.check(*this, accesses, avoided, number, line);
  }

  Addresses clear_of(const Access& access, Avoided avoided, const char* line) {
    Clearance clearance(access, avoided, line);
    for (std::size_t i = 0; i < buffer_count_; ++i) clearance.avoid_buffer(buffers_[i]);
    if (trusted_ == nullptr) {
      clearance.among(ranges().arguments(), [&](const Range& range) { clearance.avoid_values(range); });
      clearance.among(ranges().changed_shadows(),
                      [&](const Range& range) { clearance.avoid_buffer({range.begin, range.end}); });
    }
    for (const Range* range = trusted_; range != trusted_ + trusted_count_; ++range) {
      clearance.avoid_values(*range);
      if (range->use.shadow == Use::Shadow::Changed) clearance.avoid_buffer(range->shadow_bytes());
    }
    return clearance.stretch();
  }

  template <class Accesses>
  void check_found(const Accesses& accesses, const char* line) {
    check_in_one_range(accesses, line, [this](std::uintptr_t address) { return ranges().find(address); });
  }

  void require_constant_globals() {
    if (workspace_ != nullptr && !workspace_->cells.empty())
      throw InvalidArgument(
          "ebb: a global may hold an active value, and a function of another file passes globals to "
          "one that is not differentiable");
  }

  // ---- Any address ----

  /// The adjoint of the value at the address. Null for a constant.
  char* adjoint_of(const void* address, std::size_t size) { return active_adjoint(address_of(address), size); }

  /// Whether any of the bytes has a shadow or a cell.
  bool may_be_active(const void* first, std::size_t bytes) {
    bool found = ranges().find(address_of(first)).shadow != nullptr;
    workspace_->cells.for_each(address_of(first), address_of(first) + bytes,
                               [&](std::uintptr_t at, const CellEntry& entry) { found = found || holds(at, entry); });
    return found;
  }

  /// As adjoint_of(), but a constant has an adjoint that nothing reads, or a tangent that is zero.
  template <class T>
  char* cell_to_read(const void* address) {
    char* shadow = active_adjoint(address_of(address), sizeof(T));
    static const T kZero = 0;
    if (shadow != nullptr) return shadow;
    return reinterpret_cast<char*>(is_forward() ? const_cast<T*>(&kZero) : &unread<T>());
  }

  /// The adjoint of the value that has just been stored at the address.
  template <class T>
  char* cell_to_write(void* address) {
    char* shadow = find(address);
    if (shadow != nullptr) return shadow;
    // Nothing needs an old tangent, so its cell is used again.
    const CellEntry* old = is_forward() ? workspace_->cells.find(address_of(address)) : nullptr;
    if (old == nullptr || old->size != sizeof(T) || old->phase != address_of(address) % Cells::kGranule)
      return new_cell(address_of(address), address, sizeof(T));
    std::memcpy(old->cell + sizeof(T), address, sizeof(T));
    return old->cell;
  }

  /// Ends the cells in these bytes. Gives their buffer, if they have one, for the caller to clear.
  char* erase_cells(void* to, long bytes) {
    if (static_cast<std::size_t>(bytes) > ranges().find(address_of(to)).end - address_of(to)) refuse_count("");
    char* shadow = find(to);
    workspace_->cells.erase(address_of(to), address_of(to) + static_cast<std::size_t>(bytes));
    return shadow;
  }

  // Each of these comes before the operation on the program's memory, and gives a record for transpose_record() or
  // push().

  char* clear(void* to, long bytes) {
    Transfer* record = new_transfer(0);
    overwrite(*record, to, static_cast<std::size_t>(bytes));
    return reinterpret_cast<char*>(record);
  }

  template <class T>
  char* copy_cells(void* to, void* from, long bytes, Run run) {
    const auto size = static_cast<std::size_t>(bytes);
    Transfer* record = new_transfer((size / run.stride + 1) * run.count);
    for_each_offset<T>(size, run, false, [&](std::size_t offset) { note_move(*record, to, from, offset, sizeof(T)); });
    return complete(*record, to, from);
  }

  char* copy_bytes(void* to, void* from, long bytes) {
    const auto size = static_cast<std::size_t>(bytes);
    const std::uintptr_t source = address_of(from);
    const Range range = ranges().find(source);
    if (range.shadow != nullptr && range.element == 0 && size > 0)
      throw InvalidArgument(
          "ebb: the function copies an active object as raw bytes; copy it through a pointer to its own type");
    Transfer* record = new_transfer(size / Cells::kGranule + 1);
    const auto note = [&](std::size_t offset, std::size_t element) {
      if (offset + element > size)
        throw InvalidArgument("ebb: the function copies some of the bytes of an active value");
      note_move(*record, to, from, offset, element);
    };
    if (range.shadow != nullptr)
      for (std::size_t offset = 0; offset < size; offset += range.element) note(offset, range.element);
    else
      workspace_->cells.for_each(source, source + size, [&](std::uintptr_t at, const CellEntry& entry) {
        if (holds(at, entry)) note(at - source, entry.size);
      });
    overwrite(*record, to, size);
    return complete(*record, to, from);
  }

 private:
  // Of replay/ and threads/, which generated code includes where it needs them.
  friend class ShadowCopies;
  friend class Journal;
  friend class Schedule;
  friend class ThreadSweep;
  friend class Snapshot;
  friend class Steps;

  struct Owned {
    Owned* next;
    void* object;
    void (*destroy)(void*);
  };

  Workspace& workspace() {
    if (workspace_ == nullptr) workspace_ = SpareWorkspaces::take();
    return *workspace_;
  }

  Ranges& ranges() {
    open();
    return workspace_->ranges;
  }

  [[gnu::noinline]] void collect_ranges() {
    is_open_ = true;
    Ranges& ranges = workspace().ranges;
    if (opener_ != nullptr) opener_(arguments_, ranges);
    ranges.open();
  }

  [[gnu::noinline]] void refill(std::size_t bytes) { room_ = workspace().tape.advance(bytes); }

  // Static, so that a sweep whose address nothing else takes costs nothing at all.
  [[gnu::noinline]] static void close(Workspace* workspace, const Owned* owned, bool is_reversing) noexcept {
    for (; owned != nullptr; owned = owned->next) owned->destroy(owned->object);
    if (is_reversing) workspace->shadows.clear();
    SpareWorkspaces::give_back(workspace);
  }

  template <class T>
  T& unread() {
    return std::get<T>(unread_);
  }

  // Code that is simply called may have put a constant in the value's place.
  static bool holds(std::uintptr_t address, const CellEntry& entry) {
    constexpr std::size_t kLongDoubleBytes = std::numeric_limits<long double>::digits == 64 ? 10 : sizeof(long double);
    const auto* value = reinterpret_cast<const void*>(address);  // NOLINT(*-int-to-ptr)
    // With a constant size, each comparison is an instruction or two.
    if (entry.size == sizeof(double)) return std::memcmp(value, entry.cell + sizeof(double), sizeof(double)) == 0;
    if (entry.size == sizeof(float)) return std::memcmp(value, entry.cell + sizeof(float), sizeof(float)) == 0;
    return std::memcmp(value, entry.cell + entry.size, kLongDoubleBytes) == 0;
  }

  char* active_adjoint(std::uintptr_t address, std::size_t size) {
    if (char* shadow = ranges().find(address).shadow_at(address)) return shadow;
    const CellEntry* entry = workspace_->cells.find(address);
    if (entry == nullptr || entry->cell == nullptr) return nullptr;
    const bool is_same = entry->size == size && entry->phase == address % Cells::kGranule;
    if (!is_same && entry->size <= size && holds(address - address % Cells::kGranule + entry->phase, *entry))
      throw InvalidArgument("ebb: the function reads an active value as one of another floating type");
    return is_same && holds(address, *entry) ? entry->cell : nullptr;
  }

  [[gnu::always_inline]] char* new_cell(std::uintptr_t address, const void* value, std::size_t size) {
    char* cell =
        size > sizeof(double) ? allocate(static_cast<long>(2 * size), size) : allocate(static_cast<long>(2 * size));
    std::memset(cell, 0, size);
    std::memcpy(cell + size, value, size);
    workspace_->cells.set(address, cell, size);
    return cell;
  }

  Transfer* new_transfer(std::size_t most_moves) {
    auto* record =
        ::new (allocate(static_cast<long>(sizeof(Transfer) + most_moves * sizeof(Transfer::Move)), alignof(Transfer)))
            Transfer;
    record->transpose = Transfer::run;
    return record;
  }

  // Until complete(), a move's target is its primal address: all sources are looked up first, as the two may overlap.
  void note_move(Transfer& record, void* to, void* from, std::size_t offset, std::size_t size) {
    ::new (record.moves() + record.count++)
        Transfer::Move{0, static_cast<char*>(to) + offset, active_adjoint(address_of(from) + offset, size), size};
  }

  void overwrite(Transfer& record, void* to, std::size_t bytes) {
    record.overwritten = erase_cells(to, static_cast<long>(bytes));
    record.bytes = bytes;
  }

  char* complete(Transfer& record, void* to, void* from) {
    const std::size_t noted = std::exchange(record.count, 0);
    for (std::size_t i = 0; i < noted; ++i) {
      Transfer::Move move = record.moves()[i];
      char* const target = move.to;
      move.to = find(target);
      if (move.to == nullptr && move.from == nullptr)
        workspace_->cells.erase(address_of(target), address_of(target) + move.size);
      else if (move.to == nullptr)
        move.to = new_cell(address_of(target), static_cast<char*>(from) + (target - static_cast<char*>(to)), move.size);
      if (move.to != nullptr) record.moves()[record.count++] = move;
    }
    return reinterpret_cast<char*>(&record);
  }

  Room room_;
  Workspace* workspace_ = nullptr;
  Owned* owned_ = nullptr;
  Recorded* noted_ = nullptr;
  std::uint64_t serial_ = 0;
  Opener opener_ = nullptr;
  Closer closer_ = nullptr;
  void* arguments_ = nullptr;
  const Range* trusted_ = nullptr;
  std::size_t trusted_count_ = 0;
  const Addresses* buffers_ = nullptr;
  std::size_t buffer_count_ = 0;
  Clearances clearances_;
  Flow flow_;
  bool is_open_ = false;
  bool is_written_ = false;
  bool reversing_ = false;
  std::tuple<float, double, long double> unread_;
};

}  // namespace ebb::detail
