#include "sessions/agent_memory.hpp"

#include <algorithm>

#include "memory/context/intent.hpp"
#include "sessions/handoff.hpp"
#include "support/crypto.hpp"

namespace memoor::sessions {
namespace {

constexpr size_t kMaxLiveSessions = 200;
/// A hook that is both in a plugin and in the settings runs twice at once.
constexpr std::chrono::seconds kDoubleCallTime{2};

void append_paragraph(std::string& text, std::string_view more, std::string_view gap = "\n\n") {
  if (!more.empty()) text.append(text.empty() ? "" : gap).append(more);
}

void add_chat_turn(std::vector<ChatTurn>& turns, ChatTurn::Speaker speaker, std::string_view text) {
  turns.push_back({speaker, std::string(truncate(text, kMaxEarlierTurnBytes))});
  if (turns.size() > kMaxEarlierTurns) turns.erase(turns.begin());
}

}  // namespace

/// Deals with one event, while its session's mutex is held.
class AgentMemory::Handler {
 public:
  Handler(const Parts& parts, const access::Client& client, const AgentEvent& event, Session session)
      : parts_(parts), event_(event), caller_(client, client.privacy), session_(session) {
    caller_.scope = client.workplace.scope;
  }

  Result<> start() {
    parts_.prepare();
    if (event_.kind != AgentEvent::Kind::compacted) TRY(add_handoff());
    if (event_.kind == AgentEvent::Kind::start && !TRY(parts_.replays.load({&key_, 1})).blocks.empty()) {
      take_turn({.caller = caller_, .typed = std::vector<std::string>(), .takes_commands = Commands::none});
      return {};
    }
    TRY(forget_notes());
    ContextPack pack = TRY(parts_.packer.pack(caller_.writer, {.scope = caller_.scope,
                                                               .privacy = caller_.reader.privacy,
                                                               .max_tokens = kTurnTokens,
                                                               .escaping = Escaping::control_tokens}));
    if (pack.lines.empty()) return {};
    add_given(pack.lines, sent_);
    state_ = ChatState{{NoteBlock{.lines = std::move(pack.lines)}}};
    answer_.notes.insert(0, std::string(trim(pack.text)) + (answer_.notes.empty() ? "" : "\n\n"));
    return {};
  }

  Result<> forget_notes() const { return parts_.replays.save(key_, {}); }

  /// Gives whether the prompt was kept.
  Result<bool> prompt(const std::string& typed, const std::vector<ChatTurn>& earlier_turns) {
    // The agent may have no start hook, or that one may have come before the server was up.
    if (!session_.handoff_turn) TRY(add_handoff());
    const TurnNotes notes = take_turn({.caller = caller_,
                                       .typed = std::vector{typed},
                                       .earlier_turns = earlier_turns,
                                       .takes_commands = event_.is_typed ? Commands::asked : Commands::none,
                                       .is_hurried = true});
    if (!event_.is_typed) return false;
    const KeptPrompt kept = TRY(parts_.keeper.keep_prompt(caller_, event_.session, session_, event_.text, notes));
    for (const std::string& statement : kept.proposed) {
      append_paragraph(answer_.notice, fmt("Memoor proposes to remember {}. See `memoor review`.", quote(statement)),
                       " ");
    }
    if (kept.closes_session) {
      constexpr std::string_view kClosed =
          "Memoor keeps this session from other AIs, from the turn before this one on.";
      append_paragraph(answer_.notice, kClosed, " ");
      append_paragraph(answer_.notes, notes_block(outcome_element(kClosed), {}));
    }
    return kept.is_kept;
  }

  Result<> reply() { return parts_.keeper.keep_reply(caller_.writer, session_, event_.text); }

  /// The last turns of a session that was running before this process was.
  Result<std::vector<ChatTurn>> stored_turns() const {
    std::vector<ChatTurn> turns;
    const std::vector<Turn> kept = TRY(parts_.store.turns({.session = session_.id}, kMaxEarlierTurns / 2));
    for (const Turn& turn : kept | std::views::reverse) {
      add_chat_turn(turns, ChatTurn::Speaker::user, turn.prompt);
      if (!turn.reply.empty()) add_chat_turn(turns, ChatTurn::Speaker::assistant, turn.reply);
    }
    return turns;
  }

  /// `last_turn` is the id of the newest turn before this event.
  Result<AgentAnswer> finish(int64_t last_turn) && {
    if (event_.is_awaited()) {
      if (has_handoff_) {
        session_.handoff_turn = last_turn;
        session_.handoff_at = parts_.reader.now();
      }
      if (state_) TRY(parts_.replays.save(key_, *state_));
      parts_.read_log.add(caller_.writer, access::ReadKind::agent, sent_, caller_.scope);
    }
    for (const NoteBlock& block : state_.value_or(ChatState()).blocks) {
      for (const NoteLine& line : block.lines) {
        if (!line.hash.empty()) given_.push_back(line.id);
      }
    }
    TRY(parts_.store.add_given(session_.id, last_turn + 1, given_));
    TRY(parts_.store.save(session_));
    return std::move(answer_);
  }

