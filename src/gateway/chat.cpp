#include "gateway/chat.hpp"

#include "gateway/budget.hpp"
#include "gateway/capture.hpp"
#include "http/address.hpp"
#include "support/crypto.hpp"
#include "support/format.hpp"
#include "support/json.hpp"
#include "support/log.hpp"
#include "support/text.hpp"
#include "tidy/tidy.hpp"

namespace memoor::gateway {
namespace {

/// Clients refuse a reply whose headers are much longer.
constexpr size_t kMaxRecordsHeaderBytes = 4'000;

/// Conversations that read alike share their blocks only if all of this is the same.
std::string seed_of(const Party& party, Placement placement) {
  const access::Client& reader = party.reader;
  return dump(Json::array({reader.name, reader.user, reader.default_scope, name_of(reader.privacy), party.scope,
                           party.user, name_of(placement)}));
}

bool is_side(const Conversation& conversation) {
  if (!conversation.question) return false;
  return is_side_request(join(texts_of(conversation.system), "\n"),
                         join(typed_texts_of(conversation.turns[*conversation.question].content), "\n"));
}

/// The newest first.
std::string records_in(const Given& given) {
  std::vector<std::string> ids;
  size_t bytes = 0;
  for (const Block& block : given.blocks | std::views::reverse) {
    for (const Line& line : block.lines) {
      std::string id = http::percent_encode(line.id);
      if (line.stamp.empty() || std::ranges::contains(ids, id)) continue;
      bytes += id.size() + 1;
      if (bytes <= kMaxRecordsHeaderBytes) ids.push_back(std::move(id));
    }
  }
  return join(ids, ",");
}

/// The last of what the user typed. A command has been carried out already, and is left blank.
Talk talk_of(const Conversation& conversation, const Party& party) {
  constexpr size_t kMaxTurns = 100, kMaxTurnBytes = 4'000;
  Talk talk{party.reader, party.scope, party.user};
  for (const Turn& turn : conversation.turns | std::views::reverse) {
    if (turn.content == nullptr || talk.turns.size() == kMaxTurns) continue;
    const std::string typed = join(typed_texts_of(turn.content), "\n");
    talk.turns.push_back({turn.key, std::string(read_command(typed) ? "" : truncate(typed, kMaxTurnBytes))});
  }
  std::ranges::reverse(talk.turns);
  return talk;
}

}  // namespace

template <class T>
T Chat::or_degrade(Result<T> result, std::string_view step) {
  if (result) return *std::move(result);
  is_degraded_ = true;
  log(LogLevel::warning, fmt("The gateway could not {} ({}); the chat goes on.", step, name_of(result.error().code)));
  return T();
}

Chat::Chat(const Setting& setting, Party party, Placement placement, Api api, Purpose purpose, const JsonNode& body)
    : setting_(setting),
      party_(std::move(party)),
      seed_(seed_of(party_, placement)),
      conversation_(read_conversation(api, body, seed_)) {
  if (is_side(conversation_)) {
    conversation_.question.reset();
    // Signed reasoning is refused unless the text before it is put back.
    is_off_ = !conversation_.has_signed_reasoning;
  }
  if (!is_off_) prepare(placement, purpose);
  const Tidy tidy = setting_.service.tidy();
  if (conversation_.question && purpose == Purpose::answer && tidy.listens_to(party_.reader)) {
    tidy.overhear(talk_of(conversation_, party_));
  }
}

std::string Chat::key_of_kept(const std::string& id) const { return sha256(fmt("{} kept {}", seed_, id)); }

void Chat::prepare(Placement placement, Purpose purpose) {
  const Reads reads = setting_.service.reads();
  const auto& turns = conversation_.turns;
  std::vector<std::string> keys;
  // A question is answered afresh even if it was seen before: a new chat may open as an old one did.
  for (const Turn& turn : turns | std::views::take(conversation_.question.value_or(turns.size()))) {
    keys.push_back(turn.key);
  }
  const bool is_kept = !conversation_.kept_under.empty();
  if (is_kept) keys = {key_of_kept(conversation_.kept_under)};
  const auto check = [&](Given given) {
    auto checked = check_given(reads, party_, given);
    if (checked) given_ = std::move(given);
    return checked;
  };
  Changes changes = or_degrade(setting_.store.load(keys).and_then(check), "put earlier notes back");
  // What could not be checked is left out of this request, and must be there for the next.
  const bool is_whole = !is_degraded_;
  given_.is_rebuilt = given_.is_rebuilt || !is_whole;

  if (conversation_.question) {
    Block block = answer_question(purpose, std::move(changes));
    const Turn& turn = turns[*conversation_.question];
    const bool leads = placement == Placement::system && conversation_.is_opening && given_.blocks.empty();
    block.turn = leads ? "" : turn.key;
    block.shape = natural_shape(leads ? conversation_.system : turn.content);
    if (!block.lines.empty()) given_.blocks.push_back(std::move(block));
  }
  if (revision_.empty()) revision_ = or_degrade(reads.status(party_.reader), "read the vault's state").revision;
  if (purpose == Purpose::answer && is_whole && !is_kept && !turns.empty()) {
    or_degrade(setting_.store.save(turns.back().key, given_), "keep its notes for the next turn");
  }
}

Block Chat::answer_question(Purpose purpose, Changes changes) {
  const Reads reads = setting_.service.reads();
  const History history = conversation_.kept_under.empty() ? History::resent : History::kept_upstream;
  const std::vector<std::string> typed = typed_texts_of(conversation_.turns[*conversation_.question].content);
  const auto command = typed.empty() ? std::nullopt : read_command(typed.front());
  Candidates candidates{.corrections = std::move(changes.corrections)};
  if (command && purpose == Purpose::answer) {
    Captured captured = capture(setting_.service, party_, *command);
    capture_ = std::move(captured.status);
    candidates.outcomes.push_back(std::move(captured.line));
  }
  if (history == History::kept_upstream) {
    for (const std::string& id : changes.withdrawn) {
      candidates.outcomes.push_back({outcome_element(fmt("The memory {} has been removed. Do not use it.", id)), id});
    }
  }
  candidates.pinned = or_degrade(pinned_preferences(reads, party_), "list pinned preferences");
  if (!typed.empty()) {
    const std::string query = command && !command->is_partial ? query_of({&command->statement, 1}) : query_of(typed);
    Recalled recalled = or_degrade(recall_for(setting_.service, party_, query), "recall");
    candidates.recalled = std::move(recalled.offers);
    revision_ = std::move(recalled.revision);
    is_degraded_ = is_degraded_ || (recalled.index == search::IndexState::degraded && !setting_.is_keyword_only);
  }
  return fill_block(candidates, history, given_);
}

void Chat::add_blocks(Splice& splice) const {
  if (conversation_.turns.empty()) return;
  for (const Block& block : given_.blocks) {
    if (block.turn.empty()) add_to_system(conversation_, block.text(), block.shape, splice);
    const auto turn = std::ranges::find(conversation_.turns, block.turn, &Turn::key);
    if (turn == conversation_.turns.end()) continue;
    add_to_turn(conversation_, *turn->content, block.text(), block.shape, splice);
  }
}

http::Headers Chat::report() const {
  if (is_off_) return {{"X-Memoor-Status", "off"}};
  http::Headers headers = {{"X-Memoor-Status", is_degraded_ ? "degraded" : "ok"},
                           {"X-Memoor-Revision", revision_},
                           {"X-Memoor-Records", records_in(given_)}};
  if (!capture_.empty()) headers.emplace_back("X-Memoor-Capture", capture_);
  return headers;
}

void Chat::note_response(const std::string& id) const {
  if (is_off_) return;
  // The upstream now holds the turns' blocks, so they belong to no turn of a later request.
  Given kept = given_;
  for (Block& block : kept.blocks) {
    if (!block.turn.empty()) block.turn = "kept";
  }
  const bool is_named = (*conversation_.body)["conversation"].is_set();
  if (!setting_.store.save(key_of_kept(is_named ? conversation_.kept_under : id), kept)) {
    log(LogLevel::warning, "The gateway could not keep its notes for the next turn.");
  }
}

}  // namespace memoor::gateway
