// How much memory Linux lets this process use. Every file that takes a derivative compiles this, so it keeps to C's
// strings.
#pragma once

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>

namespace ebb::detail {

class MemoryLimit {
 public:
  /// `root` is the folder that holds proc and sys.
  [[gnu::cold, gnu::noinline]] explicit MemoryLimit(const char* root = "") : root_(root) {
    lower_to("/proc", "meminfo", "MemTotal:", 1024);
    if (bytes_ == kNone) bytes_ = std::size_t{8} << 30U;
    for (const char* resource : {"Max address space", "Max data size"}) lower_to("/proc/self", "limits", resource);
    lower_to_groups({"", "cgroup2", "/sys/fs/cgroup", "memory.max"});
    lower_to_groups({"memory", "cgroup", "/sys/fs/cgroup/memory", "memory.limit_in_bytes"});
  }

  /// The least of the machine's memory, the process's limits, and those of its control group and each one above that.
  std::size_t bytes() const { return bytes_; }

 private:
  static constexpr std::size_t kNone = ~std::size_t{0};
  static constexpr std::size_t kLongestPath = 4096;

  /// One version of control groups.
  struct Hierarchy {
    const char* controller;  ///< Version 2 names none.
    const char* file_system;
    const char* usual_mount;
    const char* limit_file;
  };

  /// A file that is missing has no lines.
  class Lines {
   public:
    [[gnu::cold, gnu::noinline]] Lines(const char* root, const char* folder, const char* name) {
      char path[kLongestPath];
      if (std::snprintf(path, sizeof path, "%s%s/%s", root, folder, name) < int{sizeof path})
        file_ = std::fopen(path, "r");
    }
    Lines(const Lines&) = delete;
    Lines& operator=(const Lines&) = delete;
    [[gnu::cold, gnu::noinline]] ~Lines() {
      std::free(line_);
      if (file_ != nullptr) static_cast<void>(std::fclose(file_));
    }

    /// Null at the end.
    [[gnu::cold, gnu::noinline]] char* next() {
      char* rest = file_ != nullptr && ::getline(&line_, &capacity_, file_) > 0 ? line_ : nullptr;
      return rest != nullptr ? take(rest, "\n") : nullptr;
    }

   private:
    std::FILE* file_ = nullptr;
    char* line_ = nullptr;
    std::size_t capacity_ = 0;
  };

  /// Cuts off the text before the first delimiter, or all of it.
  [[gnu::cold, gnu::noinline]] static char* take(char*& text, const char* delimiter) {
    char* const first = text;
    char* const end = std::strstr(text, delimiter);
    text = end != nullptr ? end + std::strlen(delimiter) : text + std::strlen(text);
    if (end != nullptr) *end = '\0';
    return first;
  }

  /// An empty name is only in an empty list.
  [[gnu::cold, gnu::noinline]] static bool lists(char* names, const char* name) {
    while (std::strcmp(take(names, ","), name) != 0)
      if (*names == '\0') return false;
    return true;
  }

  /// The table of mounts has a backslash and three octal digits for a space, or for a backslash.
  [[gnu::cold, gnu::noinline]] static char* take_path(char*& line) {
    char* const path = take(line, " ");
    for (char* at = path; (at = std::strchr(at, '\\')) != nullptr && std::strlen(at) >= 4; ++at) {
      *at = static_cast<char>((at[1] - '0') * 64 + (at[2] - '0') * 8 + (at[3] - '0'));
      std::memmove(at + 1, at + 4, std::strlen(at + 4) + 1);
    }
    return path;
  }

  /// By the number after `key` at the start of a line. A word in its place, such as "max", is no limit.
  [[gnu::cold, gnu::noinline]] void lower_to(const char* folder, const char* name, const char* key,
                                             std::size_t unit = 1) {
    Lines lines(root_, folder, name);
    const std::size_t length = std::strlen(key);
    while (const char* line = lines.next())
      if (const std::size_t limit =
              std::strncmp(line, key, length) == 0 ? std::strtoull(line + length, nullptr, 10) : 0)
        bytes_ = std::min(bytes_, limit * unit);
  }

  [[gnu::cold, gnu::noinline]] void lower_to_groups(const Hierarchy& hierarchy) {
    // number:controllers:group
    Lines groups(root_, "/proc/self", "cgroup");
    const char* group = "";
    for (char* line = nullptr; *group == '\0' && (line = groups.next()) != nullptr;) {
      take(line, ":");
      if (lists(take(line, ":"), hierarchy.controller)) group = line;
    }
    lower_to_ancestors(hierarchy, hierarchy.usual_mount, group);
    // number parent device shown-group mount-point ... - file-system source options
    Lines mounts(root_, "/proc/self", "mountinfo");
    while (char* line = mounts.next()) {
      for (int skipped = 0; skipped < 3; ++skipped) take(line, " ");
      const char* shown = take_path(line);
      const char* mount = take_path(line);
      take(line, " - ");
      if (std::strcmp(take(line, " "), hierarchy.file_system) != 0) continue;
      take(line, " ");
      if (*hierarchy.controller != '\0' && !lists(line, hierarchy.controller)) continue;
      // A container may be shown only the groups from its own down.
      const std::size_t hidden = std::strcmp(shown, "/") != 0 ? std::strlen(shown) : 0;
      if (std::strncmp(group, shown, hidden) == 0 && (group[hidden] == '/' || group[hidden] == '\0'))
        lower_to_ancestors(hierarchy, mount, group + hidden);
    }
  }

  [[gnu::cold, gnu::noinline]] void lower_to_ancestors(const Hierarchy& hierarchy, const char* mount,
                                                       const char* group) {
    char folder[kLongestPath];
    if (std::snprintf(folder, sizeof folder, "%s%s/", mount, group) >= int{sizeof folder}) return;
    while (char* last = std::strrchr(folder + std::strlen(mount), '/')) {
      *last = '\0';
      lower_to(folder, hierarchy.limit_file, "");
      // Version 1 also tells of the groups above that are not shown.
      lower_to(folder, "memory.stat", "hierarchical_memory_limit");
    }
  }

  const char* root_;
  std::size_t bytes_ = kNone;
};

}  // namespace ebb::detail
