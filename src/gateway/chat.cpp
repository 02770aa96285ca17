#include "gateway/chat.hpp"

#include "memory/context/intent.hpp"
#include "support/crypto.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace memoor::gateway {
namespace {

/// Clients refuse a reply whose headers are much longer.
constexpr size_t kMaxRecordsHeaderBytes = 4'000;

/// Conversations with the same text share their blocks only if all of these values are the same too.
std::string seed_of(const ChatCaller& caller, Placement placement) {
  const access::Client& reader = caller.reader;
  return dump(Json::array({reader.name, reader.user, reader.default_scope, name_of(reader.privacy), caller.scope,
                           caller.user, name_of(placement)}));
}

/// The ids of the records whose text the model has, newest first.
std::string records_header(const ChatState& state) {
  std::vector<std::string> ids;
  size_t bytes = 0;
  for (const NoteBlock& block : state.blocks | std::views::reverse) {
    for (const NoteLine& line : block.lines) {
      std::string id = http::percent_encode(line.id);
      if (line.hash.empty() || std::ranges::contains(ids, id)) continue;
      bytes += id.size() + 1;
      if (bytes <= kMaxRecordsHeaderBytes) ids.push_back(std::move(id));
    }
  }
  return join(ids, ",");
}

std::vector<Transcript::Turn> user_turns_of(const Conversation& conversation) {
  std::vector<Transcript::Turn> turns;
  for (const Turn& turn : conversation.turns) {
    if (turn.content != nullptr) turns.push_back({turn.key, join(typed_texts_of(turn.content), "\n")});
  }
  return turns;
}

/// The last of the turns that have text, oldest first.
std::vector<ChatTurn> last_turns_of(std::span<const Turn> turns) {
  std::vector<ChatTurn> last;
  for (const Turn& turn : turns | std::views::reverse) {
    if (last.size() == kMaxEarlierTurns) break;
    const bool is_user = turn.content != nullptr;
    const std::string text = join(typed_texts_of(is_user ? turn.content : turn.answer), "\n\n");
    if (text.empty()) continue;
    last.push_back({is_user ? ChatTurn::Speaker::user : ChatTurn::Speaker::assistant,
                    std::string(truncate(text, kMaxEarlierTurnBytes))});
  }
  std::ranges::reverse(last);
  return last;
}

void read_held_notes(const JsonNode& node, HeldNotes& held) {
  if (!node.bytes.contains("memoor-notes")) return;
  if (node.is_string()) held.read(node.text());
  for (const JsonNode& child : node.children) read_held_notes(child, held);
}

/// A block gets the form of the content that it follows, so that a string stays a string and a list stays a list.
BlockPosition position_after(const JsonNode* content, std::string turn) {
  return {std::move(turn), content != nullptr && content->is_array()};
}

}  // namespace

Chat::Chat(const ChatMemory& memory, const ChatCaller& caller, const ChatOptions& options, const JsonNode& body)
    : memory_(memory),
      seed_(seed_of(caller, options.placement)),
      conversation_(read_conversation(options.api, body, seed_)) {
  const auto& turns = conversation_.turns;
  TurnRequest request{.caller = caller,
                      .dry_run = options.purpose == Purpose::count,
                      .takes_commands = options.is_subagent ? Commands::none : Commands::all};
  size_t earlier_turns = turns.size();
  if (conversation_.question) {
    const Turn& turn = turns[*conversation_.question];
    std::vector<std::string> typed = typed_texts_of(turn.content);
    if (is_side_request(join(texts_of(conversation_.system), "\n"), join(typed, "\n"))) {
      // A side request gets no new notes. Signed reasoning is refused unless the earlier notes are put back.
      is_off_ = !conversation_.has_signed_reasoning;
      if (is_off_) return;
    } else {
      // A question gets new notes even if it was seen before, because a new chat may start like an old one.
      earlier_turns = *conversation_.question;
      request.typed = std::move(typed);
      request.earlier_turns = last_turns_of(std::span(turns).first(earlier_turns));
      request.position = position_after(turn.content, turn.key);
      read_held_notes(body, request.held);
      if (options.placement == Placement::system && conversation_.is_first_turn) {
        request.first_position = position_after(conversation_.system, "");
      }
    }
  }
  if (conversation_.stored_id.empty()) {
    for (const Turn& turn : turns | std::views::take(earlier_turns)) request.earlier_keys.push_back(turn.key);
    if (!turns.empty()) request.key = turns.back().key;
  } else {
    request.earlier_keys = {key_of_stored(conversation_.stored_id)};
    request.history = ChatHistory::stored;
  }
  if (!options.is_subagent) request.user_turns = [this] { return user_turns_of(conversation_); };
  notes_ = memory.take_turn(request);
}

std::string Chat::key_of_stored(const std::string& id) const { return sha256(fmt("{} kept {}", seed_, id)); }

void Chat::add_blocks(Splice& splice) const {
  if (conversation_.turns.empty()) return;
  for (const NoteBlock& block : notes_.state.blocks) {
    const auto& [key, is_separate] = block.position;
    if (key.empty()) add_to_system(conversation_, block.text(), is_separate, splice);
    const auto turn = std::ranges::find(conversation_.turns, key, &Turn::key);
    if (turn != conversation_.turns.end())
      add_to_turn(conversation_, *turn->content, block.text(), is_separate, splice);
  }
}

http::Headers Chat::reply_headers() const {
  if (is_off_) return {{"X-Memoor-Status", "off"}};
  http::Headers headers = {{"X-Memoor-Status", notes_.is_degraded ? "degraded" : "ok"},
                           {"X-Memoor-Revision", notes_.revision},
                           {"X-Memoor-Records", records_header(notes_.state)}};
  if (!notes_.command_status.empty()) headers.emplace_back("X-Memoor-Capture", notes_.command_status);
  return headers;
}

void Chat::save_response(std::string_view json) const {
  const auto reply = read_object(json, 2);
  if (is_off_ || !reply) return;
  const std::string id = ((*reply)["response"].is_object() ? (*reply)["response"] : *reply)["id"].text();
  const bool names_conversation = (*conversation_.body)["conversation"].is_set();
  if (!id.empty()) memory_.save_stored(key_of_stored(names_conversation ? conversation_.stored_id : id), notes_.state);
}

}  // namespace memoor::gateway
