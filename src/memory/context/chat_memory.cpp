#include "memory/context/chat_memory.hpp"

#include "memory/context/commands/corrections.hpp"
#include "memory/context/commands/guess.hpp"
#include "memory/context/intent.hpp"
#include "memory/read/reasons.hpp"
#include "memory/readable_memory.hpp"
#include "memory/visibility.hpp"
#include "record/handle.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

/// The chat has some of them already, from the profile or an earlier turn.
constexpr size_t kRecalledInATurn = 16;

/// The value. On an error it gives an empty value, and marks the turn as degraded.
template <class T>
T or_degrade(Result<T> result, std::string_view step, TurnNotes& notes) {
  if (result) return *std::move(result);
  notes.is_degraded = true;
  log(LogLevel::warning, fmt("Memoor could not {} ({}); the chat goes on.", step, name_of(result.error().code)));
  return T();
}

/// The id of each record that the chat mentions, with the hash of the last version that the model got.
std::map<std::string, std::string> hashes_in(const ChatState& state) {
  std::map<std::string, std::string> hashes;
  for (const NoteBlock& block : state.blocks) {
    for (const NoteLine& line : block.lines) {
      if (!line.id.empty() && (!line.hash.empty() || !hashes.contains(line.id))) hashes[line.id] = line.hash;
    }
  }
  return hashes;
}

/// The user's last turns. A command has been carried out already, so its turn is left blank, as is one that it points
/// to.
Transcript transcript_of(const TurnRequest& request) {
  constexpr ptrdiff_t kMaxTurns = 100;
  constexpr size_t kMaxTurnBytes = 4'000;
  std::vector<Transcript::Turn> turns = request.user_turns();
  if (std::ssize(turns) > kMaxTurns) turns.erase(turns.begin(), turns.end() - kMaxTurns);
  std::vector<ChatTurn> previous;
  for (size_t at = 0; at < turns.size(); ++at) {
    std::string& text = turns[at].text;
    text.resize(truncate(text, kMaxTurnBytes).size());
    const std::vector<ChatCommand> commands = read_commands(text, previous).commands;
    previous = {{ChatTurn::Speaker::user, text}};
    if (!commands.empty()) text.clear();
    if (std::ranges::contains(commands, ChatCommand::Origin::earlier_turn, &ChatCommand::origin))
      turns[at - 1].text.clear();
  }
  return {request.caller.reader, request.caller.scope, request.caller.user, std::move(turns)};
}

}  // namespace

void add_given(std::span<const NoteLine> lines, access::GivenIds& given) {
  for (const NoteLine& line : lines) {
    if (!line.hash.empty()) given.add(line.id, line.section == NoteSection::profile);
  }
}

TurnNotes ChatMemory::take_turn(const TurnRequest& request) const {
  TurnNotes notes;
  TurnCandidates candidates = or_degrade(check_earlier_notes(request, notes.state), "put earlier notes back", notes);
  // Notes that could not be checked are left out of this turn. The state is then not saved, so the next turn has them.
  const bool is_complete = !notes.is_degraded;
  notes.state.is_rebuilt |= !is_complete;

  if (request.typed) add_block(request, *request.typed, std::move(candidates), notes);
  if (notes.revision.empty()) notes.revision = or_degrade(reads_.revision(), "read the vault's state", notes);
  if (request.dry_run) return notes;
  if (is_complete && !request.key.empty()) {
    or_degrade(store_.save(request.key, notes.state), "keep its notes for the next turn", notes);
  }
  TranscriptSink* sink = options_.transcripts;
  if (request.typed && request.user_turns && sink != nullptr && sink->wants(request.caller.reader)) {
    sink->add(transcript_of(request));
  }
  return notes;
}

void ChatMemory::save_stored(const std::string& key, ChatState state) const {
  // The model's service now holds these blocks, so they must match no turn of a later request.
  for (NoteBlock& block : state.blocks) {
    if (!block.position.turn.empty()) block.position.turn = "kept";
  }
  if (!store_.save(key, state)) log(LogLevel::warning, "Memoor could not keep its notes for the next turn.");
}

/// Loads the chat's state, without the records that are retired, expired or now hidden from the reader. Gives the
/// corrections and withdrawals that the model needs. On an error, `state` is left as it was.
Result<TurnCandidates> ChatMemory::check_earlier_notes(const TurnRequest& request, ChatState& state) const {
  ChatState loaded = TRY(store_.load(request.earlier_keys));
  const auto hashes = hashes_in(loaded);
  const auto ids = hashes | std::views::keys | std::ranges::to<std::vector>();
  std::map<std::string, Memory> found;
  if (!ids.empty()) found = TRY(reads_.get_all(request.caller.reader, ids));

  TurnCandidates candidates;
  std::set<std::string> gone;
  const Instant time = reader_.now();
  for (const auto& [id, hash] : hashes) {
    auto memory = found.contains(id) ? std::optional(as_readable(std::move(found[id]))) : std::nullopt;
    if (!memory || !is_live_at(memory->record, time)) {
      gone.insert(id);
      if (!hash.empty() && request.history == ChatHistory::stored) {
        candidates.outcomes.push_back(
            {outcome_element(fmt("The memory {} has been removed. Do not use it.", handle_of(id))), id});
      }
      // A record that was superseded by hand continues under another id.
      const std::string successor = memory ? memory->record.superseded_by : "";
      memory = successor.empty() ? std::nullopt : TRY(find(request.caller, successor));
    }
    if (memory && is_live_at(memory->record, time) && !hash.empty() && hash != content_hash(*memory)) {
      candidates.corrections.push_back({*std::move(memory), {NoteMark{"correction"}}});
    }
  }
  for (NoteBlock& block : loaded.blocks) {
    std::erase_if(block.lines, [&](const NoteLine& line) { return gone.contains(line.id); });
    for (NoteLine& line : block.lines) {
      std::erase_if(line.marks, [&](const NoteMark& mark) { return gone.contains(mark.id); });
    }
  }
  std::erase_if(loaded.blocks, [](const NoteBlock& block) { return block.lines.empty(); });
  state = {std::move(loaded.blocks), loaded.is_rebuilt || !gone.empty()};
  return candidates;
}

