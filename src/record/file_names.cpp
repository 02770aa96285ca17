#include "record/file_names.hpp"

#include "record/layout.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

constexpr size_t kRandomEndingBytes = std::string_view("-k3x9").size();

std::string_view name_without_extension(std::string_view path) {
  path.remove_prefix(path.rfind('/') + 1);
  return path.substr(0, path.rfind('.'));
}

bool has_random_ending(std::string_view name, const std::string& stem) {
  return name.size() == stem.size() + kRandomEndingBytes && name.starts_with(stem + "-");
}

}  // namespace

std::string folder_of_record(const Record& record) {
  std::string folder = folder_of_domain(record.domain);
  if (!record.scope.starts_with(kProjectPrefix)) return folder;
  return fmt("{}/{}", folder, file_stem(record.scope.substr(kProjectPrefix.size())));
}

const std::string& naming_text(const Record& record) { return record.title.empty() ? record.content : record.title; }

bool is_named_after(std::string_view path, std::string_view text) {
  if (text.empty()) return false;
  const std::string_view name = name_without_extension(path);
  const std::string stem = file_stem(text);
  return name == stem || has_random_ending(name, stem);
}

std::optional<std::string> renamed_path(std::string_view path, const Record& before, const Record& after) {
  if (naming_text(before) == naming_text(after)) return std::nullopt;
  const std::string old_stem = file_stem(naming_text(before)), new_stem = file_stem(naming_text(after));
  if (old_stem == new_stem || !has_random_ending(name_without_extension(path), old_stem)) return std::nullopt;
  return std::string(path).replace(path.rfind('/') + 1, old_stem.size(), new_stem);
}

}  // namespace memoor
