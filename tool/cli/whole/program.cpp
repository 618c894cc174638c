#include "cli/whole/program.h"

#include <filesystem>

#include "cli/failure.h"
#include "cli/whole/objects.h"
#include "cli/whole/open_source.h"

namespace ebb::cli {
namespace {

class Program final : public frontend::Sources {
 public:
  Program(Objects& objects, const std::string& folder, const Installation& installation, const Options& options)
      : objects_(objects),
        folder_(folder),
        installation_(installation),
        options_(options),
        manifest_(folder, options) {}

  llvm::Error run() {
    driver::with_deep_stack([&] {
      // Their rules apply to all, so they come first.
      for (Object& object : objects_.all())
        if (object.is_linked && object.includes_ebb) open(object);
      if (!failure_) driver::generate(linker_, files_);
    });
    if (failure_ || linker_.has_errors()) return failure(failure_.value_or(""));
    for (const auto& [object, each] : opened_)
      manifest_.add_files(each.importer->sema().SourceMgr, object->record->directory);
    for (const Opened& each : llvm::make_second_range(opened_))
      if (llvm::Error error = each.source->close()) return error;
    for (const auto& [object, each] : opened_)
      if (llvm::Error error = each.source->compile().moveInto(object->replacement)) return error;
    manifest_.add_file(installation_.program);
    return manifest_.write(objects_);
  }

  frontend::Importer* open_definer(llvm::StringRef symbol) override {
    Object* definer = objects_.use(symbol);
    manifest_.add_definer(symbol, definer);
    return definer != nullptr ? open(*definer) : nullptr;
  }

  bool open_offering(const frontend::OpenCall& call) override {
    manifest_.add_search();
    const auto is_wanted = [&](const frontend::Offer& offer) {
      return offer.family == call.family && call.is_new(offer.target);
    };
    for (Object& object : objects_.all()) {
      if (failure_ || !object.is_linked || !object.record || opened_.contains(&object)) continue;
      const auto [offers, is_new] = offers_.try_emplace(&object);
      if (is_new) offers->second = OpenSource(*object.record, folder_, installation_, options_).offers(manifest_);
      if (llvm::any_of(offers->second, is_wanted)) return open(object) != nullptr;
    }
    return false;
  }

 private:
  struct Opened {
    std::unique_ptr<OpenSource> source;
    frontend::Importer* importer = nullptr;
  };

  frontend::Importer* open(Object& object) {
    if (opened_.contains(&object)) return opened_[&object].importer;
    if (failure_ || !object.record) return nullptr;
    OpenSource& source =
        *(opened_[&object].source = std::make_unique<OpenSource>(*object.record, folder_, installation_, options_));
    auto file = source.open(linker_);
    if (!file) {
      failure_ = llvm::toString(file.takeError());
      return nullptr;
    }
    manifest_.add_files((*file)->sema().SourceMgr, object.record->directory);
    return opened_[&object].importer = &files_.emplace_back(*file)->importer();
  }

  Objects& objects_;
  const std::string& folder_;
  const Installation& installation_;
  const Options& options_;
  Manifest manifest_;
  frontend::Linker linker_{this};
  std::vector<driver::File*> files_;
  llvm::MapVector<Object*, Opened> opened_;
  llvm::DenseMap<const Object*, std::vector<frontend::Offer>> offers_;
  std::optional<std::string> failure_;
};

}  // namespace

llvm::Error differentiate_program(Words& command, const std::string& folder, const Installation& installation,
                                  const Options& options) {
  Objects objects;
  if (llvm::Error error = objects.read(command)) return error;
  if (llvm::none_of(objects.all(), [](const Object& object) { return object.is_linked && object.includes_ebb; }))
    return llvm::Error::success();
  // What Ebb is asked to print, it prints each time.
  if (!options.explain && !options.print_ir && Manifest(folder, options).restore(objects))
    return objects.replace(command, folder);

  Objects afresh;
  if (llvm::Error error = afresh.read(command)) return error;
  std::filesystem::create_directories(folder);
  if (llvm::Error error = Program(afresh, folder, installation, options).run()) return error;
  return afresh.replace(command, folder);
}

}  // namespace ebb::cli
