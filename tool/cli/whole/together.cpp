#include "cli/whole/together.h"

#include "cli/failure.h"
#include "driver/file.h"
#include "llvm/Support/xxhash.h"

namespace ebb::cli {
namespace {

class Together final : public frontend::Sources {
 public:
  Together(llvm::ArrayRef<Source> sources, llvm::StringRef name, const Options& options)
      : translations(sources.size()), sources_(sources), options_(options) {
    linker_.thunks.prefix += llvm::utohexstr(llvm::xxh3_64bits(name), true) + "_";
  }

  // Each source is parsed while the compilers of the earlier ones wait at their ends.
  bool translate_rest() {
    const std::size_t next = files_.size();
    if (next == sources_.size()) {
      driver::with_deep_stack([&] { driver::generate(linker_, files_); });
      return !linker_.has_errors();
    }
    bool is_done = false;
    const auto join = [&](driver::File& file) {
      is_done = files_.emplace_back(&file)->begin(linker_) && translate_rest();
      if (!is_done) file.sema().Diags.setSuppressAllDiagnostics(true);
    };
    return !llvm::errorToBool(translate(sources_[next], "", options_, join).moveInto(translations[next])) && is_done;
  }

  frontend::Importer* open_definer(llvm::StringRef symbol) override {
    for (frontend::Importer* file : linker_.files())
      if (file->externals().functions.contains(symbol)) return file;
    return nullptr;
  }

  bool open_offering(const frontend::OpenCall& /*call*/) override { return false; }

  std::vector<Translation> translations;

 private:
  llvm::ArrayRef<Source> sources_;
  const Options& options_;
  frontend::Linker linker_{this};
  std::vector<driver::File*> files_;
};

}  // namespace

llvm::Expected<std::vector<Translation>> translate_together(llvm::ArrayRef<Source> sources, llvm::StringRef name,
                                                            const Options& options) {
  Together together(sources, name, options);
  if (!together.translate_rest()) return reported();
  return std::move(together.translations);
}

}  // namespace ebb::cli