void ChatMemory::add_block(const TurnRequest& request, std::span<const std::string> typed, TurnCandidates candidates,
                           TurnNotes& notes) const {
  const ChatCaller& caller = request.caller;
  const std::string user(trim(caller.user));
  const std::string own_words = command_text(typed);
  const bool takes_commands = request.takes_commands != Commands::none;
  TurnCommands& asked = notes.asked;
  if (takes_commands) asked = read_commands(own_words, request.earlier_turns);
  if (request.takes_commands == Commands::asked) {
    notes.unasked = take_unasked(asked, own_words);
    widen_personal_facts(asked);
  }
  candidates.held = request.held;
  const auto run = [&](const TurnCommands& commands) {
    if (request.dry_run) return;
    auto position = candidates.outcomes.begin();
    for (CommandOutcome& outcome : commands_.run(caller, commands)) {
      notes.command_status = std::move(outcome.status);
      if (!outcome.record.empty()) notes.written.push_back(std::move(outcome.record));
      // An outcome quotes the record that it is about.
      if (!outcome.line.id.empty()) notes.given.add(outcome.line.id);
      position = candidates.outcomes.insert(position, std::move(outcome.line)) + 1;
    }
  };
  if (!asked.commands.empty()) run(asked);
  const ContextSubject subject{caller.scope, user, caller.reader.privacy};
  ChosenProfile profile = or_degrade(profile_.choose(caller.reader, subject), "choose the profile", notes);
  candidates.scope = profile.scope;
  for (const size_t place : profile.by_priority()) {
    ProfileEntry& entry = profile.entries[place];
    candidates.profile.push_back({std::move(entry.memory), std::move(entry.marks), std::move(entry.hash), place});
  }
  if (!typed.empty()) {
    const bool is_only_command = asked.commands.size() == 1 && asked.rest.empty();
    const std::string query = is_only_command ? query_of({&asked.commands.front().statement, 1}) : query_of(typed);
    const RecallRequest question{.query = query,
                                 .scope = caller.scope,
                                 .user_id = user,
                                 .limit = kRecalledInATurn,
                                 .reasons = true,
                                 .context = context_of(request.earlier_turns),
                                 .is_unasked = true,
                                 .is_hurried = request.is_hurried};
    Recalled found = or_degrade(recall(caller, question, notes), "recall", notes);
    candidates.recalled = std::move(found.candidates);
    // The classifier needs the message's vector, which the search has made.
    if (takes_commands && asked.commands.empty() && notes.unasked.empty()) {
      run(with_guess(asked, own_words, request.earlier_turns, found.keep_request));
    }
  }
  NoteBlock block = fill_block(candidates, request.history, notes.state);
  block.position = notes.state.blocks.empty() ? request.first_position.value_or(request.position) : request.position;
  add_given(block.lines, notes.given);
  notes.has_new_block = !block.lines.empty();
  if (notes.has_new_block) notes.state.blocks.push_back(std::move(block));
}

/// Sets the revision and the index's health in `notes`.
Result<ChatMemory::Recalled> ChatMemory::recall(const ChatCaller& caller, const RecallRequest& request,
                                                TurnNotes& notes) const {
  Recall found = with_reasons_inline(TRY(recaller_.recall(caller.reader, request)));
  std::vector<NoteCandidate> candidates;
  for (const Memory& memory : found.memories) {
    NoteCandidate candidate{memory, recall_marks(found, memory)};
    if (memory.truncated || !memory.proposal.empty()) {
      const auto whole = TRY(find(caller, memory.record.id));
      // A proposal to change a record has that record's id, so the model would mistake it for the record.
      if (!whole || whole->proposal != memory.proposal) continue;
      candidate.hash = content_hash(*whole);
    }
    candidates.push_back(std::move(candidate));
  }
  notes.revision = std::move(found.revision);
  notes.is_degraded |= found.index.state == search::IndexState::degraded && !options_.is_keyword_only;
  return Recalled{std::move(candidates), found.keep_request};
}

Result<std::optional<Memory>> ChatMemory::find(const ChatCaller& caller, const std::string& id) const {
  auto memory = reads_.get(caller.reader, id);
  if (!memory && memory.error().code == Code::not_found) return std::nullopt;
  return as_readable(TRY(std::move(memory)));
}

}  // namespace memoor
