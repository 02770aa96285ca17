#include "importers/transcript_reader.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "support/bad_characters.hpp"
#include "support/decompressor.hpp"
#include "support/json_scanner.hpp"

namespace memoor::importers {
namespace {

/// A longer line is a tool's output or a picture, and is passed over.
constexpr size_t kMaxLineOfTranscript = size_t{64} << 20;
constexpr int kTranscriptLevels = 6;

struct ChatMessage {
  enum class Speaker { user, agent, program };
  Speaker speaker = Speaker::program;
  std::string id, time, text;
};

/// A string, or the text parts of a list. The model's thoughts are left out.
std::string text_in(const JsonNode& content) {
  if (!content.is_array()) return content.text();
  std::vector<std::string> parts;
  for (const JsonNode& part : content.children) {
    if (part["text"].is_string() && part["thought"].bytes != "true") parts.push_back(part["text"].text());
  }
  return join(parts, "\n\n");
}

/// Takes a transcript's lines, whose shapes are each agent's own. A line of an unknown type is passed over.
class TranscriptBuilder {
 public:
  explicit TranscriptBuilder(Format format) : format_(format) {}

  void add(const JsonNode& line) {
    if (format_ == Format::claude_code) add_claude_code(line);
    if (format_ == Format::codex) add_codex(line);
    if (format_ == Format::gemini_cli) add_gemini_cli(line);
  }

  bool has_folder() const { return !transcript_.folder.empty(); }

  AgentTranscript finish() && {
    bool answers_user = false;
    for (ChatMessage& message : messages_) {
      if (message.speaker == ChatMessage::Speaker::agent) {
        if (answers_user && !trim(message.text).empty()) transcript_.turns.back().reply = std::move(message.text);
      } else if (sessions::has_words_to_keep(message.text)) {
        const auto time = parse_timestamp(message.time);
        answers_user = message.speaker == ChatMessage::Speaker::user && time;
        if (answers_user && time) transcript_.turns.push_back({time->instant, std::move(message.text)});
      }
    }
    return std::move(transcript_);
  }

 private:
  using enum ChatMessage::Speaker;

  void add_claude_code(const JsonNode& line) {
    const std::string type = line["type"].text(), time = line["timestamp"].text();
    if (type != "user" && type != "assistant") return;
    if (transcript_.folder.empty()) transcript_.folder = line["cwd"].text();
    if (line["sessionId"].is_string()) transcript_.session = line["sessionId"].text();
    const auto is_set = [&](const char* flag) { return line[flag].bytes == "true"; };
    transcript_.is_subagent = is_set("isSidechain") && messages_.empty();
    if (std::ranges::any_of(std::array{"isMeta", "isSidechain", "isCompactSummary", "isApiErrorMessage"}, is_set))
      return;
    const JsonNode& content = line["message"]["content"];
    const auto is_result = [](const JsonNode& part) { return part["type"].text() == "tool_result"; };
    if (std::ranges::any_of(content.children, is_result)) return;
    const std::string origin = line["origin"]["kind"].text();
    const bool is_typed = line["promptSource"].text() != "system" && (origin.empty() || origin == "human");
    messages_.push_back({type == "assistant" ? agent : is_typed ? user : program, "", time, text_in(content)});
  }

  /// Only the events are read, since the response items repeat them, mixed with instructions.
  void add_codex(const JsonNode& line) {
    const JsonNode& payload = line["payload"];
    const std::string type = line["type"].text();
    if (type == "session_meta" && transcript_.session.empty()) {
      transcript_ = {payload["id"].text(), payload["cwd"].text(), payload["git"]["repository_url"].text(),
                     payload["source"]["subagent"].is_set() || payload["thread_source"].text() == "subagent"};
    }
    if (type != "event_msg") return;
    const JsonNode& item = payload["type"].text() == "item_completed" ? payload["item"] : payload;
    const std::string kind = item["type"].text();
    const std::string text = text_in(item["message"].is_set() ? item["message"] : item["content"]);
    if (kind == "UserMessage" || kind == "user_message")
      messages_.push_back({user, "", line["timestamp"].text(), text});
    if (kind == "AgentMessage" || kind == "agent_message") messages_.push_back({agent, "", "", text});
  }

