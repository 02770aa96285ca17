#include "importers/import_job.hpp"

#include <algorithm>
#include <charconv>
#include <ranges>
#include <utility>

#include "importers/import_json.hpp"
#include "record/page.hpp"
#include "support/bad_characters.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "text/lines.hpp"
#include "transfer/importer.hpp"

namespace memoor::importers {
namespace {

constexpr size_t kBatchBytes = size_t{4} << 20;
constexpr size_t kMaxMemoryBytes = size_t{24} << 20;
constexpr size_t kSampleSize = 10;
constexpr size_t kSampleBytes = 300;
/// How much of its text a listed memory has.
constexpr size_t kListedBytes = size_t{16} << 10;
constexpr size_t kMaxUsers = 20;
constexpr size_t kUnreadNames = 5;

/// Those that are likeliest to hold memories come first. Links are not among them, as they are listed as skipped.
Files files_not_in(const Source& source, const Files& read) {
  const std::set<const File*> known(read.begin(), read.end());
  Files others;
  for (const File& file : source.files()) {
    if (!known.contains(&file) && !file.is_link) others.push_back(&file);
  }
  std::ranges::stable_partition(
      others, [](const File* file) { return file->is_json() || file->is_markdown() || file->extension() == "zip"; });
  return others;
}

std::string location_of(const File& file, const JsonItem& item) {
  if (item.number == 0) return fmt("{}:{}", file.name, item.line);
  return fmt("{}:{}, item {}", file.name, item.line, item.number);
}

}  // namespace

ImportJob::ImportJob(const Source& source, const Files& files, Format format, Json request, const Callbacks& callbacks)
    : source_(source),
      format_(format),
      callbacks_(callbacks),
      request_(std::move(request)),
      unread_files_(files_not_in(source, files)) {
  request_["memories"] = Json::array();
  for (const File* file : files) total_ += file->size;
  for (const std::string_view name : kImportOutcomeNames) counts_[name] = 0U;
}

Json ImportJob::memory(std::string_view content) const {
  Json made;
  made["content"] = content;
  made["source"] = fmt("import:{}", name_of(format_));
  return made;
}

Result<> ImportJob::add(std::string where, Json memory) {
  const size_t bytes = dump(memory).size();
  if (bytes > kMaxMemoryBytes)
    return skip(where,
                Error{Code::too_large, msg("import.memory_too_large", "The memory is larger than 24 MiB as JSON.")});
  locations_.push_back(std::move(where));
  request_["memories"].push_back(std::move(memory));
  waiting_bytes_ += bytes;
  return locations_.size() == kMaxTransactions || waiting_bytes_ >= kBatchBytes ? flush() : Result<>();
}

Result<> ImportJob::add_turns(Json request) {
  request["dry_run"] = is_dry_run();
  set_if_present(request, "scope", member(request_, "scope"));
  const Json kept = TRY(callbacks_.send_turns(request));
  for (auto count = kept.begin(); count != kept.end(); ++count) {
    turns_[count.key()] = count_of(turns_, count.key()) + count_of(kept, count.key());
  }
  return {};
}

Result<Json> ImportJob::project_of(std::optional<Checkout> checkout) const {
  if (!checkout || !callbacks_.find_project || request_.contains("scope")) return Json();
  checkout->is_lookup |= is_dry_run();
  return callbacks_.find_project(*checkout);
}

Result<> ImportJob::skip(const std::string& where, const Error& cause) {
  Json result = skip_json(cause);
  result["outcome"] = "skipped";
  return take_result(where, {}, result);
}

Result<> ImportJob::skip(const std::string& where, Message cause) {
  return skip(where, Error{Code::invalid_request, std::move(cause)});
}

Result<> ImportJob::warn(const std::string& where, const Message& message) {
  return callbacks_.on_event(
      {{"event", "warning"}, {"where", where}, {"cause", message}, {"cause_keyed", message.keyed()}});
}

Result<> ImportJob::show_new(const std::string& where, const Json& memory, const Json& result) {
  const std::string content = text_of(memory, "content"), title = text_of(memory, "title");
  if (sample_.size() < kSampleSize) {
    sample_.push_back(truncate(title.empty() ? content : fmt("{}: {}", title, content), kSampleBytes));
  }
  if (!lists_new) return {};
  Json shown = member(result, "fields");
  shown["content"] = truncate(content, kListedBytes);
  shown["truncated"] = content.size() > kListedBytes;
  shown["is_personal"] = result.contains("personal");
  return callbacks_.on_event({{"event", "new"}, {"where", where}, {"memory", std::move(shown)}});
}

Result<> ImportJob::take_result(const std::string& where, const Json& memory, const Json& result) {
  ImportOutcome outcome = parse_name<ImportOutcome>(text_of(result, "outcome")).value_or(ImportOutcome::skipped);
  const bool is_new = outcome == ImportOutcome::added || outcome == ImportOutcome::pending;
  if (is_new && is_dry_run() && !previewed_.insert(text_of(result, "id")).second) {
    outcome = ImportOutcome::present;
  } else if (is_new) {
    TRY(show_new(where, memory, result));
  }
  counts_[name_of(outcome)] = count_of(counts_, name_of(outcome)) + 1;
  if (outcome == ImportOutcome::skipped) {
    const Message cause = Message::from_member(result, "cause");
    return callbacks_.on_event({{"event", "skipped"},
                                {"where", where},
                                {"code", text_of(result, "code")},
                                {"cause", cause},
                                {"cause_keyed", cause.keyed()}});
  }
  if (outcome != ImportOutcome::present && member(result, "personal").is_object()) {
    ++personal_;
    Json event = {{"event", "personal"}, {"where", where}};
    event.update(member(result, "personal"));
    TRY(callbacks_.on_event(event));
  }
  const std::string user = text_of(memory, "user_id");
  if (!user.empty() && user != kDefaultUser && !request_.contains("user_id") && users_.size() < kMaxUsers) {
    users_.insert(user);
  }
  return result.contains("note") ? warn(where, Message::from_member(result, "note")) : Result<>();
}

Result<> ImportJob::flush() {
  const auto locations = std::exchange(locations_, {});
  waiting_bytes_ = 0;
  const auto reply = callbacks_.send(request_);
  const Json sent = std::exchange(request_["memories"], Json::array());
  if (!reply) return std::unexpected(reply.error());
  const Json& results = member(*reply, "results");
  if (!results.is_array() || results.size() != locations.size()) {
    return fail(Code::upstream_failed, msg("import.unanswered_items", "The server did not answer for every item."));
  }
  for (const Json& id : member(*reply, "transactions")) transactions_.push_back(id);
  for (size_t at = 0; at < locations.size(); ++at) TRY(take_result(locations[at], sent[at], results[at]));
  return locations.empty() ? Result<>() : show_progress();
}

Result<> ImportJob::show_progress() {
  const auto time = std::chrono::steady_clock::now();
  if (time - last_shown_ < std::chrono::milliseconds(200)) return {};
  last_shown_ = time;
  Json event = {{"event", "progress"}, {"done", done_}, {"total", total_}};
  event.update(counts_);
  return callbacks_.on_event(event);
}

Json ImportJob::report() const {
  Json report = {{"event", "done"}, {"format", name_of(format_)}, {"dry_run", member(request_, "dry_run")}};
  report.update(counts_);
  report["personal"] = personal_;
  report["unread_conversations"] = unread_conversations;
  report["unread_files"] = unread_files_.size();
  report["unread_names"] = Json::array();
  for (const File* file : unread_files_ | std::views::take(kUnreadNames)) report["unread_names"].push_back(file->name);
  if (!no_memories.empty()) {
    report["no_memories"] = no_memories;
    report["no_memories_keyed"] = no_memories.keyed();
  }
  report["users"] = users_;
  report["sample"] = sample_;
  report["transactions"] = transactions_;
  set_if_present(report, "turns", turns_);
  return report;
}

void ImportJob::leave_unread(const File& file) {
  unread_files_.push_back(&file);
  done_ += file.size;
}

Result<Reader> ImportJob::open(const File& file) {
  Reader reader = TRY(source_.read(file));
  return [this, reader = std::move(reader)](std::span<char> buffer) -> Result<size_t> {
    const size_t count = TRY(reader(buffer));
    done_ += count;
    TRY(show_progress());
    return count;
  };
}

Result<std::optional<std::string>> ImportJob::text(const File& file, size_t limit_mebibytes) {
  const size_t limit = limit_mebibytes << 20;
  auto whole =
      file.size > limit
          ? fail(Code::too_large, msg("import.file_too_large", "The file is larger than {} MiB.", limit_mebibytes),
                 msg("import.split", "Split it."))
          : open(file).and_then([&](const Reader& reader) { return read_start(reader, limit); });
  if (const auto line = whole ? first_unreadable_line(*whole) : std::nullopt; line && !is_unreadable(*whole)) {
    TRY(warn(fmt("{}:{}", file.name, *line), kBadCharacterNotice));
    return repair_text(*std::move(whole));
  }
  if (whole) return *std::move(whole);
  TRY(skip(file.name, whole.error()));
  return std::nullopt;
}

Result<> ImportJob::each_json(const Files& files, const Visit& visit,
                              const std::function<bool(const JsonItem&)>& should_parse) {
  for (const File* file : files) {
    const auto reader = open(*file);
    if (!reader) {
      TRY(skip(file->name, reader.error()));
      continue;
    }
    Result<> visited;
    auto scanned = each_json_item(*reader, [&](const JsonItem& item) -> Result<bool> {
      if (!item.error && should_parse && !should_parse(item)) return true;
      const Result<Json> value = item.parse();
      std::string where = location_of(*file, item);
      visited = value ? visit({*value, item, std::move(where)}) : skip(where, value.error());
      return visited.has_value();
    });
    TRY(visited);
    if (!scanned) scanned.error().message = msg("import.in_file", "{}: {}", quote(file->name), scanned.error().message);
    TRY(scanned);
  }
  return {};
}

void prescan(const Source& source, const Files& files, std::initializer_list<std::string_view> words,
             const std::function<void(const Json&)>& visit) {
  const auto look = [&](const JsonItem& item) -> Result<bool> {
    if (item.error || std::ranges::none_of(words, [&](auto word) { return item.text.contains(word); })) return true;
    if (const auto value = parse_json(item.text)) visit(*value);
    return true;
  };
  for (const File* file : files) {
    if (const auto reader = source.read(*file)) (void)each_json_item(*reader, look);
  }
}

void set_if_present(Json& memory, const char* name, const Json& value) {
  if (value.is_string() ? !value.get_ref<const std::string&>().empty() : !value.empty()) memory[name] = value;
}

Json date_of(const Json& value) {
  // These bounds are the years 1973 and 5138. A smaller number is a day or a year, and a larger one is milliseconds.
  constexpr double kMinSeconds = 1e8, kMaxSeconds = 1e11;
  double seconds = value.is_number() ? value.get<double>() : 0;
  if (value.is_string()) {
    const std::string text(trim(value.get_ref<const std::string&>()));
    const char* end = text.data() + text.size();
    if (std::from_chars(text.data(), end, seconds).ptr != end) return value;
  }
  if (seconds >= kMaxSeconds) seconds /= 1'000;
  if (seconds >= kMinSeconds && seconds < kMaxSeconds) {
    return format_instant(Instant(std::chrono::seconds(static_cast<int64_t>(seconds))));
  }
  return value == 0 ? Json() : value;
}

std::string title_of(std::string_view text) {
  std::string title(truncate(trim(text), 400));
  std::ranges::replace_if(title, [](unsigned char byte) { return byte < ' '; }, ' ');
  return title;
}

}  // namespace memoor::importers
