// Shadows for objects that stay where they are, so that a Jacobian sees them as a plain call does: with their aliases,
// their dynamic types and their mutable members. All are in one buffer, block by block, as the objects' own memory is.
#pragma once

#include <ebb/detail/arguments/arguments.h>
#include <ebb/detail/jacobians/scratch.h>

namespace ebb::detail {

class Mirror {
 public:
  /// Makes zeros for each value, `width` side by side.
  template <class Element, class T>
  void lay_out(const Element* values, std::size_t count, Use use, std::size_t width, Scratch<T>& scratch) {
    use.shadow = Use::Shadow::Private;
    Walk<false> sizes(use);
    zip_block(sizes, count, values);
    if (sizes.used * width > bytes_ || sizes.block_count > block_count_ || sizes.run_count > run_count_ ||
        buffer_ == nullptr) {
      buffer_ = scratch.template take_as<char>(sizes.used * width);
      blocks_ = scratch.template take_as<Range>(sizes.block_count);
      runs_ = scratch.template take_as<Run>(sizes.run_count);
    }
    width_ = width;
    bytes_ = sizes.used * width;
    block_count_ = sizes.block_count;
    run_count_ = sizes.run_count;
    Walk<false> places(use, this);
    zip_block(places, count, values);
    clear();
  }

  /// Of an address in the first block, which is that of the objects themselves.
  char* shadow_of(const void* values) const { return at(address_of(values) - blocks_[0].begin); }

  template <class Target>
  void add_ranges(Target& target) const {
    for (std::size_t i = 0; i < block_count_; ++i) target.add_argument(blocks_[i]);
  }

  /// Ties each whole value to its part of the buffer.
  template <class Element>
  void open(Sweep& sweep, const Element* values, std::size_t count) {
    Walk<true> wholes(blocks_[0].use, this, &sweep);
    zip_block(wholes, count, values);
  }

  void clear() const { std::memset(buffer_, 0, bytes_); }

  // Between the shadows of the parameters, as they were when they were laid out, and a flat array.
  template <class T>
  void write(const T* flat) const {
    for_each([&flat](auto& shadow) { shadow = static_cast<Bare<decltype(shadow)>>(*flat++); });
  }
  template <class T>
  void read(T* flat) const {
    for_each([&flat](auto shadow) { *flat++ = static_cast<T>(shadow); });
  }

 private:
  /// Of parameters. Offsets are for a width of one.
  struct Run {
    std::size_t offset;
    std::size_t count;
    std::size_t element;
  };

  /// Gives each block the next part of the buffer. Without a mirror, it only counts.
  template <bool Opens>
  struct Walk : Visitor {
    struct Block {
      std::uintptr_t begin = 0;
      std::size_t offset = 0;
    };

    class Scope {
     public:
      explicit Scope(Block& current) : current_(current), outer_(current) {}
      Scope(const Scope&) = delete;
      Scope& operator=(const Scope&) = delete;
      ~Scope() { current_ = outer_; }

     private:
      Block& current_;
      Block outer_;
    };

    explicit Walk(Use given, Mirror* target = nullptr, Sweep* owner = nullptr)
        : use(given), mirror(target), sweep(owner) {}

    Scope enter() { return Scope(block); }

    template <class Vector>
    void growable(Vector& values) {
      spare = use.is_resized ? values.capacity() - values.size() : 0;
    }

    template <class T>
    void storage(std::size_t count, T* values) {
      const std::size_t bytes = (count + std::exchange(spare, 0)) * sizeof(T);
      block = {address_of(values), take(bytes)};
      if (!Opens && mirror != nullptr)
        mirror->blocks_[block_count] = {block.begin,     block.begin + bytes,    mirror->at(block.offset),
                                        kElementSize<T>, Range::Owner::Argument, use};
      ++block_count;
    }

    template <class T>
    void floats(std::size_t count, T* run) {
      add({block.offset + (address_of(run) - block.begin), count, sizeof(T)});
    }