  void add_gemini_cli(const JsonNode& line) {
    if (line["sessionId"].is_string()) transcript_.session = line["sessionId"].text();
    transcript_.is_subagent |= line["kind"].text() == "subagent";
    // A compaction sets a shorter list, but the turns before it were still taken.
    for (const JsonNode* list : {&line["messages"], &line["$set"]["messages"]}) {
      for (const JsonNode& message : list->children) add_gemini_cli(message);
    }
    if (line["$rewindTo"].is_string()) {
      messages_.erase(std::ranges::find(messages_, line["$rewindTo"].text(), &ChatMessage::id), messages_.end());
    }
    const std::string type = line["type"].text();
    if (type != "user" && type != "gemini") return;
    // What is displayed lacks the files that the prompt names.
    const JsonNode& content = line[type == "user" && line["displayContent"].is_set() ? "displayContent" : "content"];
    ChatMessage message{type == "user" ? user : agent, line["id"].text(), line["timestamp"].text(), text_in(content)};
    const auto earlier =
        message.id.empty() ? messages_.end() : std::ranges::find(messages_, message.id, &ChatMessage::id);
    if (trim(message.text).starts_with("<state_snapshot>") || message.text.contains("</state_snapshot>"))
      message.speaker = program;
    (earlier == messages_.end() ? messages_.emplace_back() : *earlier) = std::move(message);
  }

  Format format_;
  AgentTranscript transcript_;
  std::vector<ChatMessage> messages_;
};

}  // namespace

std::optional<Format> transcript_format(std::string_view start) {
  static const RE2 codex(R"re(^\S{0,3}\s*\{[^\n]{0,200}"type": ?"session_meta")re", RE2::Latin1);
  static const RE2 gemini_cli(R"re(^\S{0,3}\s*\{\s*"sessionId":[^{}]*"projectHash":)re", RE2::Latin1);
  static const RE2 claude_code(
      R"re((?m)^\S{0,3}\{[^\n]*"(?:sessionId|parentUuid|isSidechain|leafUuid|isSnapshotUpdate)":)re", RE2::Latin1);
  if (RE2::PartialMatch(start, codex)) return Format::codex;
  if (RE2::PartialMatch(start, gemini_cli)) return Format::gemini_cli;
  // Other exports name sessions too.
  const bool has_type = start.contains(R"("type":)") || start.contains(R"("parentUuid":)");
  return has_type && RE2::PartialMatch(start, claude_code) ? std::optional(Format::claude_code) : std::nullopt;
}

Result<AgentTranscript> read_transcript(Format format, const Reader& reader, bool stops_at_folder) {
  TranscriptBuilder builder(format);
  std::vector<size_t> bad_lines;
  std::string line;
  size_t number = 0;
  // An older Gemini CLI wrote one object over many lines.
  bool is_one_object = false;
  const auto take = [&] {
    const std::string_view json =
        trim(std::string_view(line).substr(line.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0));
    const auto node = scan_json(json, '{', {.kept_depth = kTranscriptLevels});
    const bool is_good = node && !is_unreadable(json);
    if (is_good) builder.add(*node);
    return is_good || json.empty() || line.size() > kMaxLineOfTranscript;
  };
  std::vector<char> buffer(65'536);
  while (const size_t count = stops_at_folder && builder.has_folder() ? 0 : TRY(reader(buffer))) {
    for (std::string_view piece(buffer.data(), count); !piece.empty();) {
      const size_t end = is_one_object ? piece.npos : piece.find('\n');
      if (line.size() <= kMaxLineOfTranscript) line += piece.substr(0, end);
      if (end == piece.npos) break;
      piece.remove_prefix(end + 1);
      is_one_object = ++number == 1 && trim(line).ends_with('{');
      if (is_one_object) continue;
      if (!take()) bad_lines.push_back(number);
      line.clear();
    }
  }
  take();
  AgentTranscript transcript = std::move(builder).finish();
  transcript.bad_lines = std::move(bad_lines);
  return transcript;
}

Reader unpacked(const File& file, Reader reader) {
  if (file.extension() != "zst") return reader;
  struct Stream {
    std::unique_ptr<Decompressor> decompressor = Decompressor::make(Decompressor::Format::zstd);
    std::array<char, 65'536> packed{};
    std::string_view rest;
  };
  return [reader = std::move(reader), stream = std::make_shared<Stream>()](std::span<char> buffer) -> Result<size_t> {
    for (;;) {
      if (const size_t count = TRY(stream->decompressor->unpack(stream->rest, buffer))) return count;
      if (!stream->rest.empty()) continue;
      stream->rest = {stream->packed.data(), TRY(reader(stream->packed))};
      if (!stream->rest.empty()) continue;
      if (stream->decompressor->is_complete()) return 0;
      return fail(Code::invalid_request, msg("import.compressed_cut_short", "The compressed file is cut short."));
    }
  };
}

}  // namespace memoor::importers
