#include "cli/whole/manifest.h"

#include <filesystem>

#include "cli/files.h"
#include "switches.h"

namespace ebb::cli {
namespace {

namespace fs = std::filesystem;

std::string identity_of(const Object* object) {
  return object != nullptr && object->record ? object->record->identity() : "-";
}

}  // namespace

Manifest::Manifest(const std::string& folder, const Options& options) : path_(folder + "/manifest") {
  for (const Switch& entry : kSwitches) options_ += options.*entry.option ? '1' : '0';
}

void Manifest::add_files(const clang::SourceManager& sources, const std::string& directory) {
  for (const auto& entry : llvm::make_range(sources.fileinfo_begin(), sources.fileinfo_end()))
    add_file((fs::path(directory) / entry.first.getName().str()).string());
}

void Manifest::add_file(const std::string& path) {
  std::error_code missing;
  files_.try_emplace(path, std::to_string(fs::last_write_time(path, missing).time_since_epoch().count()));
}

void Manifest::add_definer(llvm::StringRef symbol, const Object* definer) {
  definers_[symbol.str()] = identity_of(definer);
}

// Each line has a kind, an answer, and what the answer is about.
std::string Manifest::text(Objects& objects) const {
  std::string lines = "options " + options_ + (has_searched_ ? "\nsearched\n" : "\n");
  for (const auto& [path, time] : files_) lines += llvm::formatv("file {0} {1}\n", time, path);
  for (const auto& [symbol, definer] : definers_) lines += llvm::formatv("definer {0} {1}\n", definer, symbol);
  for (const Object& object : objects.all())
    if (object.is_linked && (object.includes_ebb || has_searched_ || !object.replacement.empty()))
      lines += llvm::formatv("object {0} {1}\n", identity_of(&object), object.replacement);
  return lines;
}

llvm::Error Manifest::write(Objects& objects) {
  for (const Object& object : objects.all())
    if (!object.replacement.empty()) add_file(object.replacement);
  return write_all({{path_, text(objects)}});
}

// The same questions are asked again, and must give the same text.
bool Manifest::restore(Objects& objects) {
  const auto written = llvm::MemoryBuffer::getFile(path_);
  if (!written) return false;
  llvm::StringMap<llvm::StringRef> replacements;
  for (const llvm::StringRef line : llvm::split((*written)->getBuffer(), '\n')) {
    const auto [kind, rest] = line.split(' ');
    const auto [answer, subject] = rest.split(' ');
    if (kind == "searched") add_search();
    if (kind == "file") add_file(subject.str());
    if (kind == "definer") add_definer(subject, objects.use(subject));
    if (kind == "object") replacements[answer] = subject;
  }
  for (Object& object : objects.all())
    if (object.is_linked) object.replacement = replacements.lookup(identity_of(&object));
  return text(objects) == (*written)->getBuffer();
}

}  // namespace ebb::cli
