// Where the adjoints of all the floating values in one object are. They are found going forward, and used in reverse
// with another object of the same shape, when the first may be gone. In forward mode, the same places hold tangents.
#pragma once

#include <ebb/detail/arguments/structure.h>
#include <ebb/detail/arguments/whole_nodes.h>

namespace ebb::detail {

/// Lives on the tape.
class Adjoints {
 public:
  Adjoints() = default;
  /// Of one scalar.
  Adjoints(Sweep& sweep, char* adjoint) : first_(sweep.make<Place>(Place{nullptr, 1, adjoint})), has_any_(true) {}

  /// Of values that are about to be read. With `checks_constants`, even a constant's shape is remembered.
  template <class T>
  static Adjoints to_read(Sweep& sweep, const T* objects, std::size_t count = 1, bool checks_constants = false) {
    return find<false>(sweep, objects, count, checks_constants);
  }

  /// Of values that have just been written.
  template <class T>
  static Adjoints to_write(Sweep& sweep, const T* objects, std::size_t count = 1) {
    return find<true>(sweep, objects, count, false);
  }

  /// False where all the values are constants.
  bool has_any() const { return has_any_; }

  /// Throws unless the cotangent has the shape of the object.
  template <class T>
  void check(const T& cotangent) const {
    Cursor<Action::Check> cursor(first_);
    zip(cursor, cotangent);
    require_same_shape(cursor.place == nullptr);
  }

  /// adjoints += terms. Whole values are moved from, unless they are const. Then they are shared, and the result
  /// says whether the program could still write to one of them.
  template <class T>
  bool add(T* terms, std::size_t count = 1) const {
    Cursor<std::is_const_v<T> ? Action::AddShared : Action::Add> cursor(first_);
    zip_array(cursor, count, terms);
    require_same_shape(cursor.place == nullptr);
    return cursor.found_exposed;
  }

  /// cotangents = adjoints; adjoints = 0. Gives false if they were all zero.
  template <class T>
  bool take(T* cotangents, std::size_t count = 1) const {
    Cursor<Action::Take> cursor(first_);
    zip_array(cursor, count, cotangents);
    return cursor.found_nonzero;
  }

  /// Gives each symbolic zero that take() has left the shape of its value.
  template <class T>
  void shape_zeros(T& cotangent) const {
    Cursor<Action::Shape> cursor(first_);
    zip(cursor, cotangent);
  }

  /// objects = tangents. Gives false if they are all zero. The zero of a whole value is symbolic unless `Dense`.
  template <bool Dense, class T>
  bool read(T* objects, std::size_t count = 1) const {
    Cursor<Dense ? Action::ReadDense : Action::Read> cursor(first_);
    zip_array(cursor, count, objects);
    return cursor.found_nonzero;
  }

  /// tangents = objects, whose whole values are moved from.
  template <class T>
  void write(T* objects, std::size_t count = 1) const {
    Cursor<Action::Write> cursor(first_);
    zip_array(cursor, count, objects);
    require_same_shape(cursor.place == nullptr);
  }

  /// As to_read(), but of a copy of the tangents, which outlives their shadows.
  template <class T>
  static Adjoints copy_of(Sweep& sweep, const T* objects, std::size_t count) {
    const Adjoints found = to_read(sweep, objects, count, /*checks_constants=*/true);
    Cursor<Action::Detach> cursor(found.first_);
    cursor.sweep = &sweep;
    zip_array(cursor, count, objects);
    return found;
  }

 private:
  friend class RuleBook;

  /// A run of scalars, or a whole value.
  struct Place {
    Place* next;
    std::size_t count;
    void* at;                ///< The run's adjoints or the node. Null for constants.
    char** cells = nullptr;  ///< In place of that, for adjoints that are scattered.

    template <class T>
    char* adjoint(std::size_t i) const {
      return cells != nullptr ? cells[i] : static_cast<char*>(at) + i * sizeof(T);
    }

    template <class T>
    bool read(T* run) const {
      bool is_nonzero = false;
      for (std::size_t i = 0; i < count; ++i) {
        const char* from = at != nullptr || cells != nullptr ? adjoint<T>(i) : nullptr;
        run[i] = from != nullptr ? read_as<T>(from) : 0;
        is_nonzero = is_nonzero || run[i] != 0;
      }
      return is_nonzero;
    }
  };

  template <bool Writes>
  struct Finder : Visitor {
    template <class T>
    void floats(std::size_t count, T* run) {
      Place& place = append(count, is_skipped() || count == 0 ? nullptr : sweep->find_run(run, count * sizeof(T)));
      if (place.at != nullptr || is_skipped()) return;
      for (std::size_t i = 0; i < count; ++i) {
        char* cell = Writes ? sweep->cell_to_write<T>(run + i) : sweep->adjoint_of(run + i, sizeof(T));
        if (cell == nullptr) continue;
        if (place.cells == nullptr) place.cells = sweep->allocate_zeros<char*>(count);
        place.cells[i] = cell;
        has_any = true;
      }
    }