 private:
  Result<> add_handoff() {
    const std::string place =
        TRY(parts_.keeper.is_on(caller_.writer)) ? TurnKeeper::place_of(caller_.writer, event_.session) : "";
    const auto view = TRY(parts_.reader.scanned_snapshot());
    Handoff handoff =
        TRY(make_handoff(parts_.store, *view, {caller_.reader, session_, place, parts_.keeper.expired_before()}));
    has_handoff_ = true;
    answer_.notes = std::move(handoff.text);
    given_ = std::move(handoff.records);
    for (const std::string& id : given_) sent_.add(id);
    if (handoff.proposals > 0) {
      answer_.notice = fmt("Memoor has {} for you to approve or reject. See `memoor review`.",
                           handoff.proposals == 1 ? "a proposal" : fmt("{} proposals", handoff.proposals));
    }
    return {};
  }

  TurnNotes take_turn(TurnRequest request) {
    request.earlier_keys = {key_};
    request.history = event_.drops_notes ? ChatHistory::resent : ChatHistory::stored;
    TurnNotes notes = parts_.chats.take_turn(request);
    for (const std::string& id : notes.given.found) sent_.add(id);
    NoteBlock block;
    const auto& blocks = notes.state.blocks;
    if (notes.has_new_block) block = blocks.back();
    if (event_.drops_notes) block = latest_notes(notes.state);
    add_given(block.lines, sent_);
    if (!block.lines.empty()) append_paragraph(answer_.notes, block.text());
    state_ = std::move(notes.state);
    return notes;
  }

  /// All of a chat's notes in one block, each in its latest version, and the outcomes of the last turn.
  static NoteBlock latest_notes(ChatState& state) {
    NoteBlock all;
    for (NoteBlock& block : state.blocks) {
      for (const NoteLine& line : block.lines) {
        std::erase_if(all.lines, [&](const NoteLine& old) { return old.id == line.id && old.hash != line.hash; });
        all.lines.push_back(line);
      }
      std::erase_if(block.lines, [](const NoteLine& line) { return line.label.empty(); });
    }
    std::ranges::stable_sort(all.lines, {}, &NoteLine::section);
    return all;
  }

  const Parts& parts_;
  const AgentEvent& event_;
  ChatCaller caller_;
  Session session_;
  /// Of the session's notes in the replay store.
  const std::string key_ = sha256(fmt("{} {} {}", caller_.writer.name, event_.session.key(), event_.history_mark));
  AgentAnswer answer_;
  std::optional<ChatState> state_;
  /// The records that the session has by now, and those in this answer.
  std::vector<std::string> given_;
  access::GivenIds sent_;
  bool has_handoff_ = false;
};

std::shared_ptr<AgentMemory::LiveSession> AgentMemory::live_session(const std::string& key) {
  const Lock lock(mutex_);
  const auto found = std::ranges::find(live_, key, [](const auto& one) { return one.first; });
  if (found != live_.end()) {
    std::rotate(found, found + 1, live_.end());
  } else {
    if (live_.size() == kMaxLiveSessions) live_.erase(live_.begin());
    live_.emplace_back(key, std::make_shared<LiveSession>());
  }
  return live_.back().second;
}

Result<AgentAnswer> AgentMemory::handle(const access::Client& caller, const AgentEvent& event) {
  using Kind = AgentEvent::Kind;
  is_in_use_ = true;
  TRY(parts_.replays.open(parts_.replay_retention));
  const access::Client client = as_model(caller);
  const auto live = live_session(client.name + " " + event.session.key());
  const Lock lock(live->mutex);
  const auto time = std::chrono::steady_clock::now();
  const std::string digest = sha256(fmt("{} {} {}", std::to_underlying(event.kind), event.history_mark, event.text));
  const bool is_repeat = std::exchange(live->last_event, digest) == digest;
  if (is_repeat && time - live->last_time < kDoubleCallTime) return AgentAnswer();
  live->last_time = time;

  if (event.delays_start && (event.kind == Kind::start || event.kind == Kind::cleared)) {
    parts_.prepare();
    live->delayed_start = event.kind;
    return AgentAnswer();
  }
  if (event.kind != Kind::prompt || !live->delayed_start) return answer(client, event, *live);
  AgentEvent start = event;
  start.kind = *std::exchange(live->delayed_start, std::nullopt);
  AgentAnswer both = TRY(answer(client, start, *live));
  const AgentAnswer second = TRY(answer(client, event, *live));
  append_paragraph(both.notes, second.notes);
  append_paragraph(both.notice, second.notice, " ");
  return both;
}

Result<AgentAnswer> AgentMemory::answer(const access::Client& client, const AgentEvent& event,
                                        LiveSession& live) const {
  using Kind = AgentEvent::Kind;
  const int64_t last_turn = TRY(parts_.store.last_id());
  const Session session = TRY(parts_.store.use_session(event.session.key(), client.name, parts_.reader.now()));
  Handler handler(parts_, client, event, session);
  if (live.turns.empty()) live.turns = TRY(handler.stored_turns());
  if (event.kind == Kind::prompt) {
    // A notice of the agent's own, such as a subagent's result, goes on with the last task.
    if (!has_words_to_keep(event.text)) return AgentAnswer();
    const std::string typed = typed_text(event.text);
    live.expects_reply = TRY(handler.prompt(typed, live.turns));
    add_chat_turn(live.turns, ChatTurn::Speaker::user, typed);
  } else if (event.kind == Kind::reply) {
    if (trim(event.text).empty()) return AgentAnswer();
    if (live.expects_reply) TRY(handler.reply());
    add_chat_turn(live.turns, ChatTurn::Speaker::assistant, event.text);
  } else {
    TRY(event.kind == Kind::compacting ? handler.forget_notes() : handler.start());
  }
  return std::move(handler).finish(last_turn);
}

}  // namespace memoor::sessions
