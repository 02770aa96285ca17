#pragma once

#include <vector>

#include "platform/files.hpp"
#include "support/json.hpp"

namespace memoor::cli {

/// The path to a value. In a list, a key is an index, and an index equal to the list's length appends.
using Keys = std::vector<std::string>;

/// Reads, sets or removes one value in the text of a settings file, and leaves every other byte as it is.
/// Each takes UTF-8 with no byte order mark. An error's message is a clause, and quotes no value.
struct Syntax {
  /// Null if there is none.
  Result<Json> (*find)(std::string_view text, const Keys& keys);
  /// Gives the new text. Missing parents are created.
  Result<std::string> (*set)(const std::string& text, const Keys& keys, const Json& value);
  /// The same for a value that is there.
  Result<std::string> (*remove)(const std::string& text, const Keys& keys);
};

/// With comments and trailing commas, as editors allow them.
extern const Syntax kJsonSyntax;
extern const Syntax kTomlSyntax;

/// Another program's settings file, changed in memory and then saved with a backup.
class AppFile {
 public:
  /// A missing file is an empty one. A link is followed, and stays a link.
  static Result<AppFile> open(const Path& path, const Syntax& syntax);
  /// An empty file that is only printed, never saved.
  explicit AppFile(const Syntax& syntax) : syntax_(&syntax) {}

  const std::string& text() const { return text_; }
  Result<Json> find(const Keys& keys) const;

  /// Makes the file hold `value` there. An object keeps its other members.
  Result<> merge(Keys keys, const Json& value);

  /// Takes the value out if it is there, with each parent that it leaves empty.
  Result<> remove(Keys keys);
  /// For a file that is all Memoor's. Saving an empty one deletes it.
  void replace(std::string text) {
    text_ = std::move(text);
    is_ours_ = true;
  }
  bool is_changed() const { return original_.value_or("") != byte_order_mark_ + text_; }

  /// An error that names the file. `clause` completes the sentence "... was left as it is, because ...".
  [[nodiscard]] std::unexpected<Error> refuse(std::string_view clause) const;

  /// Fails if `save` would not be allowed.
  Result<> check_writable() const;

  enum class Holds { no_token, token };
  /// Gives a sentence that says what was done. A file with a token becomes private to the user, as every backup is.
  Result<std::string> save(Holds holds) const;

 private:
  const Syntax* syntax_;
  Path path_;
  std::optional<std::string> original_;
  std::string byte_order_mark_, text_;
  bool is_ours_ = false;
};

}  // namespace memoor::cli