    template <class W>
    void whole(W& value) {
      Node<W>* node = is_skipped() ? nullptr : Writes ? node_to_write(*sweep, value) : node_to_read(*sweep, value);
      if (node == nullptr && checks_constants) (node = sweep->make<Node<W>>(value))->is_constant = true;
      append(0, node);
    }

    // A buffer is faster than cells, and goes with the block when that is freed.
    template <class T>
    void storage([[maybe_unused]] std::size_t count, [[maybe_unused]] T* block) {
      if constexpr (Writes && std::is_floating_point_v<T>) {
        const auto bytes = static_cast<long>(count * sizeof(T));
        if (count > 0) sweep->adopt(block, bytes, in_cells ? nullptr : sweep->allocate_shadow(bytes), sizeof(T));
      }
    }

    bool is_skipped() const { return frozen && !Writes; }

    Place& append(std::size_t count, void* at) {
      has_any = has_any || at != nullptr;
      Place* place = *end = sweep->make<Place>(Place{nullptr, count, at});
      end = &place->next;
      return *place;
    }

    Sweep* sweep = nullptr;
    Place** end = nullptr;
    bool checks_constants = false;
    bool in_cells = false;
    bool has_any = false;
  };

  enum class Action : std::uint8_t { Check, Add, AddShared, Take, Shape, Read, ReadDense, Write, Detach };

  template <Action A>
  struct Cursor : Visitor {
    static constexpr bool kReads = A == Action::Read || A == Action::ReadDense;

    explicit Cursor(Place* first) : place(first) {}

    template <class T>
    void floats(std::size_t count, [[maybe_unused]] T* run) {
      Place& here = next(count);
      if constexpr (kReads) {
        found_nonzero = here.read(run) || found_nonzero;
      } else if constexpr (A == Action::Detach) {
        T* copy = sweep->template allocate_zeros<T>(count);
        here.read(copy);
        here = {here.next, count, copy};
      } else if (A != Action::Check && A != Action::Shape && (here.at != nullptr || here.cells != nullptr)) {
        change(here, run);
      }
    }

    template <class T>
    void change(const Place& here, T* run) {
      for (std::size_t i = 0; i < here.count; ++i) {
        char* adjoint = here.adjoint<T>(i);
        if (adjoint == nullptr) continue;
        if constexpr (A == Action::Take) {
          run[i] = read_as<T>(adjoint);
          found_nonzero = found_nonzero || run[i] != 0;
        }
        write_as<T>(adjoint, A == Action::Take ? 0 : A == Action::Write ? run[i] : read_as<T>(adjoint) + run[i]);
      }
    }

    template <class W>
    void whole(W& value) {
      auto* node = static_cast<Node<W>*>(next(0).at);
      if constexpr (kReads) {
        const bool is_zero = node == nullptr || node->adjoint.is_null();
        found_nonzero = found_nonzero || !is_zero;
        if (!is_zero)
          value = node->adjoint;
        else if (A == Action::Read)
          value = W();
        else if (!value.is_null() || (node != nullptr && node->size > 0))
          value = W(node != nullptr ? node->shape : value.shape());
      } else if (node == nullptr || A == Action::Detach) {
        return;
      } else if constexpr (A == Action::Check) {
        WholeTraits<W>::check(value, node->shape);
      } else if constexpr (A == Action::Take) {
        value = node->take();
        found_nonzero = found_nonzero || !value.is_null();
      } else if constexpr (A == Action::Shape) {
        if (value.is_null()) value = WholeTraits<W>::shaped_null(node->shape);
      } else if (!node->is_constant) {
        found_exposed = found_exposed || WholeTraits<W>::is_exposed(value);
        node->add(A != Action::AddShared ? std::move(value) : WholeTraits<W>::alias(value));
      }
    }

    Place& next(std::size_t count) {
      require_same_shape(place != nullptr && place->count == count);
      return *std::exchange(place, place->next);
    }

    Place* place;
    Sweep* sweep = nullptr;
    bool found_nonzero = false;
    bool found_exposed = false;
  };

  template <bool Writes, class T>
  static Adjoints find(Sweep& sweep, const T* objects, std::size_t count, bool checks_constants,
                       bool in_cells = false) {
    Adjoints found;
    Finder<Writes> finder;
    finder.sweep = &sweep;
    finder.end = &found.first_;
    finder.checks_constants = checks_constants;
    finder.in_cells = in_cells;
    zip_array(finder, count, objects);
    found.has_any_ = finder.has_any;
    return found;
  }

  Place* first_ = nullptr;
  bool has_any_ = false;
};

}  // namespace ebb::detail
