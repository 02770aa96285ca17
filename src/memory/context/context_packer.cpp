#include "memory/context/context_packer.hpp"

#include <algorithm>
#include <ranges>

#include "memory/conflict.hpp"
#include "memory/disclosure.hpp"
#include "memory/read/reasons.hpp"
#include "memory/readable_memory.hpp"
#include "memory/visibility.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

using vault::StoredRecord;

/// How many of the newest records are ranked, besides the pinned ones.
constexpr size_t kRankedRecords = 2'000;
constexpr size_t kRecalledRecords = 30;
/// How many of the first notes are compared with each other.
constexpr size_t kComparedNotes = 32;
/// The size of a very short note, with its label.
constexpr size_t kMinNoteTokens = 10;
/// A text up to this length is given whole or not at all, since half a memory can mislead.
constexpr size_t kWholeNoteTokens = 200;

/// The records to pack for a request that has no query, those that matter most first.
Result<std::vector<StoredRecord>> listed_records(vault::View& view, const ContextFilter& filter,
                                                 const ContextRequest& request) {
  // A chat with no tools cannot look anything up later, so with nothing to narrow its pack it gets all that fits.
  if (!request.query.empty() || (filter.scope.empty() && request.domains.empty() && !request.instructions)) return {};
  std::vector<std::string> scopes;
  if (!filter.scope.empty())
    scopes = request.domains.empty() ? std::vector{filter.scope} : with_shared_scopes(filter.scope);
  auto selection = filter.selection(scopes, request.domains);
  if (!selection) return {};
  selection->limit = kRankedRecords;
  std::vector<StoredRecord> found;
  for (const bool is_pinned : {true, false}) {
    selection->pinned = is_pinned;
    found.append_range(TRY(view.select(*selection)) | std::views::as_rvalue);
  }
  if (request.domains.empty())
    std::erase_if(found, [](const StoredRecord& one) { return one.record.domain == kSessionsDomain; });
  filter.rank(found);
  return found;
}

/// Adds notes to a pack while they fit.
class PackBuilder {
 public:
  /// `revision` is the one that the model is told to send with a change, or empty if it is not told how to make one.
  PackBuilder(vault::View& view, const Recaller& recaller, const ContextFilter& filter, size_t tokens,
              std::string revision, Escaping escaping)
      : view_(view),
        recaller_(recaller),
        filter_(filter),
        revision_(std::move(revision)),
        escaping_(escaping),
        long_note_tokens_(tokens / 4),
        budget_(tokens) {}

  /// Stops at the first entry that would leave less than `reserve` tokens.
  Result<> add(const ChosenProfile& profile, size_t reserve) {
    for (const Memory& memory : profile.omitted) omit(memory.record.id);
    for (const size_t place : profile.by_priority()) {
      const ProfileEntry& entry = profile.entries[place];
      const std::string& id = entry.memory.record.id;
      places_[id] = place;
      if (added_.contains(id)) continue;
      const auto stored = TRY(if_visible(view_, filter_.reader, TRY(view_.find(id))));
      if (!stored) continue;
      const NoteStyle style{NoteSection::profile, profile.scope, escaping_};
      const size_t room = room_for_newer(id, profile.entries | std::views::transform(&ProfileEntry::memory));
      if (!TRY(add_compared(*stored, entry.memory, style, entry.marks, reserve + room)) && reserve > 0) break;
    }
    return {};
  }

