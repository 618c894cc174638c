#include "cli/whole/record.h"

#include "cli/failure.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

namespace ebb::cli {

// The words are in hexadecimal, which passes through a macro and an assembler unchanged.
Words Record::flags_to_keep(const std::string& include_path) const {
  std::string text = llvm::toHex(directory) + "," + llvm::toHex(source);
  for (const std::string& word : command) text += "," + llvm::toHex(word);
  return {"-DEBB_COMMAND=\"" + text + "\"", "-include", include_path + "/ebb/detail/recorded_command.h"};
}

std::string Record::identity() const { return llvm::utohexstr(llvm::xxh3_64bits(flags_to_keep("").front()), true); }

llvm::Expected<Record> Record::read(llvm::StringRef section) {
  const auto [language, text] = section.split(' ');
  Words words;
  for (const llvm::StringRef digits : llvm::split(text, ','))
    if (!llvm::tryGetFromHex(digits, words.emplace_back()))
      return failure("it is made of several objects; link those, or an archive of them");
  if (words.size() < 3) return failure("its record of its command is cut short; compile it again");
  return Record{words[0], Words(words.begin() + 2, words.end()), words[1], language == "c"};
}

}  // namespace ebb::cli
