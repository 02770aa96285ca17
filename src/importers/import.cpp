// Detects the format of a source, and chooses the files to read.

#include "importers/import.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "importers/export_files.hpp"
#include "importers/import_job.hpp"
#include "importers/instructions.hpp"
#include "importers/transcript_reader.hpp"
#include "record/layout.hpp"
#include "support/bad_characters.hpp"
#include "support/fields.hpp"
#include "support/text.hpp"
#include "text/lines.hpp"

namespace memoor::importers {
namespace {

constexpr size_t kStartBytes = 4'096;
/// How many items or files are read to detect the format.
constexpr size_t kItemsToSample = 20;

constexpr std::array kReaders = {read_memoor,      read_mem0,        read_openmemory, read_mcp,  read_basic_memory,
                                 read_chatgpt,     read_claude,      read_markdown,   read_list, read_instructions,
                                 read_transcripts, read_transcripts, read_transcripts};
static_assert(kReaders.size() == kFormatNames.size());

Message format_hint() { return msg("import.name_format", "Name its format, one of {}.", join(kFormatNames, ", ")); }

std::optional<Format> format_of_item(const Json& item) {
  const auto has = [&](std::initializer_list<const char*> keys) {
    return std::ranges::any_of(keys, [&](const char* key) { return item.contains(key); });
  };
  if (item.is_string()) return Format::memoor;
  if (has({"content"})) {
    const bool is_ours = has({"domain", "recorded_at", "scope"}) || !has({"state", "app_id", "app"});
    return is_ours ? Format::memoor : Format::openmemory;
  }
  if (has({"mapping"})) return Format::chatgpt;
  if (has({"chat_messages", "conversations_memory", "project_memories", "memory_files", "prompt_template"}) ||
      (has({"uuid"}) && has({"docs"}))) {
    return Format::claude;
  }
  if (has({"memory"})) return Format::mem0;
  if (has({"entityType", "observations", "relationType", "relation_type"})) return Format::mcp;
  return std::nullopt;
}

/// Gives nothing if no item near the start has a known format, or the first error if one could not be parsed.
Result<std::optional<Format>> format_of_json(const Source& source, const File& file) {
  std::optional<Format> format;
  std::optional<Error> first_error;
  size_t seen = 0;
  const auto scanned = each_json_item(TRY(source.read(file)), [&](const JsonItem& item) -> Result<bool> {
    const Result<Json> value = item.parse();
    if (value) format = format_of_item(*value);
    if (!value && !first_error)
      first_error = Error{value.error().code, msg("import.at_line", "Line {}: {}", item.line, value.error().message)};
    if (!item.is_wrapper || !value) ++seen;
    return !format && seen < kItemsToSample;
  });
  if (format) return format;
  if (first_error) return std::unexpected(*std::move(first_error));
  TRY(scanned);
  // An empty export is the same in every format.
  return seen == 0 && !source.is_bundle() ? std::optional(Format::memoor) : std::nullopt;
}

Format format_of_notes(const Source& source, const Files& notes) {
  static const RE2 permalink(R"((?s)^\x{FEFF}?\s*--- *\n(?:.*\n)?permalink: *[^/\s])");
  static const RE2 observation(R"((?m)^[-*] \[[^\[\]]{2,}\] +\S)");
  bool has_permalink = false, has_observation = false;
  for (const File* file : std::span(notes).first(std::min(notes.size(), kItemsToSample))) {
    const auto start = source.read(*file).and_then([](const Reader& one) { return read_start(one, 16 * kStartBytes); });
    const std::string text = with_line_ends(start.value_or(""), "\n");
    has_permalink = has_permalink || RE2::PartialMatch(text, permalink);
    has_observation = has_observation || RE2::PartialMatch(text, observation);
  }
  return has_permalink && has_observation ? Format::basic_memory : Format::markdown;
}

Result<> refuse_binary(const File& file, std::string_view start) {
  if (start.starts_with("\x1f\x8b")) {
    return fail(Code::invalid_request, msg("import.gzip", "{} is compressed with gzip.", quote(file.name)),
                msg("import.unpack", "Unpack it first."));
  }
  if (!start.contains('\0') || !is_unreadable(start)) return {};
  return fail(Code::invalid_request,
              msg("import.not_text", "{} is neither UTF-8 text nor a zip archive.", quote(file.name)),
              msg("import.convert_to_utf8", "If it is text in another encoding, such as UTF-16, save it as UTF-8."));
}

Result<Format> format_of_file(const Source& source, const File& file, std::string_view start) {
  static const RE2 json(R"(^\x{FEFF}?\s*(?:(?:```|//).*\n\s*)*(?:\{\s*["}]|\[\s*(?:[{"]|\]\s*$)))");
  static const RE2 front_matter(R"(^\x{FEFF}?--- *[\r\n]+[\w-]+:)");
  constexpr auto kOtherText =
      std::to_array<std::string_view>({"csv", "tsv", "html", "htm", "xml", "yaml", "yml", "pdf", "rtf"});
  if (file.is_markdown() || RE2::PartialMatch(start, front_matter)) return format_of_notes(source, {&file});
  if (file.is_json() || RE2::PartialMatch(start, json)) {
    if (const auto format = TRY(format_of_json(source, file))) return *format;
  } else if (!std::ranges::contains(kOtherText, file.extension())) {
    return Format::list;
  }
  return fail(Code::invalid_request,
              msg("import.unknown_format", "{} is in no format that Memoor knows.", quote(file.name)), format_hint());
}

bool is_agent_format(Format format) { return format >= Format::claude_code; }

/// Subagents have folders of their own, and the list of all prompts repeats the transcripts.
bool may_be_transcript(const File& file) {
  static const RE2 name(R"(.*\.jsonl(?:\.zst)?|session-.*\.json)"),
      other(R"((?:^|/)subagents/|^(?:history|session_index)\.jsonl$)");
  return RE2::FullMatch(file.base(), name) && !RE2::PartialMatch(file.name, other);
}

bool is_for_agents(const Source& source, const File& file) {
  const Path path = source.path_of(file).value_or(file.name);
  return is_instruction_file(path) || is_agent_memory(path);
}

/// The format of a source that coding agents wrote, or that was written for them.
std::optional<Format> agent_format_of(const Source& source) {
  size_t sampled = 0;
  for (const File& file : source.files()) {
    if ((source.is_bundle() && !may_be_transcript(file)) || ++sampled > kItemsToSample) continue;
    const auto start =
        source.read(file).and_then([&](const Reader& one) { return read_start(unpacked(file, one), kStartBytes); });
    if (const auto format = transcript_format(start.value_or(""))) return format;
  }
  // Among other notes, such a file is one more note.
  const auto is_ours = [&](const File& file) { return is_for_agents(source, file); };
  const auto is_other_note = [&](const File& file) { return file.is_markdown() && !is_ours(file); };
  const auto is_export = [](const File& file) { return is_at_export_place(file.name); };
  const bool is_theirs = std::ranges::any_of(source.files(), is_ours) &&
                         std::ranges::none_of(source.files(), is_other_note) &&
                         std::ranges::none_of(source.files(), is_export);
  return is_theirs ? std::optional(Format::instructions) : std::nullopt;
}

/// Exports name some files after ids, so their content decides. One that is broken is read too, to be reported.
bool is_part_of_export(Format format, const Source& source, const File& file) {
  if (has_export_name(file.name)) return format == Format::claude || !file.base().starts_with("projects");
  if (!file.is_json()) return false;
  const auto found = format_of_json(source, file);
  return found ? *found == format : format == Format::claude;
}

bool is_read_as(Format format, const Source& source, const File& file) {
  if (is_agent_format(format)) return may_be_transcript(file);
  if (is_hidden_agent_file(file.name)) return format == Format::instructions;
  switch (format) {
    case Format::markdown:
    case Format::basic_memory: return file.is_markdown();
    case Format::list: return file.is_markdown() || file.extension() == "txt";
    case Format::instructions: return is_for_agents(source, file);
    case Format::chatgpt:
    case Format::claude: return is_part_of_export(format, source, file);
    default: return file.is_json();
  }
}

/// A checkout's `README.md` makes it a folder of notes, and its agents' hidden files are read beside those. In a vault
/// they are not, since its policy may close them.
Files agent_files_beside_notes(const Source& source, Format format) {
  Files files;
  const bool are_notes = format == Format::markdown || format == Format::basic_memory;
  if (!are_notes || !source.is_bundle() || std::ranges::contains(source.files(), kPolicyPath, &File::name))
    return files;
  for (const File& file : source.files()) {
    if (is_hidden_agent_file(file.name)) files.push_back(&file);
  }
  // There `CLAUDE.md` holds one project's rules, and is no note for all.
  const auto is_beside_git = [&](const File& file) {
    const auto path = file.name.contains('/') ? std::nullopt : source.path_of(file);
    std::error_code ignored;
    return path && exists(path->parent_path() / ".git", ignored);
  };
  if (files.empty() && std::ranges::none_of(source.files(), is_beside_git)) return files;
  for (const File& file : source.files()) {
    if (!is_hidden_agent_file(file.name) && is_instruction_file(file.name)) files.push_back(&file);
  }
  return files;
}

Files files_for(const Source& source, Format format) {
  Files files;
  for (const File& file : source.files()) {
    if (!source.is_bundle() || is_read_as(format, source, file)) files.push_back(&file);
  }
  return files;
}

Result<Format> format_of_bundle(const Source& source) {
  const Files notes = files_for(source, Format::markdown);
  Files data = files_for(source, Format::memoor);
  // Among notes, JSON is an export only if it has an export's name and place.
  if (!notes.empty()) std::erase_if(data, [](const File* one) { return !is_at_export_place(one->name); });
  std::ranges::stable_sort(data, {}, [](const File* one) {
    return !one->base().starts_with("conversations") + !(has_export_name(one->name) || is_at_export_place(one->name));
  });
  std::optional<Error> first_error;
  for (const File* file : std::span(data).first(std::min(data.size(), kItemsToSample))) {
    auto format = format_of_json(source, *file);
    if (format && *format) return **format;
    if (!format && !first_error)
      first_error =
          Error{format.error().code, msg("import.in_file", "{}: {}", quote(file->name), format.error().message),
                format.error().hint};
  }
  if (!notes.empty()) return format_of_notes(source, notes);
  if (first_error) return std::unexpected(*std::move(first_error));
  if (!source.unopened().empty()) {
    const auto& [name, cause] = source.unopened().front();
    return fail(cause.code, msg("import.in_file", "{}: {}", quote(name), cause.message), cause.hint);
  }
  if (!files_for(source, Format::list).empty()) return Format::list;
  if (const auto link = std::ranges::find_if(source.files(), &File::is_link); link != source.files().end()) {
    return fail(Code::invalid_request,
                msg("import.in_file", "{}: {}", quote(link->name), source.read(*link).error().message),
                msg("import.name_link_target", "Import the folder that it leads to."));
  }
  return fail(Code::invalid_request, msg("import.nothing_known", "It holds no notes, and no export that Memoor knows."),
              format_hint());
}

Result<Format> choose_format(const Source& source, std::optional<Format> named) {
  if (!named) named = agent_format_of(source);
  if (named && is_agent_format(*named)) return *named;
  if (source.is_bundle()) return named ? *named : format_of_bundle(source);
  const File& file = source.files().front();
  const std::string start = TRY(read_start(TRY(source.read(file)), kStartBytes));
  TRY(refuse_binary(file, start));
  return named ? *named : format_of_file(source, file, start);
}

}  // namespace

Result<Json> run_import(const Source& source, const Json& options, const Callbacks& callbacks) {
  Fields fields(options);
  const auto named = fields.choice<Format>("format");
  const bool conversations = fields.flag("conversations").value_or(false);
  const bool lists_new = fields.flag("list_new").value_or(false);
  Json request = {{"dry_run", fields.flag("dry_run").value_or(false)}};
  for (const char* name : {"scope", "domain", "user_id", "privacy", "open_personal"}) {
    if (const Json* value = fields.json(name)) request[name] = *value;
  }
  TRY(fields.finish());
  const Format format = TRY(choose_format(source, named));
  Files files = files_for(source, format);
  if (files.empty())
    return fail(Code::invalid_request,
                msg("import.no_file_of_format", "It holds no file of the format {}.", name_of(format)));
  if (is_agent_format(format) &&
      (request.contains("privacy") || request.contains("user_id") || request.contains("domain"))) {
    return fail(
        Code::invalid_request,
        msg("import.transcript_options", "Transcripts become kept turns, which take no privacy level, user or domain."),
        msg("import.transcript_privacy", "A turn is as private as what its agent's client may see."));
  }
  request["reason"] = fmt("Imported from {}", name_of(format));

  const Files agent_files = agent_files_beside_notes(source, format);
  std::erase_if(files, [&](const File* file) { return std::ranges::contains(agent_files, file); });
  Files all_files = files;
  all_files.append_range(agent_files);
  ImportJob job(source, all_files, format, std::move(request), callbacks);
  job.wants_conversations = conversations;
  job.lists_new = lists_new;
  // An empty batch finds a wrong option or token before a large file is read.
  TRY(job.flush());
  if (!source.is_bundle() && files.front()->size == 0)
    TRY(job.warn(files.front()->name, msg("import.empty_file", "The file is empty.")));
  for (const auto& [name, cause] : source.unopened()) TRY(job.skip(name, cause));
  // A link may stand for a whole folder of notes. The format's reader reports those that it tries to read.
  for (const File& file : source.files()) {
    if (file.is_link && !std::ranges::contains(all_files, &file)) TRY(job.skip(file.name, source.read(file).error()));
  }
  const auto read =
      kReaders[static_cast<size_t>(format)](job, files).and_then([&] { return read_instructions(job, agent_files); });
  const auto sent = job.flush();
  Json report = job.report();
  if (!read || !sent) report.update(to_json(read ? sent.error() : read.error()));
  return report;
}

}  // namespace memoor::importers