    template <class W>
    void whole(W& value) {
      using T = typename W::value_type;
      if (frozen || value.is_null()) return;
      const std::size_t offset = take(value.size() * sizeof(T));
      add({offset, value.size(), sizeof(T)});
      if constexpr (Opens)
        bind_node(*sweep, value, node_beside(*sweep, value, reinterpret_cast<T*>(mirror->at(offset))));
    }

    std::size_t take(std::size_t bytes) {
      constexpr std::size_t kAlignment = alignof(std::max_align_t);
      return std::exchange(used, used + (bytes + kAlignment - 1) / kAlignment * kAlignment);
    }

    void add(const Run& run) {
      if (frozen || run.count == 0) return;
      if (!Opens && mirror != nullptr) mirror->runs_[run_count] = run;
      ++run_count;
    }

    Use use;
    Mirror* mirror;
    Sweep* sweep;
    Block block;
    std::size_t spare = 0;
    std::size_t used = 0;
    std::size_t block_count = 0;
    std::size_t run_count = 0;
  };

  char* at(std::size_t offset) const { return buffer_ + offset * width_; }

  template <class Visit>
  void for_each(Visit visit) const {
    for (const Run* run = runs_; run != runs_ + run_count_; ++run) {
      const auto each = [&](auto* shadows) {
        for (std::size_t i = 0; i < run->count * width_; ++i) visit(shadows[i]);
      };
      void* shadows = at(run->offset);
      if (run->element == sizeof(double))
        each(static_cast<double*>(shadows));
      else if (run->element == sizeof(float))
        each(static_cast<float*>(shadows));
      else
        each(static_cast<long double*>(shadows));
    }
  }

  char* buffer_ = nullptr;
  Range* blocks_ = nullptr;
  Run* runs_ = nullptr;
  std::size_t width_ = 1;
  std::size_t bytes_ = 0;
  std::size_t block_count_ = 0;
  std::size_t run_count_ = 0;
};

/// An argument whose shadows are in a mirror. `Type` is a reference or a pointer, and `T` the type of the matrix.
template <class Type, class T, bool IsInput, bool IsRestored>
class MirroredArgument : public Inert {
  using Paired = ActiveArgument<Type, /*ByValue=*/true, IsRestored>;
  using Element = typename Paired::Element;
  using Value = std::remove_const_t<Element>;

 public:
  using Pass = typename Paired::Pass;
  static constexpr bool kIsWritable = Paired::kIsWritable;
  static constexpr bool kIsFlat = Paired::kIsFlat;
  static constexpr bool kCanBeCopied = !kIsWritable && std::is_reference_v<Type> && std::is_copy_constructible_v<Value>;

  /// `tangents` are null in reverse mode.
  MirroredArgument(Element* values, std::size_t count, Mirror& mirror, Scratch<T>& scratch, std::size_t width,
                   const T* tangents)
      : values_(values), count_(count), mirror_(mirror), scratch_(scratch), width_(width), tangents_(tangents) {}

  void hold_copy() { refer_to_copy(values_, copy_); }

  Slot slot() const { return {erase(values_), shadows_, count_ * sizeof(Element)}; }

  void prepare(Use use) {
    mirror_.lay_out(values_, count_, use, width_, scratch_);
    shadows_ = mirror_.shadow_of(values_);
    if (IsInput && tangents_ != nullptr) mirror_.write(tangents_);
  }

  template <class Target>
  void add_ranges(Target& target, Use /*use*/) const {
    mirror_.add_ranges(target);
  }

  void open([[maybe_unused]] Sweep& sweep, bool /*has_regions*/) const {
    if constexpr (IsInput && !kIsFlat) mirror_.open(sweep, values_, count_);
  }

 private:
  Element* values_;
  std::size_t count_;
  Mirror& mirror_;
  Scratch<T>& scratch_;
  std::size_t width_;
  const T* tangents_;
  char* shadows_ = nullptr;
  std::conditional_t<kCanBeCopied, std::unique_ptr<Value>, bool> copy_{};
};

}  // namespace ebb::detail
