// Consolidation: whether some short records are about one thing, and the note that takes their place.

#include <algorithm>
#include <ranges>

#include "memory/review/conflict_finder.hpp"
#include "memory/visibility.hpp"
#include "search/index/analyzer.hpp"
#include "support/format.hpp"
#include "support/text.hpp"
#include "tidy/case.hpp"

namespace memoor::tidy {
namespace {

using vault::StoredRecord;

constexpr size_t kFragmentBytes = 500;
constexpr size_t kLeastFragments = 3;
constexpr size_t kLongestTopic = 8;

/// A text as words and Chinese characters. An empty piece stands for punctuation.
struct Pieces {
  std::vector<std::string_view> all;
  /// Folded, each between spaces.
  std::string spaced = " ";

  explicit Pieces(std::string_view text) {
    const char* word_end = nullptr;
    for (size_t at = 0; at < text.size();) {
      const size_t start = at;
      const char32_t letter = next_char(text, at);
      const std::string_view bytes = text.substr(start, at - start);
      const bool in_word =
          letter < 0x80 ? std::isalnum(static_cast<int>(letter)) != 0 : letter >= 0xC0 && letter < 0x2000;
      if (in_word && word_end == bytes.data()) {
        all.back() = {all.back().data(), all.back().size() + bytes.size()};
      } else if (letter != ' ') {
        all.push_back(in_word || is_cjk(letter) ? bytes : std::string_view());
      }
      if (in_word) word_end = bytes.data() + bytes.size();
    }
    for (const std::string_view piece : all) spaced += fold(piece) + " ";
  }
};

struct Topic {
  std::string_view name;
  /// As `Pieces::spaced` has it.
  std::string spaced;
  size_t holders = 0;
};

bool can_name_topic(std::span<const std::string_view> run) {
  const auto means_something = [](std::string_view piece) {
    return piece.find_first_not_of("0123456789") != piece.npos && !search::query_terms(piece).empty();
  };
  size_t second_letter = 0;
  next_char(run.front(), second_letter);
  return (run.size() > 1 || second_letter < run.front().size()) && means_something(run.front()) &&
         means_something(run.back());
}

/// The phrase that most of the texts share, and of those the longest.
Topic topic_of(std::span<const Pieces> texts) {
  Topic best{.holders = kLeastFragments};
  for (const Pieces& text : texts) {
    const std::span all(text.all);
    for (size_t start = 0; start < all.size(); ++start) {
      std::string spaced = " ";
      for (size_t end = start; end < std::min(all.size(), start + kLongestTopic) && !all[end].empty(); ++end) {
        spaced += fold(all[end]) + " ";
        const size_t holders =
            std::ranges::count_if(texts, [&](const Pieces& one) { return one.spaced.contains(spaced); });
        if (holders < best.holders) break;
        const std::string_view name(all[start].begin(), all[end].end());
        if (std::pair(holders, name.size()) > std::pair(best.holders, best.name.size()) &&
            can_name_topic(all.subspan(start, end - start + 1))) {
          best = {name, spaced, holders};
        }
      }
    }
  }
  return best;
}

Json note_of(Records fragments, std::string_view topic, const std::string& id) {
  const Record& first = fragments.front().record;
  std::string title(topic), content;
  title.front() = static_cast<char>(std::toupper(static_cast<unsigned char>(title.front())));
  double importance = 0;
  for (const StoredRecord& stored : fragments) {
    const Record& record = stored.record;
    content +=
        fmt("- {} ([[{}]], {})\n", record.content, record.id, format_date(record.starts().value_or(stored.time)));
    importance = std::max(importance, record.importance);
  }
  Json note;
  note["operation"] = "ADD";
  note["record_id"] = id;
  note["title"] = title;
  note["content"] = trim(content);
  note["domain"] = first.domain;
  note["scope"] = first.scope;
  note["user_id"] = first.user_id;
  note["privacy"] = name_of(first.privacy);
  note["confidence"] = name_of(first.confidence);
  note["kind"] = name_of(first.kind);
  note["importance"] = importance;
  note["tags"] = gathered(fragments, &Record::tags);
  note["aliases"] = gathered(fragments, &Record::aliases);
  note["depends_on"] = gathered(fragments, &Record::depends_on);
  note["on_similar"] = "keep";
  note["source"] = kSource;
  note["reason"] = "These fragments are often recalled together";
  return note;
}

}  // namespace

std::string shelf_of_fragment(const vault::View& view, const StoredRecord& stored) {
  const Record& record = stored.record;
  const bool is_short =
      record.content.size() <= kFragmentBytes && !record.content.contains('\n') && record.title.empty();
  const bool stands_alone = record.pinned || record.expire_at || record.starts() > now() || stored.version.plain ||
                            record.source == kSource || record.domain == kSessionsDomain ||
                            record.domain == "sources" || record.domain == "decisions";
  const bool can_be_linked = record.id.find_first_of("[]#|\\`") == record.id.npos;
  if (record.status != Status::current || !is_short || stands_alone || !can_be_linked || !is_changeable(view, stored)) {
    return "";
  }
  return fmt("{}\n{}\n{}\n{} {} {} {}", record.user_id, record.scope, record.domain, name_of(record.privacy),
             name_of(record.confidence), name_of(record.kind), vault::number_of(stored.repo));
}

Verdict as_fragments(vault::View& view, Records records, Instant time) {
  if (records.size() < kLeastFragments) return std::nullopt;
  const std::string shelf = shelf_of_fragment(view, records.front());
  const auto belongs = [&](const StoredRecord& one) { return shelf_of_fragment(view, one) == shelf; };
  if (shelf.empty() || !std::ranges::all_of(records, belongs)) return std::nullopt;
  // A note made for one repository cannot retire records in the other.
  if (view.policy().keeps_out_of_git(records.front().record.privacy) !=
      (records.front().repo == vault::RepoId::private_store)) {
    return std::nullopt;
  }

  std::vector<StoredRecord> sorted(records.begin(), records.end());
  std::ranges::sort(sorted, {}, [](const StoredRecord& one) { return std::tie(one.time, one.record.id); });
  std::vector<Pieces> texts;
  texts.reserve(sorted.size());
  for (const StoredRecord& stored : sorted) texts.emplace_back(stored.record.content);
  const Topic topic = topic_of(texts);
  if (topic.name.empty()) return std::nullopt;

  Case found{{.kind = FindingKind::fragments}};
  for (size_t at = 0; at < sorted.size(); ++at) {
    if (!texts[at].spaced.contains(topic.spaced)) continue;
    const auto clashes = [&](const StoredRecord& other) { return seem_to_conflict(other, sorted[at], time); };
    if (std::ranges::any_of(found.records, clashes)) return std::nullopt;
    found.records.push_back(sorted[at]);
    found.marks.push_back(mark_of(FindingKind::fragments, sorted[at].record.id));
  }
  found = std::move(found).named();
  const std::string id = "note" + found.finding.id.substr(1);
  if (TRY(view.find(id))) return std::nullopt;
  found.finding.summary =
      fmt("{} short records about {} are often recalled together.", found.records.size(), quote(topic.name));
  found.finding.remedy = "Gather them, word for word, in one note that links to them, and archive them.";
  found.finding.transactions.push_back(note_of(found.records, topic.name, id));
  for (const StoredRecord& stored : found.records) {
    (*TRY(add_step(view, found, "ARCHIVE", stored, "It is now part of a note")))["superseded_by"] = id;
  }
  return found;
}

}  // namespace memoor::tidy