  Result<> add(const StoredRecord& indexed) {
    if (budget_.left() < kMinNoteTokens) {
      omit(indexed.record.id);
    } else if (const auto stored = TRY(filter_.confirm(view_, indexed))) {
      if (added_.contains(stored->record.id)) return {};
      std::vector<std::pair<NewerRecord, Memory>> followers;
      size_t reserve = 0;
      for (NewerRecord& newer : TRY(recaller_.newer_than(view_, filter_.reader, *stored))) {
        Memory memory = TRY(memory_of(newer.stored));
        if (!added_.contains(memory.record.id)) reserve += room_for(memory);
        followers.emplace_back(std::move(newer), std::move(memory));
      }
      if (!TRY(add_compared(*stored, TRY(memory_of(*stored)), recalled_style(), {}, reserve))) {
        return {};
      }
      for (auto& [newer, memory] : followers) {
        const NoteMark mark = newer_mark(stored->record.id, newer.is_conflict);
        TRY(add_compared(newer.stored, std::move(memory), recalled_style(), {mark}, 0));
      }
    }
    return {};
  }

  Result<> add(const Recall& recall) {
    for (const Memory& memory : recall.memories) {
      const size_t reserve = room_for_newer(memory.record.id, recall.memories);
      TRY(add_note(memory, recalled_style(), recall_marks(recall, memory), reserve));
    }
    return {};
  }

  void finish(const std::string& preamble, ContextPack& pack) {
    std::ranges::stable_sort(notes_, {}, [this](const auto& note) {
      const NoteLine& line = note.first;
      return std::pair(line.section, line.section == NoteSection::profile ? places_.at(line.id) : 0);
    });
    std::vector<NoteLine> lines;
    for (auto& [line, memory] : notes_) {
      lines.push_back(std::move(line));
      pack.memories.push_back(std::move(memory));
    }
    pack.lines = lines;
    if (lines.empty() && omitted_.empty()) lines.push_back({"No notes."});
    pack.text = notes_block(preamble, lines) + "\n";
    pack.omitted = omitted_.size();
  }

 private:
  Result<Memory> memory_of(const StoredRecord& stored) {
    return to_memory(view_, filter_.reader, stored).transform(as_readable);
  }

  NoteStyle recalled_style() const { return {NoteSection::recalled, filter_.scope, escaping_}; }

  /// An old fact must not use up the room of a newer one that may outdate it.
  size_t room_for(const Memory& newer) const {
    return budget_.cost_of(note_line(newer, recalled_style(), std::array{conflict_mark(newer.record.id)}));
  }

  size_t room_for_newer(const std::string& id, const auto& others) const {
    size_t tokens = 0;
    for (const Memory& other : others) {
      if (std::ranges::contains(other.newer_than, id) && !added_.contains(other.record.id)) tokens += room_for(other);
    }
    return tokens;
  }

  void omit(const std::string& id) {
    if (!added_.contains(id)) omitted_.insert(id);
  }

  /// Marks the note with the earlier notes that it seems to contradict.
  Result<bool> add_compared(const StoredRecord& stored, Memory memory, const NoteStyle& style,
                            std::vector<NoteMark> marks, size_t reserve) {
    if (compared_.size() < kComparedNotes) {
      for (const StoredRecord& other : compared_) {
        if (!seem_to_conflict(stored, other, filter_.time)) continue;
        std::erase_if(marks, [&](const NoteMark& mark) { return mark.id == other.record.id; });
        marks.push_back(conflict_mark(other.record.id));
      }
    }
    if (!TRY(add_note(std::move(memory), style, std::move(marks), reserve))) return false;
    compared_.push_back(stored);
    return true;
  }

  Result<bool> add_note(Memory memory, const NoteStyle& style, std::vector<NoteMark> marks, size_t reserve) {
    const std::string id = memory.record.id;
    if (added_.contains(id) || memory.record.content.empty()) return false;
    // One long page must not use up the whole budget.
    if (std::string& text = memory.record.content; estimate_tokens(text) > kWholeNoteTokens) {
      memory.truncated |= cut_to_fit(text, long_note_tokens_);
    }
    // The vault's revision does not cover an edit that is not committed, or a private record that is newer.
    const auto stored = revision_.empty() && !memory.truncated ? std::nullopt : TRY(view_.find(id));
    if (stored && !revision_.empty() && !TRY(view_.history().is_fresh(*stored, revision_))) {
      marks.push_back({fmt("revision {}", short_revision(memory.revision))});
    }
    NoteLine line = note_line(memory, style, marks);
    line.hash = content_hash(stored ? TRY(memory_of(*stored)) : memory);
    if (memory.truncated) line.passage = passage_hash(memory);
    if (!budget_.spend(line, reserve)) {
      omit(id);
      return false;
    }
    omitted_.erase(id);
    added_.insert(id);
    notes_.emplace_back(std::move(line), std::move(memory));
    return true;
  }

