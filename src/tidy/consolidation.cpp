// Consolidation: whether some short records are about one thing, and the note that takes their place.

#include <algorithm>
#include <ranges>

#include "memory/conflict.hpp"
#include "memory/visibility.hpp"
#include "search/index/analyzer.hpp"
#include "support/text.hpp"
#include "tidy/detector.hpp"

namespace memoor::tidy {
namespace {

constexpr size_t kMaxFragmentBytes = 500;
constexpr size_t kMinFragments = 3;
constexpr size_t kMaxTopicTokens = 8;

/// A text as words and Chinese characters. An empty token stands for punctuation.
struct Tokens {
  std::vector<std::string_view> all;
  /// All tokens after `fold`, with a space on each side of each.
  std::string folded = " ";

  explicit Tokens(std::string_view text) {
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
    for (const std::string_view token : all) folded += fold(token) + " ";
  }
};

struct Topic {
  std::string_view name;
  /// In the form of `Tokens::folded`.
  std::string folded;
  size_t text_count = 0;
};

bool can_name_topic(std::span<const std::string_view> phrase) {
  const auto means_something = [](std::string_view token) {
    return token.find_first_not_of("0123456789") != token.npos && !search::query_terms(token).empty();
  };
  size_t second_letter = 0;
  next_char(phrase.front(), second_letter);
  return (phrase.size() > 1 || second_letter < phrase.front().size()) && means_something(phrase.front()) &&
         means_something(phrase.back());
}

/// The phrase that most of the texts share, and the longest such phrase.
Topic topic_of(std::span<const Tokens> texts) {
  Topic best{.text_count = kMinFragments};
  for (const Tokens& text : texts) {
    const std::span all(text.all);
    for (size_t start = 0; start < all.size(); ++start) {
      std::string folded = " ";
      for (size_t end = start; end < std::min(all.size(), start + kMaxTopicTokens) && !all[end].empty(); ++end) {
        folded += fold(all[end]) + " ";
        const size_t text_count =
            std::ranges::count_if(texts, [&](const Tokens& one) { return one.folded.contains(folded); });
        if (text_count < best.text_count) break;
        const std::string_view name(all[start].begin(), all[end].end());
        if (std::pair(text_count, name.size()) > std::pair(best.text_count, best.name.size()) &&
            can_name_topic(all.subspan(start, end - start + 1))) {
          best = {name, folded, text_count};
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
  note["tags"] = merged_list(fragments, &Record::tags);
  note["aliases"] = merged_list(fragments, &Record::aliases);
  note["depends_on"] = merged_list(fragments, &Record::depends_on);
  note["on_similar"] = "keep";
  note["source"] = kSource;
  note["reason"] = "These fragments are often recalled together";
  return note;
}

}  // namespace

std::string fragment_group(const vault::View& view, const StoredRecord& stored) {
  const Record& record = stored.record;
  const bool is_short =
      record.content.size() <= kMaxFragmentBytes && !record.content.contains('\n') && record.title.empty();
  const bool stands_alone = record.pinned || record.in_profile != InProfile::automatic || record.expire_at ||
                            record.starts() > view.now() || stored.version.plain || record.source == kSource ||
                            record.domain == kSessionsDomain || record.domain == "sources" ||
                            record.domain == "decisions";
  const bool can_be_linked = record.id.find_first_of("[]#|\\`") == record.id.npos;
  if (record.status != Status::current || !is_short || stands_alone || !can_be_linked || !is_changeable(view, stored)) {
    return "";
  }
  return fmt("{}\n{}\n{}\n{} {} {} {}", record.user_id, record.scope, record.domain, name_of(record.privacy),
             name_of(record.confidence), name_of(record.kind), vault::number_of(stored.repo));
}

MaybeDetection detect_fragments(vault::View& view, Records records, Instant time) {
  if (records.size() < kMinFragments) return std::nullopt;
  const std::string group = fragment_group(view, records.front());
  const auto belongs = [&](const StoredRecord& one) { return fragment_group(view, one) == group; };
  if (group.empty() || !std::ranges::all_of(records, belongs)) return std::nullopt;
  // A note made for one repository cannot retire records in the other.
  if (view.policy().keeps_out_of_git(records.front().record.privacy) !=
      (records.front().repo == vault::RepoId::private_store)) {
    return std::nullopt;
  }

  std::vector<StoredRecord> sorted(records.begin(), records.end());
  std::ranges::sort(sorted, {}, [](const StoredRecord& one) { return std::tie(one.time, one.record.id); });
  std::vector<Tokens> texts;
  texts.reserve(sorted.size());
  for (const StoredRecord& stored : sorted) texts.emplace_back(stored.record.content);
  const Topic topic = topic_of(texts);
  if (topic.name.empty()) return std::nullopt;

  Detection found{{.kind = FindingKind::fragments}};
  for (size_t at = 0; at < sorted.size(); ++at) {
    if (!texts[at].folded.contains(topic.folded)) continue;
    const auto conflicts = [&](const StoredRecord& other) { return seem_to_conflict(other, sorted[at], time); };
    if (std::ranges::any_of(found.records, conflicts)) return std::nullopt;
    found.records.push_back(sorted[at]);
    found.dismissal_keys.push_back(dismissal_key(FindingKind::fragments, sorted[at].record.id));
  }
  found = std::move(found).with_id();
  const std::string id = "note" + found.finding.id.substr(1);
  if (TRY(view.find(id))) return std::nullopt;
  found.finding.summary =
      fmt("{} short records about {} are often recalled together.", found.records.size(), quote(topic.name));
  found.finding.remedy = "Gather them, word for word, in one note that links to them, and archive them.";
  found.finding.transactions.push_back(note_of(found.records, topic.name, id));
  for (const StoredRecord& stored : found.records) {
    (*TRY(add_transaction(view, found, "ARCHIVE", stored, "It is now part of a note")))["superseded_by"] = id;
  }
  return found;
}

}  // namespace memoor::tidy
