#include "sessions/turn_keeper.hpp"

#include <algorithm>

#include "memory/context/commands/corrections.hpp"
#include "memory/context/intent.hpp"
#include "record/personal_details.hpp"
#include "sessions/discretion.hpp"
#include "text/wording.hpp"

namespace memoor::sessions {
namespace {

constexpr size_t kProposalsInADay = 3;
/// How far a transcript's time may be from that of the hook for the same prompt.
constexpr std::chrono::seconds kClockSlack{5};

/// A turn with no text yet. It is as private as anything that its client may have been given.
Turn turn_of(const access::Client& caller, const SessionName& name, const Session& session, Instant time) {
  const std::string& project = caller.workplace.scope;
  return {.session = session.id,
          .time = time,
          .agent = name.agent,
          .user_id = caller.user.empty() ? std::string(kDefaultUser) : caller.user,
          .scope = !project.empty()               ? project
                   : caller.default_scope.empty() ? std::string(kGlobalScope)
                                                  : caller.default_scope,
          .place = TurnKeeper::place_of(caller, name),
          .package = caller.workplace.package,
          .privacy = std::max(caller.privacy, session.privacy)};
}

/// Closes a turn that tells of someone's health or money, as an import closes such a memory. Gives whether it did.
bool close_if_personal(Turn& turn) {
  if (!find_personal_detail({.content = turn.prompt})) return false;
  turn.privacy = std::max(turn.privacy, Privacy::sensitive);
  return true;
}

void mark_seen(Session& session, Instant from, Instant until) {
  session.seen_from = std::min(from, session.seen_from.value_or(from));
  session.seen_until = std::max(until, session.seen_until.value_or(until));
}

}  // namespace

std::string TurnKeeper::place_of(const access::Client& caller, const SessionName& name) {
  return caller.workplace.scope.empty() ? "folder:" + name.folder : caller.workplace.scope;
}

std::optional<Instant> TurnKeeper::expired_before() const {
  return retention_.transform([&](std::chrono::seconds age) { return reader_.now() - age; });
}

Result<bool> TurnKeeper::is_on(const access::Client& caller) const {
  const std::string scope = turn_of(caller, {}, {}, {}).scope;
  const auto is_ours = [&](const std::string& off) { return off.empty() || off == scope; };
  return std::ranges::none_of(TRY(store_.scopes_not_kept()), is_ours);
}

/// A kept turn reaches other models with no approval, so its client must be one that may add memories there.
Result<bool> TurnKeeper::may_keep(const access::Client& caller) const {
  const bool is_allowed = caller.role >= access::Role::add && caller.allows_scope(turn_of(caller, {}, {}, {}).scope);
  return is_allowed && !registry_.paused() && TRY(is_on(caller));
}

/// `Keep that from other AIs` is about the turn before, and any later reply may repeat it.
Result<> TurnKeeper::close_from_last_turn(Session& session) const {
  session.privacy = std::max(session.privacy, Privacy::sensitive);
  for (Turn& last : TRY(store_.turns({.session = session.id}, 1))) {
    last.privacy = std::max(last.privacy, session.privacy);
    TRY(store_.update(last));
  }
  return {};
}

Result<std::vector<std::string>> TurnKeeper::propose(const ChatCaller& caller, const Turn& turn,
                                                     std::span<const ChatCommand> unasked) const {
  std::vector<std::string> proposed;
  const Instant time = reader_.now();
  for (ChatCommand command : unasked) {
    const std::string key = fmt("{} {}", turn.scope, folded_words(command.statement));
    if (caller.writer.role < access::Role::propose ||
        !TRY(store_.claim_proposal(key, time, start_of_day(local_day(time)), kProposalsInADay)))
      continue;
    command.is_private = turn.privacy > caller.reader.privacy;
    const CommandOutcome outcome = chats_.propose(caller, command);
    if (outcome.status != name_of(TransactionStatus::pending)) continue;
    proposed.push_back(command.statement);
    if (turn.id != 0) TRY(store_.add_proposal(turn.id, outcome.record));
  }
  return proposed;
}

Result<KeptPrompt> TurnKeeper::keep_prompt(const ChatCaller& caller, const SessionName& name, Session& session,
                                           std::string_view prompt, const TurnNotes& notes) const {
  const Instant time = reader_.now();
  const Discretion discretion = discretion_of(typed_text(prompt), notes.asked);
  if (discretion != Discretion::none) TRY(close_from_last_turn(session));
  mark_seen(session, time - kClockSlack, time + kClockSlack);
  KeptPrompt kept{.closes_session = discretion != Discretion::none};
  if (discretion == Discretion::keep_nothing) return kept;
  Turn turn = turn_of(caller.writer, name, session, time);
  turn.prompt = kept_prompt(prompt);
  close_if_personal(turn);
  kept.is_kept = TRY(may_keep(caller.writer));
  if (kept.is_kept) {
    if (!notes.asked.commands.empty()) turn.task = kept_text(notes.asked.rest);
    turn.id = TRY(store_.add(turn));
    TRY(store_.add_given(session.id, turn.id, notes.written));
    for (const std::string& record : notes.written) TRY(store_.add_proposal(turn.id, record));
  }
  kept.proposed = TRY(propose(caller, turn, notes.unasked));
  return kept;
}

Result<> TurnKeeper::keep_reply(const access::Client& caller, const Session& session, std::string_view reply) const {
  if (!TRY(may_keep(caller))) return {};
  for (Turn& last : TRY(store_.turns({.session = session.id}, 1))) {
    // A later prompt has been left out, and this answers that one.
    if (last.time + kClockSlack < session.seen_until) continue;
    last.reply = kept_text(reply);
    last.privacy = std::max({last.privacy, caller.privacy, session.privacy});
    TRY(store_.update(last));
  }
  return {};
}

Result<KeptTurns> TurnKeeper::import(const access::Client& caller, const SessionName& name,
                                     std::span<const RecordedTurn> turns, bool dry_run) const {
  TRY(access::require_role(caller, access::Role::owner, "import past work"));
  if (!dry_run) TRY(registry_.refuse_if_paused());
  if (!TRY(is_on(caller))) return KeptTurns{.turned_off = turns.size()};
  // The transcript may repeat whatever that agent's client was allowed to see.
  access::Client author = as_model(caller);
  if (const auto client = registry_.named(name.agent)) author.privacy = std::max(author.privacy, client->privacy);
  ChatCaller proposer(author, author.privacy);
  proposer.scope = caller.workplace.scope;

  KeptTurns kept;
  std::vector<ChatTurn> earlier;
  const Session before = TRY(store_.seen_under(name.key()));
  Session session = dry_run ? Session() : TRY(store_.use_session(name.key(), "", reader_.now()));
  for (const RecordedTurn& recorded : turns) {
    Turn turn = turn_of(author, name, session, recorded.time);
    turn.prompt = kept_prompt(recorded.prompt);
    if (turn.prompt.empty()) continue;
    if (turn.time < expired_before()) {
      ++kept.expired;
      continue;
    }
    const bool is_seen = before.seen_from && turn.time >= before.seen_from && turn.time <= before.seen_until;
    if (is_seen || TRY(store_.has_copy_of(turn))) {
      ++kept.present;
      continue;
    }
    const std::string typed = typed_text(recorded.prompt);
    TurnCommands asked = read_commands(typed, earlier);
    earlier = {{ChatTurn::Speaker::user, typed}};
    const std::vector<ChatCommand> unasked = take_unasked(asked, typed);
    const Discretion discretion = discretion_of(typed, asked);
    if (discretion != Discretion::none && !dry_run) TRY(close_from_last_turn(session));
    if (discretion == Discretion::keep_nothing) {
      ++kept.turned_off;
      continue;
    }
    ++kept.added;
    kept.personal += close_if_personal(turn) ? 1 : 0;
    if (dry_run) continue;

    turn.privacy = std::max(turn.privacy, session.privacy);
    turn.reply = kept_text(recorded.reply);
    turn.id = TRY(store_.add(turn));
    mark_seen(session, turn.time, turn.time);
    TRY(store_.save(session));
    kept.proposals += TRY(propose(proposer, turn, unasked)).size();
  }
  if (!dry_run) TRY(store_.save(session));
  return kept;
}

}  // namespace memoor::sessions
