// Writes a new block for a record, or edits its existing block with as few changed lines as possible.

#include <algorithm>

#include "record/header.hpp"
#include "record/yaml.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

using List = std::vector<std::string>;

bool differs(const RecordField& field, const Record& one, const Record& other) {
  return std::visit([&](auto member) { return one.*member != other.*member; }, field.member);
}

bool is_written(const RecordField& field, const Record& record) {
  static const Record defaults;
  return field.has(field_flag::kAlwaysWritten) || differs(field, record, defaults);
}

std::string member_line(std::string_view key, std::string_view yaml) {
  return yaml.empty() ? fmt("{}:", key) : fmt("{}: {}", key, yaml);
}

/// One top-level key that must change.
struct KeyChange {
  std::string key;
  /// Null for a key that is not one of Memoor's.
  const RecordField* field = nullptr;
  std::string yaml;
  /// Whether the key needs a line at all.
  bool needed = true;

  bool matches(const YamlMember& member) const {
    return field != nullptr ? find_record_field(member.key) == field : member.key == key;
  }
};

std::vector<KeyChange> changes_between(const Record& before, const Record& after) {
  std::vector<KeyChange> changes;
  for (const RecordField& field : kRecordFields) {
    if (!differs(field, before, after)) continue;
    changes.push_back({std::string(field.name), &field, field_yaml(after, field), is_written(field, after)});
  }
  if (before.other_fields == after.other_fields) return changes;
  const Json old_others = other_fields_of(before);
  const Json new_others = other_fields_of(after);
  for (auto other = new_others.begin(); other != new_others.end(); ++other) {
    const auto old = old_others.find(other.key());
    if (old == old_others.end() || *old != *other) changes.push_back({other.key(), nullptr, yaml_value(*other)});
  }
  for (auto other = old_others.begin(); other != old_others.end(); ++other) {
    if (!new_others.contains(other.key())) changes.push_back({other.key(), nullptr, "", false});
  }
  return changes;
}

/// Edits a list with one line for each item, and keeps the lines of unchanged items. Nothing if it has another form.
std::optional<List> edit_item_lines(Lines lines, const RecordField& field, const List& before, const List& after) {
  const auto is_item = [](std::string_view line) { return trim(line).starts_with("- "); };
  const auto is_other = [&](std::string_view line) {
    return kind_of_line(line) == YamlLine::continuation && !is_item(line);
  };
  if (before.empty() || after.empty() || std::ranges::count_if(lines, is_item) != std::ssize(before) ||
      std::ranges::any_of(lines, is_other)) {
    return std::nullopt;
  }
  const std::string_view first_item = *std::ranges::find_if(lines, is_item);
  List edited;
  auto old_item = before.begin();
  auto new_item = after.begin();
  const auto add_items_before = [&](List::const_iterator stop) {
    for (; new_item != stop; ++new_item) {
      edited.push_back(fmt("{}- {}", first_item.substr(0, first_item.find('-')), list_item_yaml(field, *new_item)));
    }
  };
  for (const std::string_view line : lines) {
    if (is_item(line)) {
      const auto kept = std::find(new_item, after.end(), *old_item++);
      if (kept == after.end()) continue;
      add_items_before(kept);
      ++new_item;
    }
    edited.emplace_back(line);
  }
  add_items_before(after.end());
  return edited;
}

/// The new lines for a member. They keep the spelling of its key, and its comment.
List edit_member(Lines lines, const YamlMember& member, const KeyChange& change, const Record& before,
                 const Record& after) {
  const auto* const list = change.field != nullptr ? std::get_if<ListMember>(&change.field->member) : nullptr;
  if (list != nullptr) {
    if (auto edited = edit_item_lines(lines, *change.field, before.**list, after.**list)) return *std::move(edited);
  }
  const std::string_view key(lines[0].begin(), member.typed.begin());
  std::string_view comment = trailing_comment(lines[0].substr(key.size()));
  // Among tags, only `# ` starts a comment.
  if (change.key == "tags") comment = comment.substr(std::min(comment.find(" # "), comment.size()));
  if (!change.needed && comment.empty()) return {};
  return {fmt("{}{}{}{}", key, change.yaml.empty() ? "" : " ", change.yaml, comment)};
}

