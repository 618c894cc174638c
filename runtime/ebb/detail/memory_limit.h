// How much memory Linux lets this process use.
#pragma once

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string>

namespace ebb::detail {

class MemoryLimit {
 public:
  /// `root` is the folder that holds proc and sys.
  [[gnu::cold, gnu::noinline]] explicit MemoryLimit(const char* root = "") : root_(root) {
    lower_to("/proc/meminfo", "MemTotal:", 1024);
    if (bytes_ == kNone) bytes_ = std::size_t{8} << 30U;
    for (const char* resource : {"Max address space", "Max data size"}) lower_to("/proc/self/limits", resource);
    lower_to_groups("memory.max", "", "cgroup2", "/sys/fs/cgroup");
    lower_to_groups("memory.limit_in_bytes", "memory", "cgroup", "/sys/fs/cgroup/memory");
  }

  /// The least of the machine's memory, the process's limits, and those of its control group and each group above that.
  std::size_t bytes() const { return bytes_; }

 private:
  using Text = std::string;
  static constexpr std::size_t kNone = ~std::size_t{0};

  /// Removes the text up to the first delimiter, and gives it.
  [[gnu::cold, gnu::noinline]] static Text take(Text& text, const char* delimiter) {
    const std::size_t end = std::min(text.find(delimiter), text.size());
    Text first = text.substr(0, end);
    text.erase(0, end + Text::traits_type::length(delimiter));
    return first;
  }

  /// An empty name is only in an empty list.
  [[gnu::cold, gnu::noinline]] static bool lists(Text names, const char* name) {
    while (take(names, ",") != name)
      if (names.empty()) return false;
    return true;
  }

  /// The table of mounts has a backslash and three octal digits for a space, or for a backslash.
  [[gnu::cold, gnu::noinline]] static Text take_path(Text& line) {
    Text path = take(line, " ");
    for (std::size_t at = 0; (at = path.find('\\', at)) != Text::npos; ++at)
      path.replace(at, 4, 1, static_cast<char>(std::strtol(path.substr(at + 1, 3).c_str(), nullptr, 8)));
    return path;
  }

  /// Empty if there is no such file.
  [[gnu::cold, gnu::noinline]] Text read(const Text& path) const {
    Text text;
    if (std::FILE* file = std::fopen((root_ + path).c_str(), "r")) {
      for (char part[256]; std::fgets(part, sizeof part, file) != nullptr;) text += part;
      static_cast<void>(std::fclose(file));
    }
    return text;
  }

  /// By the number after `key`. A word in its place, such as "max", is no limit.
  [[gnu::cold, gnu::noinline]] void lower_to(const Text& path, const char* key = "", std::size_t unit = 1) {
    Text text = read(path);
    take(text, key);
    if (const std::size_t limit = std::strtoull(text.c_str(), nullptr, 10)) bytes_ = std::min(bytes_, limit * unit);
  }

  /// In one hierarchy: that of version 2 names no controller.
  [[gnu::cold, gnu::noinline]] void lower_to_groups(const char* file, const char* controller, const char* type,
                                                    const char* usual_mount) {
    Text group;
    // number:controllers:path
    for (Text lines = read("/proc/self/cgroup"); !lines.empty();) {
      Text line = take(lines, "\n");
      take(line, ":");
      if (lists(take(line, ":"), controller)) group = line;
    }
    lower_to_ancestors(usual_mount, group, file);
    // number parent device shown-group mount-point ... - type source options
    for (Text lines = read("/proc/self/mountinfo"); !lines.empty();) {
      Text line = take(lines, "\n");
      for (int skipped = 0; skipped < 3; ++skipped) take(line, " ");
      const Text shown = take_path(line);
      const Text mount = take_path(line);
      take(line, " - ");
      if (take(line, " ") != type) continue;
      take(line, " ");
      if (*controller != '\0' && !lists(line, controller)) continue;
      // A container may be shown only the groups from its own down.
      const std::size_t hidden = shown != "/" ? shown.size() : 0;
      if (group.compare(0, hidden, shown, 0, hidden) == 0 && (group[hidden] == '/' || group.size() == hidden))
        lower_to_ancestors(mount, group.substr(hidden), file);
    }
  }

  [[gnu::cold, gnu::noinline]] void lower_to_ancestors(Text folder, Text group, const char* file) {
    do {
      folder.append(take(group, "/")).append("/");
      lower_to(folder + file);
      // Version 1 also tells of the groups above that are not shown.
      lower_to(folder + "memory.stat", "hierarchical_memory_limit");
    } while (!group.empty());
  }

  Text root_;
  std::size_t bytes_ = kNone;
};

}  // namespace ebb::detail
