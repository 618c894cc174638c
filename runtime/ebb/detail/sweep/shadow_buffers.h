// The second layer of a Sweep: the buffers that hold adjoints beside whole objects, and the search for one by address.
#pragma once

#include <ebb/detail/errors.h>
#include <ebb/detail/sweep/recorder.h>

namespace ebb::detail {

class ShadowBuffers : public Recorder {
 public:
  /// Adds the ranges of the arguments. Called at most once, and only if an address is looked up.
  using Opener = void (*)(void* arguments, Ranges& ranges);

  /// In place of an Opener, for a sweep that is itself differentiated: they are added one by one, and then
  /// opened.
  void add_argument(const Range& range) { workspace().ranges.add_argument(range); }

  /// Collects the arguments' ranges, and checks them, if nothing has yet.
  void open() {
    if (!is_open_) collect_ranges();
  }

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
    return buffer_of(range);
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

 protected:
  explicit ShadowBuffers(Flow flow) noexcept : Recorder(flow) {}
  [[gnu::always_inline]] ~ShadowBuffers() = default;

  Ranges& ranges() {
    open();
    return workspace_->ranges;
  }

  /// Of an object that has ended, if that is from the pool.
  char* buffer_of(const Range& range) const {
    if (range.owner == Range::Owner::Function) return range.shadow;
    if (!is_forward() && range.element != 0 &&
        std::any_of(range.shadow, range.shadow_at(range.end), [](char byte) { return byte != 0; }))
      throw InvalidArgument(
          "ebb: the function reallocates an active argument whose shadow is not zero; size it before the call");
    return nullptr;
  }

  Opener opener_ = nullptr;
  void* arguments_ = nullptr;
  bool is_open_ = false;

 private:
  [[gnu::noinline]] void collect_ranges() {
    is_open_ = true;
    Ranges& ranges = workspace().ranges;
    if (opener_ != nullptr) opener_(arguments_, ranges);
    ranges.open();
  }
};

}  // namespace ebb::detail
