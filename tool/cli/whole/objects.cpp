#include "cli/whole/objects.h"

#include <filesystem>

#include "cli/failure.h"
#include "llvm/Object/ArchiveWriter.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/Path.h"

namespace ebb::cli {
namespace {

namespace fs = std::filesystem;
using llvm::object::SymbolRef;

// As <ebb/detail/late.h> defines it.
constexpr llvm::StringLiteral kIncludesEbb = "ebb_is_included";

// The archive that -l names in the folders of -L. Empty if the linker takes a shared library, or looks elsewhere.
std::string find_library(llvm::StringRef name, const Words& folders, bool is_static) {
  const bool is_exact = name.consume_front(":");
  for (const fs::path folder : folders) {
    if (!is_exact && !is_static && fs::exists(folder / ("lib" + name.str() + ".so"))) break;
    if (const fs::path path = folder / (is_exact ? name.str() : "lib" + name.str() + ".a"); fs::exists(path))
      return path.string();
  }
  return {};
}

llvm::Error in_file(const std::string& path, llvm::Error error) {
  return error ? failure("cannot read '" + path + "': " + llvm::toString(std::move(error))) : llvm::Error::success();
}

}  // namespace

llvm::Error Objects::read(const Words& command) {
  const Arguments arguments(llvm::ArrayRef(command).drop_front());
  const Words folders = arguments->getAllArgValues(flags::OPT_L);
  bool is_static = arguments->hasArg(flags::OPT_static, flags::OPT_static_pie);
  bool takes_all_members = false;
  for (const llvm::opt::Arg* flag :
       arguments->filtered(flags::OPT_INPUT, flags::OPT_l, flags::OPT_Wl_COMMA, flags::OPT_Xlinker)) {
    if (is_any(*flag, {flags::OPT_Wl_COMMA, flags::OPT_Xlinker})) {
      is_static = (is_static || flag->containsValue("-Bstatic")) && !flag->containsValue("-Bdynamic");
      takes_all_members = (takes_all_members || flag->containsValue("--whole-archive")) &&
                          !flag->containsValue("--no-whole-archive") && !flag->containsValue("--pop-state");
      continue;
    }
    const std::string path =
        is_any(*flag, {flags::OPT_l}) ? find_library(flag->getValue(), folders, is_static) : flag->getValue();
    if (!fs::is_regular_file(path)) continue;
    auto input = llvm::find_if(inputs_, [&](const Input& known) { return fs::equivalent(known.path, path); });
    if (input == inputs_.end()) {
      input = inputs_.insert(inputs_.end(), {path, {}});
      if (llvm::Error error = in_file(path, read(*input))) return error;
    }
    const std::size_t first = flag->getIndex() + 1;
    input->words.emplace_back(first, first + (command[first] == "-l" ? 2 : 1));
    for (Object* object : input->objects) object->is_linked |= !input->archive || takes_all_members;
  }
  for (Object& object : objects_)
    if (object.is_linked) link(object);
  return llvm::Error::success();
}

llvm::Error Objects::read(Input& input) {
  auto bytes = llvm::MemoryBuffer::getFile(input.path);
  if (!bytes) return llvm::errorCodeToError(bytes.getError());
  input.bytes = std::move(*bytes);
  if (llvm::identify_magic(input.bytes->getBuffer()) != llvm::file_magic::archive) return read(input, *input.bytes);
  if (llvm::Error error = llvm::object::Archive::create(*input.bytes).moveInto(input.archive)) return error;
  llvm::Error broken = llvm::Error::success();
  for (const llvm::object::Archive::Child& member : input.archive->children(broken)) {
    auto contents = member.getMemoryBufferRef();
    if (llvm::Error error = contents ? read(input, *contents) : contents.takeError())
      return llvm::joinErrors(std::move(broken), std::move(error));
  }
  return broken;
}

llvm::Error Objects::read(Input& input, llvm::MemoryBufferRef bytes) {
  Object& object = *input.objects.emplace_back(&objects_.emplace_back());
  if (llvm::identify_magic(bytes.getBuffer()) != llvm::file_magic::elf_relocatable) return llvm::Error::success();
  auto file = llvm::object::ObjectFile::createObjectFile(bytes);
  if (!file) return file.takeError();
  for (const llvm::object::SectionRef& section : (*file)->sections()) {
    if (llvm::expectedToOptional(section.getName()) != kRecordSection) continue;
    auto contents = section.getContents();
    if (llvm::Error error = contents ? Record::read(*contents).moveInto(object.record) : contents.takeError())
      return error;
  }
  for (const SymbolRef& symbol : (*file)->symbols()) {
    const std::uint32_t kind = llvm::expectedToOptional(symbol.getFlags()).value_or(0);
    const llvm::StringRef name = llvm::expectedToOptional(symbol.getName()).value_or("");
    if ((kind & SymbolRef::SF_Global) == 0) continue;
    const bool is_weak = (kind & SymbolRef::SF_Weak) != 0;
    if ((kind & SymbolRef::SF_Undefined) != 0) {
      if (!is_weak) object.needs.push_back(name);
      continue;
    }
    object.includes_ebb |= name == kIncludesEbb;
    // A library gives only what no object has, and a strong definition wins over a weak one.
    const int rank = (input.archive ? 1 : 3) + (is_weak ? 0 : 1);
    if (Definition& known = definitions_[name]; known.rank < rank) known = {&object, rank};
  }
  return llvm::Error::success();
}

void Objects::link(Object& object) {
  object.is_linked = true;
  for (const llvm::StringRef symbol : std::exchange(object.needs, {})) use(symbol);
}

Object* Objects::use(llvm::StringRef symbol) {
  Object* definer = definitions_.lookup(symbol).object;
  if (definer != nullptr) link(*definer);
  return definer;
}

llvm::Error Objects::copy_with_replacements(const Input& input, const std::string& path) {
  std::vector<llvm::NewArchiveMember> members;
  llvm::Error unread = llvm::Error::success();
  for (const llvm::object::Archive::Child& child : input.archive->children(unread)) {
    const std::string& replacement = input.objects[members.size()]->replacement;
    auto member = replacement.empty() ? llvm::NewArchiveMember::getOldMember(child, /*Deterministic=*/true)
                                      : llvm::NewArchiveMember::getFile(replacement, /*Deterministic=*/true);
    if (!member) return llvm::joinErrors(std::move(unread), member.takeError());
    member->MemberName = llvm::sys::path::filename(member->MemberName);
    members.push_back(std::move(*member));
  }
  if (unread) return unread;
  return llvm::writeArchive(path, members, llvm::SymtabWritingMode::NormalSymtab, llvm::object::Archive::K_GNU,
                            /*Deterministic=*/true, /*Thin=*/false);
}

llvm::Error Objects::replace(Words& command, const std::string& folder) const {
  std::map<std::pair<std::size_t, std::size_t>, std::string> edits;
  for (const auto [i, input] : llvm::enumerate(inputs_)) {
    if (llvm::all_of(input.objects, [](const Object* object) { return object->replacement.empty(); })) continue;
    std::string path = input.objects.front()->replacement;
    if (input.archive) {
      path = (folder / fs::path(std::to_string(i) + "-" + fs::path(input.path).filename().string())).string();
      if (llvm::Error error = copy_with_replacements(input, path))
        return failure("cannot write '" + path + "': " + llvm::toString(std::move(error)));
    }
    for (const auto& range : input.words) edits[range] = path;
  }
  for (const auto& [range, path] : llvm::reverse(edits)) {
    const auto first = command.begin() + static_cast<std::ptrdiff_t>(range.first);
    *first = path;
    command.erase(first + 1, command.begin() + static_cast<std::ptrdiff_t>(range.second));
  }
  return llvm::Error::success();
}

}  // namespace ebb::cli
