// Folders of Markdown: anyone's notes, another Memoor vault, or Basic Memory's.

#include <re2/re2.h>

#include <algorithm>

#include "importers/import_job.hpp"
#include "importers/import_json.hpp"
#include "importers/time_qualifier.hpp"
#include "record/editor_files.hpp"
#include "record/field_table.hpp"
#include "record/layout.hpp"
#include "record/markdown.hpp"
#include "record/note_names.hpp"
#include "record/policy.hpp"
#include "support/bad_characters.hpp"
#include "support/text.hpp"
#include "text/code_fences.hpp"

namespace memoor::importers {
namespace {

constexpr size_t kMaxNoteMebibytes = 8;

using AddNote = Result<> (*)(ImportJob& job, const std::string& where, Json note);

/// If the source is a vault, its policy. Imported records must keep the privacy that their folders gave them.
std::optional<Policy> policy_of(const Source& source) {
  const auto& files = source.files();
  const auto page = std::ranges::find(files, kPolicyPath, &File::name);
  if (page == files.end() || !std::ranges::contains(files, kIndexPath, &File::name)) return std::nullopt;
  return source.read(*page)
      .and_then([](const Reader& reader) { return read_start(reader, kMaxNoteMebibytes << 20); })
      .and_then([](const std::string& text) { return parse_policy(text); })
      .value_or(fail_closed_policy({}));
}

/// The fields that a record's header sets, and no defaults.
Json non_default_fields(const Record& record) {
  static const Json defaults = export_json({});
  Json note = export_json({.record = record});
  for (auto field = defaults.begin(); field != defaults.end(); ++field) {
    if (field.key() != "content" && note[field.key()] == *field) note.erase(field.key());
  }
  return note;
}

/// Sets `field` of the note from the first of `keys` that holds a date in the header.
Result<> copy_date(ImportJob& job, const std::string& where, const Json& header,
                   std::initializer_list<const char*> keys, const char* field, Json& note) {
  for (const char* key : keys) {
    for (auto one = header.begin(); one != header.end() && !note.contains(field); ++one) {
      if (ascii_lower(one.key()) != key || !one->is_string()) continue;
      const Json date = date_of(*one);
      if (parse_timestamp(truncate(date.get_ref<const std::string&>(), 100))) {
        note[field] = date;
      } else {
        TRY(job.warn(where, msg("import.not_a_date",
                                "`{}` is not a date such as 2026-09-11, so it is kept only as text.", key)));
      }
    }
  }
  return {};
}

void describe_plain_note(const Record& record, const File& file, Json& note) {
  note.erase("id");
  note["source_path"] = id_of_path(file.name);
  // In an imported record, `client` is taken for its writer, so the note's own property needs another key.
  if (!record.client.empty() && !record.updated_at) note[fmt("{}client", kOwnKeyPrefix)] = record.client;
  // The title is part of what tells whether an item is already here, and may have been the file's name as it stands.
  if (const std::string stem = repair_text(Path(file.name).stem()); stem != record.title)
    note[kOtherReadings].push_back({{"title", stem}, {"content", record.content}});
}

Result<> add_entry(ImportJob& job, const File& file, std::string_view page, const PageEntry& entry,
                   const std::optional<Policy>& policy, AddNote add) {
  const std::string where = entry.plain ? file.name : fmt("{}:{}", file.name, entry.line);
  Json note = job.memory("");
  note.update(non_default_fields(policy ? apply_policy(entry.record, file.name, *policy) : entry.record));
  if (entry.plain) describe_plain_note(entry.record, file, note);
  const Json header = other_fields_of(entry.record);
  TRY(copy_date(job, where, header, {"created", "created_at", "date"}, "recorded_at", note));
  TRY(copy_date(job, where, header, {"modified", "updated"}, "updated_at", note));
  if (const auto day = date_of_path(file.name); day && !note.contains("recorded_at"))
    note["recorded_at"] = format_timestamp(*day);
  if (!note.contains("recorded_at")) {
    set_if_present(note, "recorded_at", note.value("updated_at", file.modified.transform(format_instant).value_or("")));
  }
  const auto lines = entry.fault ? split_lines(entry.block(page)) : std::vector<std::string_view>();
  if (const auto headers = find_headers(lines); !headers.empty()) {
    note["unread_header"] = text_of(headers.front().yaml.of(lines));
  }
  return add(job, where, std::move(note));
}

/// Whether the problem is inside a record that was read in spite of it.
bool is_in_readable_record(const Problem& problem, const Page& page, std::string_view text) {
  const auto below = std::ranges::upper_bound(page.entries, problem.line, {}, &PageEntry::line);
  if (below == page.entries.begin()) return false;
  const PageEntry& entry = *std::prev(below);
  return entry.fault && problem.line < entry.line + std::ssize(split_lines(entry.block(text)));
}

Result<> read_page(ImportJob& job, const File& file, const std::string& text, const std::optional<Policy>& policy,
                   AddNote add) {
  const Page page = parse_page(repair_text(file.name), text);
  // A vault's starter pages are meant to be empty.
  if (page.entries.empty() && page.problems.empty() && !policy)
    return job.skip(file.name, msg("import.no_text", "It has no text."));
  for (const Problem& problem : page.problems) {
    const std::string where = fmt("{}:{}", file.name, problem.line);
    TRY(is_in_readable_record(problem, page, text) ? job.warn(where, problem.message)
                                                   : job.skip(where, problem.message));
  }
  for (const PageEntry& entry : page.entries) TRY(add_entry(job, file, text, entry, policy, add));
  return {};
}

Result<> read_notes(ImportJob& job, const Files& files, AddNote add) {
  const auto policy = policy_of(job.source());
  // Each archive has its own settings.
  std::map<const zip*, EditorSettings> editors;
  const auto is_no_note = [&](const File& file) {
    const auto read = std::bind_front(&Source::read_settings, &job.source(), std::cref(file));
    EditorSettings& settings =
        editors.try_emplace(file.archive.get(), read, EditorSettings::Excluded::hidden).first->second;
    const std::string path = file.stored_name();
    return is_editor_file(path) || settings.hides(path) ||
           (policy && std::ranges::any_of(policy->ignore, std::bind_front(is_path_under, file.name)));
  };
  for (const File* file : files) {
    if (policy && file->extension() == "md" && !is_record_path(file->name)) continue;
    // A file that was named by itself is wanted, whatever it is.
    const bool is_in_folder = job.source().is_bundle();
    if (is_in_folder && is_no_note(*file)) {
      job.leave_unread(*file);
    } else if (is_in_folder && is_sync_copy(file->name)) {
      TRY(job.skip(file->name, kSyncCopyAdvice));
    } else if (policy && may_evade_rule(file->name, *policy)) {
      TRY(job.skip(file->name, kUnreadNameAdvice));
    } else if (const auto text = TRY(job.text(*file, kMaxNoteMebibytes))) {
      TRY(read_page(job, *file, *text, policy, add));
    }
  }
  return {};
}

/// An observation is a list item with a `[category]` or a `#tag`. It becomes a memory with the note's fields.
std::optional<Json> observation_of(std::string_view line, const Json& note) {
  static const RE2 item(R"([-*+]\s+(?:\[([^\[\]]*)\]\s+)?(\S.*))");
  static const RE2 tag(R"((?:^|\s)#(\pL[\pL\pN_/-]*))");
  std::string category, text;
  if (!RE2::FullMatch(trim(line), item, &category, &text)) return std::nullopt;
  // Checkboxes, links and relations stay in the note.
  if (category.size() == 1 || (category.empty() && (text.starts_with('[') || text.contains("[[")))) return std::nullopt;
  std::vector<std::string> tags;
  if (!category.empty()) tags.push_back(category);
  std::string_view rest = text;
  for (std::string name; RE2::FindAndConsume(&rest, tag, &name);) tags.push_back(name);
  if (tags.empty()) return std::nullopt;

  Json memory = note;
  for (const char* name : {"id", "title", "aliases"}) memory.erase(name);
  const std::string subject = text_of(note, "title");
  memory["content"] = subject.empty() ? text : fmt("{}: {}", subject, text);
  for (const std::string& name : tags) {
    if (!std::ranges::contains(memory["tags"], Json(name))) memory["tags"].push_back(name);
  }
  return memory;
}

Result<> add_observations(ImportJob& job, const std::string& where, Json note) {
  const std::string content = text_of(note, "content");
  const auto lines = split_lines(content);
  const auto is_indented = [&](size_t at) {
    return at < lines.size() && !is_blank(lines[at]) && (lines[at].starts_with(' ') || lines[at].starts_with('\t'));
  };
  std::vector<std::string_view> rest;
  size_t number = 0;
  const std::vector<bool> fenced = fenced_lines(lines, UnclosedFence::code);
  for (size_t at = 0; at < lines.size(); ++at) {
    auto memory = fenced[at] || is_indented(at) || is_indented(at + 1) ? std::nullopt : observation_of(lines[at], note);
    if (memory) {
      TRY(add_dated_observation(job, fmt("{}, observation {}", where, ++number), text_of(note, "title"),
                                *std::move(memory)));
    } else {
      rest.push_back(lines[at]);
    }
  }
  if (number > 0 && !has_prose(rest)) return {};
  note["content"] = join(rest, "\n");
  return job.add(where, std::move(note));
}

}  // namespace

Result<> read_markdown(ImportJob& job, const Files& files) {
  return read_notes(job, files,
                    [](ImportJob& to, const std::string& where, Json note) { return to.add(where, std::move(note)); });
}

Result<> read_basic_memory(ImportJob& job, const Files& files) { return read_notes(job, files, add_observations); }

}  // namespace memoor::importers
