#pragma once

#include "cli/connect/syntax.hpp"
#include "platform/files.hpp"

namespace memoor::cli {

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

  /// An error that names the file. `clause` completes the sentence "... was left as it is, because ...".
  [[nodiscard]] std::unexpected<Error> refuse(std::string_view clause) const;

  /// Fails if `save` would not be allowed.
  Result<> check_writable() const;

  enum class Holds { no_token, token };
  /// Gives a sentence that says what was done. A file with a token becomes private to the user, as every backup is.
  Result<std::string> save(Holds holds) const;

 private:
  Result<Path> back_up() const;

  const Syntax* syntax_;
  Path path_;
  std::optional<std::string> original_;
  std::string byte_order_mark_, text_;
};

}  // namespace memoor::cli
