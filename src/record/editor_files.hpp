#pragma once

// The Markdown files in a folder of notes that are not notes: an editor's backups, trash, drawings and templates.
// The vault and imports leave out the same ones.

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace memoor {

/// Whether the path alone shows that a file is a backup, a drawing, deleted, or part of a program.
bool is_editor_file(std::string_view path);

/// Reads the settings of Obsidian and Logseq, in the top folder and in any folder under it. For one thread.
class EditorSettings {
 public:
  /// Gives a file's text by its path from the top folder, or an empty string.
  using ReadFile = std::function<std::string(const std::string& path)>;

  /// Whether what is `excluded` counts as hidden too.
  enum class Excluded { shown, hidden };

  EditorSettings(ReadFile read, Excluded excluded) : read_(std::move(read)), excluded_(excluded) {}

  /// The folders and pages that the settings in a folder name as templates, or hide from Logseq. `folder` is empty or
  /// ends in a slash, and starts each path.
  const std::vector<std::string>& hidden_in(const std::string& folder);
  /// The paths that the settings in a folder exclude from Obsidian's search, except regular expressions.
  std::vector<std::string> excluded(const std::string& folder) const;

  /// Whether the settings in any folder above a page hide it.
  bool hides(std::string_view path);

  /// Settings are read once, until this is called.
  void forget() { hidden_.clear(); }

 private:
  ReadFile read_;
  Excluded excluded_;
  std::map<std::string, std::vector<std::string>> hidden_;
};

}  // namespace memoor
