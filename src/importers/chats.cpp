#include "importers/chats.hpp"

#include "record/record.hpp"
#include "support/text.hpp"

namespace memoor::importers {
namespace {

/// A conversation is kept in parts of about this size, so that only the part with a secret is refused, and a
/// conversation that has grown since the last import adds only its new parts.
constexpr size_t kPartBytes = 32 * 1024;

}  // namespace

Result<> add_transcript(ImportJob& job, const std::string& where, Json base, const std::vector<Turn>& turns) {
  base["domain"] = kSessionsDomain;
  set_if_present(base, "session_at", Json(member(base, "recorded_at")));
  std::string text;
  size_t parts = 0;
  const auto add_part = [&] {
    Json memory = base;
    memory["content"] = std::exchange(text, {});
    if (++parts > 1) memory["title"] = trim(fmt("{} ({})", text_of(base, "title"), parts));
    return job.add(fmt("{}, part {}", where, parts), std::move(memory));
  };
  for (const Turn& turn : turns) {
    if (trim(turn.text).empty()) continue;
    std::string turn_text = turn.speaker.empty() ? turn.text : fmt("**{}:** {}\n\n", turn.speaker, trim(turn.text));
    std::erase(turn_text, '\0');
    for (std::string_view rest = turn_text; !rest.empty();) {
      std::string_view piece = truncate(rest, 4 * kPartBytes);
      if (const size_t end = piece.rfind('\n'); piece.size() < rest.size() && end != piece.npos && end > kPartBytes) {
        piece = piece.substr(0, end + 1);
      }
      if (!text.empty() && text.size() + piece.size() > kPartBytes) TRY(add_part());
      if (text.empty() && parts > 0) set_if_present(base, "recorded_at", turn.time);
      text += piece;
      rest.remove_prefix(piece.size());
    }
  }
  return text.empty() ? job.skip(where, msg("import.no_text", "It has no text.")) : add_part();
}

std::string joined_text(const Json& parts) {
  std::vector<std::string> texts;
  for (const Json& part : parts) {
    const Json& text = part.is_string() ? part : member(part, "text");
    if (text.is_string() && !text.get_ref<const std::string&>().empty()) texts.push_back(text.get<std::string>());
  }
  return join(texts, "\n\n");
}

std::string location_with_id(const ParsedItem& parsed, const std::string& id) {
  return id.empty() ? parsed.where : fmt("{} ({})", parsed.where, truncate(title_of(id), 40));
}

}  // namespace memoor::importers