  vault::View& view_;
  const Recaller& recaller_;
  const ContextFilter& filter_;
  std::string revision_;
  Escaping escaping_;
  size_t long_note_tokens_;
  NoteBudget budget_;
  std::vector<std::pair<NoteLine, Memory>> notes_;
  std::vector<StoredRecord> compared_;
  /// The place of each entry in the profile.
  std::map<std::string, size_t> places_;
  std::set<std::string> added_, omitted_;
};

}  // namespace

Result<ContextPack> ContextPacker::pack(const access::Client& caller, const ContextRequest& request) const {
  const ContextSubject subject{request.scope, request.user_id, request.privacy};
  const ContextFilter filter(caller, subject, reader_.now());
  // The revision is read first, so that it never vouches for a change that the notes do not show.
  ContextPack pack{.revision = TRY(reads_.revision()), .scope = filter.scope};
  Recall recall;
  if (!request.query.empty()) {
    const RecallRequest question{.query = request.query,
                                 .scope = filter.scope,
                                 .user_id = filter.reader.user,
                                 .domains = request.domains,
                                 .privacy = filter.reader.privacy,
                                 .limit = kRecalledRecords,
                                 .reasons = true,
                                 .is_unasked = request.is_message};
    recall = with_reasons_inline(TRY(recaller_.recall(reading_for_model(caller), question)));
  }
  const auto known_domains = request.instructions ? TRY(reads_.domains(filter.reader)) : std::vector<Domain>();
  const auto profile = request.is_message ? ChosenProfile() : profile_.choose(caller, subject);
  // While the vault is first read, a pack has no profile and says that it is not complete.
  if (!profile && profile.error().code != Code::unavailable) return std::unexpected(profile.error());
  const bool is_complete = profile && reader_.await_first_scan();

  PackFrame frame = pack_frame(pack.revision, filter.scope, known_domains);
  if (!request.instructions) frame.instructions.clear();
  const size_t framing = estimate_tokens(notes_block(frame.preamble, {}) + "\n" + frame.overflow + frame.instructions);
  if (request.max_tokens < framing + kMinNoteTokens) {
    return fail(Code::invalid_request, msg("chat.no_room", "`max_tokens` leaves no room for a note."),
                msg("chat.framing_tokens", "The words around the notes take {} tokens.", framing));
  }

  const size_t tokens = request.max_tokens - framing;
  const auto view = TRY(reader_.snapshot());
  PackBuilder builder(*view, recaller_, filter, tokens, request.instructions ? pack.revision : "", request.escaping);
  // The profile comes first, but leaves room for the requested notes. The rest of it follows if they do not use that.
  if (profile) TRY(builder.add(*profile, std::min(kRecallReserveTokens, tokens / 2)));
  TRY(builder.add(recall));
  if (!request.is_message) {
    for (const StoredRecord& stored : TRY(listed_records(*view, filter, request))) TRY(builder.add(stored));
  }
  if (profile) TRY(builder.add(*profile, 0));

  builder.finish(frame.preamble, pack);
  pack.text += (pack.omitted > 0 || !is_complete ? frame.overflow : "") + frame.instructions;
  if (filter.is_user_allowed)
    pack.scope_hints = TRY(scopes_like(*view, filter.reader, filter.scope)).value_or(pack.scope_hints);
  return pack;
}

}  // namespace memoor
