#include "cli/arguments.h"

#include "llvm/Support/Path.h"

namespace ebb::cli {

namespace types = clang::driver::types;

namespace {

types::ID type_by_name(llvm::StringRef path) {
  const types::ID type = types::lookupTypeForExtension(llvm::sys::path::extension(path).substr(1));
  return type != types::TY_INVALID ? type : types::TY_Object;
}

}  // namespace

bool is_any(const llvm::opt::Arg& flag, llvm::ArrayRef<llvm::opt::OptSpecifier> options) {
  return llvm::any_of(options, [&](llvm::opt::OptSpecifier option) { return flag.getOption().matches(option); });
}

bool is_header(llvm::StringRef path) { return types::onlyPrecompileType(type_by_name(path)); }

Arguments::Arguments(llvm::ArrayRef<std::string> words) : words_(words) {
  unsigned missing_index = 0;
  unsigned missing_count = 0;
  parsed_ = clang::getDriverOptTable().ParseArgs(
      llvm::map_to_vector(words, [](const std::string& word) { return word.c_str(); }), missing_index, missing_count,
      llvm::opt::Visibility(flags::ClangOption));
}

std::vector<Arguments::Input> Arguments::inputs() const {
  std::vector<Input> found;
  types::ID forced = types::TY_Nothing;
  for (const llvm::opt::Arg* flag : parsed_.filtered(flags::OPT_x, flags::OPT_INPUT)) {
    if (flag->getOption().matches(flags::OPT_x)) {
      forced = types::lookupTypeForTypeSpecifier(flag->getValue());
      continue;
    }
    found.push_back({flag->getIndex(), forced != types::TY_Nothing ? forced : type_by_name(flag->getValue())});
  }
  return found;
}

Words Arguments::select(llvm::function_ref<bool(const llvm::opt::Arg&)> test) const {
  Words kept;
  for (auto flag = parsed_.begin(); flag != parsed_.end(); ++flag) {
    const std::size_t end = std::next(flag) != parsed_.end() ? (*std::next(flag))->getIndex() : words_.size();
    if (test(**flag)) llvm::append_range(kept, words_.take_front(end).drop_front((*flag)->getIndex()));
  }
  return kept;
}

}  // namespace ebb::cli
