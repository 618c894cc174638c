#include "cli/export/flatten.h"

#include <filesystem>

#include "cli/files.h"
#include "driver/source_lines.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

namespace ebb::cli {
namespace {

using namespace clang;
namespace fs = std::filesystem;

constexpr llvm::StringLiteral kMarkEnd = "  // ebb: mark";

class Flattener : public PPCallbacks {
 public:
  Flattener(Preprocessor& preprocessor, const Source& source, const Installation& installation,
            const Flattened& runtime, Flattened& result)
      : preprocessor_(preprocessor),
        sources_(preprocessor.getSourceManager()),
        source_(source),
        own_folder_(installation.include_path + "/ebb/"),
        runtime_(runtime),
        result_(result) {
    edits_[sources_.getMainFileID()];
  }

 private:
  /// Text of a file that gives way to other text, or to another file.
  struct Edit {
    std::size_t begin;
    std::size_t end;
    std::string text;
    FileID file = {};
  };

  // The predefined text holds the directives for -include.
  bool is_copied(SourceLocation at) const {
    return edits_.contains(sources_.getFileID(at)) || sources_.getFileID(at) == preprocessor_.getPredefinesFileID();
  }

  bool is_to_copy(FileEntryRef file, SrcMgr::CharacteristicKind kind) const {
    const llvm::StringRef name = file.getName();
    const bool is_installed = name.starts_with("/usr/include/") || name.starts_with("/usr/local/include/");
    return (kind == SrcMgr::C_User && !is_installed) || name.starts_with(own_folder_);
  }

  void edit(SourceLocation begin, std::size_t end, std::string text) {
    const auto [file, offset] = sources_.getDecomposedLoc(begin);
    edits_[file].push_back({offset, end, std::move(text)});
  }

  void InclusionDirective(SourceLocation hash, const Token& /*directive*/, llvm::StringRef /*name*/, bool /*is_angled*/,
                          CharSourceRange range, OptionalFileEntryRef file, llvm::StringRef /*search_path*/,
                          llvm::StringRef /*relative_path*/, const Module* /*module*/, bool /*imported*/,
                          SrcMgr::CharacteristicKind kind) override {
    awaited_.reset();
    if (!file || !is_copied(hash) || !is_to_copy(*file, kind)) return;
    const CharSourceRange written =
        Lexer::getAsCharRange(sources_.getExpansionRange(range), sources_, preprocessor_.getLangOpts());
    const bool is_runtime = runtime_.own_headers.contains(file->getName().str());
    edit(hash, sources_.getFileOffset(written.getEnd()),
         is_runtime ? ("#include \"" + kRuntimeHeader + "\"").str() : "");
    if (!is_runtime) awaited_ = sources_.getFileID(hash);
  }

  // A header that is passed over, for its guard, is not entered.
  void LexedFileChanged(FileID file, LexedFileChangeReason reason, SrcMgr::CharacteristicKind /*kind*/, FileID previous,
                        SourceLocation /*at*/) override {
    if (reason != LexedFileChangeReason::EnterFile || awaited_ != previous) return;
    edits_[previous].back().file = file;
    edits_[file];
    if (const llvm::StringRef name = sources_.getFileEntryRefForID(file)->getName(); name.starts_with(own_folder_))
      result_.own_headers.insert(name.str());
    awaited_.reset();
  }

  // The answer must not change once the header is no longer there.
  void HasInclude(SourceLocation at, llvm::StringRef name, bool /*is_angled*/, OptionalFileEntryRef file,
                  SrcMgr::CharacteristicKind kind) override {
    if (file && at.isFileID() && is_copied(at) && is_to_copy(*file, kind))
      edit(at, sources_.getFileOffset(at) + name.size() + 2,
           preprocessor_.getLangOpts().CPlusPlus ? "<cstddef>" : "<stddef.h>");
  }

  void PragmaDirective(SourceLocation at, PragmaIntroducerKind /*kind*/) override {
    static const llvm::Regex once("^#[ \t]*pragma[ \t]+once");
    llvm::SmallVector<llvm::StringRef, 1> match;
    if (at.isFileID() && is_copied(at) && once.match(sources_.getCharacterData(at), &match))
      edit(at, sources_.getFileOffset(at) + match.front().size(), "");
  }

  void EndOfMainFile() override {
    for (const Edit& forced : edits_[preprocessor_.getPredefinesFileID()]) {
      result_.text += forced.text + "\n";
      if (forced.file.isValid()) write(forced.file);
    }
    write(sources_.getMainFileID());
  }

  // The names reach the derivatives through __FILE__, so the user's must be the same in any checkout.
  std::string name_of(FileID file) const {
    const llvm::StringRef name = sources_.getFileEntryRefForID(file)->getName();
    if (name.starts_with(own_folder_)) return name.str();
    const fs::path path = fs::absolute(fs::path(source_.command.Directory) / name.str()).lexically_normal();
    return path.lexically_relative(fs::path(source_.path).parent_path()).string();
  }

  void write(FileID file) {
    const llvm::StringRef buffer = sources_.getBufferData(file);
    const std::string name = name_of(file);
    std::size_t done = buffer.size() - without_byte_order_mark(buffer).size();
    result_.text += mark(1, name);
    for (const Edit& edit : edits_[file]) {
      result_.text += with_unix_lines(buffer.slice(std::exchange(done, edit.end), edit.begin)) + edit.text;
      if (edit.file.isInvalid()) continue;
      const std::size_t begin = result_.text.size();
      result_.text += "\n// ---- " + driver::as_comment(fs::path(name_of(edit.file)).filename().string()) + " ----\n";
      write(edit.file);
      if (file == sources_.getMainFileID()) result_.headers.emplace_back(begin, result_.text.size());
      result_.text += mark(sources_.getLineNumber(file, edit.end), name);
    }
    // The file may end in a backslash, and without a newline.
    result_.text += with_unix_lines(buffer.substr(done)) + "\n\n";
  }

  Preprocessor& preprocessor_;
  const SourceManager& sources_;
  const Source& source_;
  std::string own_folder_;
  const Flattened& runtime_;
  Flattened& result_;
  /// Has an entry for each file that is copied.
  std::map<FileID, std::vector<Edit>> edits_;
  /// The file whose last edit is an #include of the file that is entered next.
  std::optional<FileID> awaited_;
};

}  // namespace

Flattened flatten(const Source& source, const Installation& installation, const Flattened& runtime) {
  Flattened result;
  preprocess(source, [&](Preprocessor& preprocessor) {
    return std::make_unique<Flattener>(preprocessor, source, installation, runtime, result);
  });
  return result;
}

std::string mark(std::size_t line, llvm::StringRef file) {
  return (llvm::StringRef(driver::line_directive(line, file)).rtrim() + kMarkEnd + "\n").str();
}

std::string without_marks(llvm::StringRef text) {
  std::string rest;
  for (const llvm::StringRef line : llvm::split(text, '\n'))
    if (!line.ends_with(kMarkEnd)) rest += line.str() + "\n";
  rest.pop_back();
  return rest;
}

}  // namespace ebb::cli
