// libFuzzer targets for the parsers of our own. `./dev fuzz` runs each in turn, naming it in MEMOOR_FUZZ_TARGET.

#include <cstdio>
#include <cstdlib>
#include <map>

#include "gateway/event_cutter.hpp"
#include "gateway/json_bytes.hpp"
#include "importers/instruction_splitter.hpp"
#include "importers/json_items.hpp"
#include "memory/context/commands/corrections.hpp"
#include "memory/context/intent.hpp"
#include "record/links.hpp"
#include "record/note_names.hpp"
#include "record/page.hpp"
#include "record/policy.hpp"
#include "record/readable_text.hpp"
#include "record/request_file.hpp"
#include "record/secrets.hpp"
#include "record/transaction.hpp"
#include "search/index/analyzer.hpp"
#include "support/json.hpp"
#include "support/text.hpp"
#include "text/code_fences.hpp"
#include "text/dates.hpp"
#include "text/wording.hpp"

namespace memoor {
namespace {

void require(bool holds, const char* claim) {
  if (holds) return;
  std::fprintf(stderr, "It does not hold that %s.\n", claim);
  std::abort();
}

void page(std::string_view text) {
  split_around_code(text);
  without_outer_fences(text);
  date_of_path(text);
  require(is_utf8(title_of_path(text)), "a title has whole characters");
  size_t end = 0;
  for (const PageEntry& entry : parse_page("domains/notes.md", text).entries) {
    require(end <= entry.begin && entry.begin <= entry.end && entry.end <= text.size(), "blocks lie in order");
    end = entry.end;
    links_of(entry.record);
    const std::string readable = readable_text(entry.record).text;
    require(is_utf8(readable) && is_utf8(searchable_text(entry.record, readable)), "a note reads as whole characters");
    if (entry.fault) continue;
    Record changed = entry.record;
    changed.pinned = !changed.pinned;
    replace_block(text, entry, rewrite_block(entry.block(text), entry.record, changed));
  }
}

void policy(std::string_view text) { std::ignore = parse_policy(text); }

void request(std::string_view text) {
  const auto file = read_request_file("transactions/inbox/request.md", text);
  if (!file) return;
  for (const Transaction& transaction : file->submission.transactions) {
    std::ignore = revise_content("Project Alpha 的交付日期为 2026-10-15。", transaction);
    if (!transaction.content) continue;
    const Record record{.id = "one", .domain = "notes", .content = *transaction.content, .source = "fuzz"};
    const Page read = parse_page("domains/notes.md", render_block(record));
    require(read.entries.size() == 1 && read.entries[0].record.content == record.content, "content reads back");
  }
}

void wording(std::string_view text) {
  if (text.empty() || !is_utf8(text)) return;
  const auto lines = split(text, '\n');
  compare_wording(lines.front(), lines.back());
  find_secret(text);
  std::ignore = parse_timestamp(text);
  std::ignore = parse_duration(text);
}

void question(std::string_view text) {
  if (!is_utf8(text)) return;
  for (const std::string& term : search::index_terms(text)) {
    require(term.find_first_of(" \"") == std::string::npos, "a term holds no space or quotation mark");
  }
  search::query_terms(text);
  find_dates(search::normalize(text), Day(std::chrono::days(20'000)));
  require(!label_relative_dates(text, Day(std::chrono::days(20'000))).contains('\n'), "a label is one line");
  const std::vector<ChatTurn> earlier = {{ChatTurn::Speaker::user, typed_text(text)}};
  for (const std::string& turn : {earlier.front().text, std::string("remember this")}) {
    for (const ChatCommand& command : read_commands(turn, earlier).commands) {
      require(!command.statement.empty() && is_utf8(command.statement),
              "a command has a statement of whole characters");
    }
  }
}

void chat(std::string_view text) {
  gateway::EventCutter cutter;
  std::string passed = cutter.take(text.substr(0, text.size() / 2));
  passed += cutter.take(text.substr(text.size() / 2));
  require(passed + cutter.rest() == text, "a stream passes unchanged");
  gateway::first_data(text);
  std::ignore = scan_json(text, '{', {.is_jsonc = true});

  const auto object = gateway::read_object(text, 4);
  if (!object) return;
  const std::string model = (*object)["model"].text();
  const auto parsed = parse_json(text);
  if (!parsed) return;
  require(!(*object)["model"].is_string() || parsed->at("model") == model, "a string reads as JSON has it");
  gateway::Splice splice(text);
  splice.set(*object, "model", "1");
  Json wanted = *parsed;
  wanted["model"] = 1;
  require(parse_json(splice.result()) == wanted, "a splice changes only its member");
}

void instructions(std::string_view text) {
  if (!is_utf8(text)) return;
  for (const importers::SplitNote& note : importers::split_instructions(text)) {
    require(is_utf8(text_of(note.memory, "content")), "a note is UTF-8");
  }
  TurnCommands read;
  for (const ChatCommand& command : take_unasked(read, text)) {
    require(text.contains(command.statement), "a correction is word for word");
  }
}

void items(std::string_view text) {
  const auto reader = [&](std::span<char> buffer) -> Result<size_t> {
    const size_t count = text.copy(buffer.data(), std::min<size_t>(buffer.size(), 61));
    text.remove_prefix(count);
    return count;
  };
  std::ignore = importers::each_json_item(reader, [](const importers::JsonItem&) -> Result<bool> { return true; });
}

}  // namespace
}  // namespace memoor

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  using namespace memoor;
  static const char* const name = std::getenv("MEMOOR_FUZZ_TARGET");
  require(name != nullptr, "MEMOOR_FUZZ_TARGET names a target");
  static const auto target =
      std::map<std::string, void (*)(std::string_view)>{
          {"chat", chat},     {"instructions", instructions}, {"items", items},     {"page", page},
          {"policy", policy}, {"question", question},         {"request", request}, {"wording", wording}}
          .at(name);
  target({reinterpret_cast<const char*>(bytes), size});
  return 0;
}