/// Edits one block. Each line is stored with its own line end, so that unchanged lines keep their bytes.
class BlockEditor {
 public:
  explicit BlockEditor(std::string_view block) : lines_(split_at_line_ends(block)), line_end_(line_end_of(block)) {
    for (size_t at = 0; at < lines_.size(); ++at) {
      const bool last = at + 1 == lines_.size();
      parts_.push_back(last ? std::string(lines_[at]).append(line_end_)
                            : std::string(lines_[at].begin(), lines_[at + 1].begin()));
    }
    if (const auto headers = find_headers(lines_); !headers.empty()) header_ = headers.front();
  }

  void change_fields(const Record& before, const Record& after) {
    const auto members = header_ ? split_members(lines_, header_->yaml) : std::vector<YamlMember>();
    for (const KeyChange& change : changes_between(before, after)) {
      const auto member = std::ranges::find_if(members, [&](const YamlMember& one) { return change.matches(one); });
      if (member != members.end()) {
        replace(member->lines, edit_member(member->lines.of(lines_), *member, change, before, after));
      } else if (change.needed) {
        added_ += member_line(yaml_key(change.key), change.yaml).append(line_end_);
      }
    }
  }

  void change_content(std::string_view content) {
    const size_t body = header_ ? header_->body() : 0;
    const Lines old = without_outer_blanks(Lines(lines_).subspan(body));
    const size_t first = old.empty() || content.empty() ? body : static_cast<size_t>(old.data() - lines_.data());
    const std::string escaped = escape_content(content);
    const auto new_lines = split(escaped, '\n');

    parts_.resize(first);
    if (header_ && first == body && !new_lines.empty() && (old.empty() || is_id_line(new_lines[0]))) {
      parts_.emplace_back(line_end_);
    }
    for (const std::string_view line : new_lines) parts_.emplace_back(line).append(line_end_);
    // Without a header, a note of only headings would be no record, and a leading U+FEFF would be read as a BOM.
    needs_header_ = !has_prose(new_lines) || content.starts_with("\uFEFF");
  }

  std::string finish() && {
    if (header_) {
      parts_[header_->yaml.last - 1] += added_;
    } else if (needs_header_ || !added_.empty()) {
      parts_.insert(parts_.begin(), fmt("---{0}{1}---{0}{0}", line_end_, added_));
    }
    std::string block = join(parts_, "");
    block.resize(block.find_last_not_of("\r\n") + 1);
    return block;
  }

 private:
  void replace(LineRange range, const List& lines) {
    for (size_t at = range.first; at < range.last; ++at) parts_[at].clear();
    for (const std::string& line : lines) parts_[range.first].append(line).append(line_end_);
  }

  std::vector<std::string_view> lines_;
  std::string_view line_end_;
  std::vector<std::string> parts_;
  std::optional<Header> header_;
  /// The lines of keys that the header did not have.
  std::string added_;
  bool needs_header_ = false;
};

}  // namespace

std::string render_block(const Record& record) {
  std::string block = "---\n";
  for (const RecordField& field : kRecordFields) {
    if (is_written(field, record)) block += member_line(field.name, field_yaml(record, field)) + '\n';
  }
  const Json others = other_fields_of(record);
  for (auto other = others.begin(); other != others.end(); ++other) {
    block += member_line(yaml_key(other.key()), yaml_value(*other)) + '\n';
  }
  block += "---";
  const std::string content = normalize_content(record.content);
  return content.empty() ? block : block + "\n\n" + escape_content(content);
}

std::string rewrite_block(std::string_view block, const Record& before, const Record& after) {
  BlockEditor editor(block);
  editor.change_fields(before, after);
  if (after.content != before.content) editor.change_content(normalize_content(after.content));
  return std::move(editor).finish();
}

}  // namespace memoor
