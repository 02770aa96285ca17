#include "history/scrubber.hpp"

#include <algorithm>
#include <ranges>

#include "record/field_table.hpp"
#include "record/layout.hpp"
#include "record/links.hpp"
#include "record/page.hpp"
#include "support/crypto.hpp"
#include "support/json.hpp"
#include "support/text.hpp"
#include "text/lines.hpp"
#include "vault/record_indexer.hpp"
#include "vault/store.hpp"

namespace memoor {
namespace {

constexpr std::string_view kGap = "[purged]";
constexpr size_t kShortestName = 4;

std::string as_json(const std::string& text) { return dump(Json(text)); }

bool is_whole_words(std::string_view text, size_t begin, size_t end) {
  const auto is_letter = [&](size_t at) { return at < text.size() && std::isalnum(static_cast<uint8_t>(text[at])); };
  return !is_letter(begin - 1) && !is_letter(end);
}

}  // namespace

Scrubber::Scrubber(const PurgeTargets& targets) : targets_(targets), own_paths_(targets.own_paths) {
  std::set<std::string> quotes, names = targets.names, links, values, audit_targets, audit_ids;
  for (const std::string& text : targets.versions | std::views::values) {
    const std::string json = as_json(text);
    values.insert(json);
    if (text.size() >= kShortestQuote)
      quotes.insert({text, with_line_ends(text, "\r\n"), json.substr(1, json.size() - 2)});
  }
  names.insert_range(targets.ids);
  names.insert_range(targets.own_paths);
  for (const std::string& name : names) {
    for (const char* next : {"]]", "|", "#"}) links.insert(fmt("[[{}{}", name, next));
  }
  // A name that another file has too is not among `names`.
  for (const std::string& path : targets.own_paths) {
    if (targets.names.contains(Path(path).stem())) file_names_.insert(link_name(last_segment(path)));
  }
  for (const std::string& id : targets.ids) {
    values.insert(as_json(id));
    audit_targets.insert("\"target\":" + as_json(id));
  }
  for (const std::string& id : targets.transactions) audit_ids.insert("\"id\":" + as_json(id));
  quotes_ = PhraseMatcher(quotes);
  names_ = PhraseMatcher(names);
  links_ = PhraseMatcher(links);
  values_ = PhraseMatcher(values);
  audit_targets_ = PhraseMatcher(audit_targets);
  audit_ids_ = PhraseMatcher(audit_ids);
  for (const std::string& path : targets.named_paths) {
    new_paths_[path] = Path(path).replace_filename(fmt("page-{}.md", random_name(6)));
  }
}

std::string Scrubber::path_after(const std::string& path) const {
  return new_paths_.contains(path) ? new_paths_.at(path) : path;
}

std::string Scrubber::without_quotes(std::string_view text) const { return quotes_.replace(text, kGap); }

std::string Scrubber::without_names(std::string_view text) const {
  return names_.replace(text, kGap, [&](size_t begin, size_t end) {
    return end - begin >= kShortestName && is_whole_words(text, begin, end) ? end : 0;
  });
}

std::string Scrubber::without_links(std::string_view text) const {
  std::string rest = links_.replace(text, kGap, [&](size_t begin, size_t end) {
    const size_t close = text.find("]]", end - 2);
    return close < text.find('\n', begin) ? close + 2 : 0;
  });
  if (!rest.contains(".md")) return rest;
  // Of a Markdown link, the words that it shows stay.
  std::string scrubbed;
  size_t copied = 0;
  for (const std::string_view target : pages_linked_in(rest)) {
    if (!target.ends_with(".md") || target.contains("://") || !file_names_.contains(link_name(last_segment(target))))
      continue;
    const auto begin = static_cast<size_t>(target.data() - rest.data());
    scrubbed.append(rest, copied, begin - copied).append(kGap);
    copied = begin + target.size();
  }
  return scrubbed.append(rest, copied);
}

std::string Scrubber::page(const std::string& path, std::string text) const {
  const auto is_target = [&](const std::string& id) { return targets_.ids.contains(id); };
  std::vector<PageEntry> entries;
  // Removing a record can uncover a second record with the same id.
  for (size_t size = SIZE_MAX; std::exchange(size, text.size()) != text.size();) {
    entries = parse_page(path, text).entries;
    for (const PageEntry& entry : entries | std::views::reverse) {
      if (is_target(entry.record.id)) text = remove_block(text, entry);
    }
  }
  std::string result;
  size_t done = 0;
  for (const PageEntry& entry : entries) {
    Record unlinked = entry.record;
    for (const auto link : record_members<TextMember>(field_flag::kLink)) {
      if (is_target(unlinked.*link)) (unlinked.*link).clear();
    }
    if (is_target(unlinked.source)) unlinked.source = "purged";
    for (const auto links : record_members<ListMember>(field_flag::kLink)) std::erase_if(unlinked.*links, is_target);
    std::string block(entry.block(text));
    if (unlinked != entry.record && !entry.fault) block = rewrite_block(block, entry.record, unlinked);
    result += without_quotes(text.substr(done, entry.begin - done));
    result += targets_.spared.contains(entry.record.id) ? block : without_quotes(block);
    done = entry.end;
  }
  return without_links(result + without_quotes(text.substr(done)));
}

std::string Scrubber::audit_lines(std::string_view text) const {
  return audit_ids_.replace(audit_targets_.replace(text, R"("target":"purged")"), R"("id":"purged")");
}

bool Scrubber::is_request_for_target(const std::string& bytes) const {
  // The JSON is serialised again, since a request may spell any character as an escape.
  const std::string text = parse_json(bytes).transform([](const Json& json) { return dump(json); }).value_or(bytes);
  return quotes_.occur_in(text) || values_.occur_in(text);
}

std::optional<git::File> Scrubber::file(const std::string& path, const std::string& bytes) const {
  git::File after{path_after(path)};
  if (path.starts_with("transactions/")) return is_request_for_target(bytes) ? std::optional(after) : std::nullopt;
  const bool is_log = path.starts_with("audit/");
  const bool is_involved = is_log || targets_.ids.contains(path) || after.path != path;
  if (!is_involved && !names_.occur_in(bytes) && !quotes_.occur_in(bytes)) return std::nullopt;
  if (is_log) {
    after.bytes = audit_lines(bytes);
  } else if (is_markdown(path)) {
    if (std::string text = page(path, bytes); !text.empty()) after.bytes = std::move(text);
  } else if (is_utf8(bytes)) {
    const std::string text = without_quotes(bytes);
    after.bytes = own_paths_.replace(
        text, kGap, [&](size_t begin, size_t end) { return is_whole_words(text, begin, end) ? end : 0; });
  } else {
    return std::nullopt;
  }
  return after.path == path && after.bytes == bytes ? std::nullopt : std::optional(std::move(after));
}

std::string Scrubber::message(const std::string& before) const {
  auto metadata = vault::parse_commit_metadata(before);
  if (!metadata) {
    const size_t trailers = std::min(before.find(fmt("\n{}", vault::kTrailerPrefix)), before.size());
    return without_names(without_quotes(before.substr(0, trailers))) + before.substr(trailers);
  }
  if (targets_.transactions.contains(metadata->transaction)) return vault::plain_message(vault::kPurgedSubject);
  const std::string unchanged = vault::commit_message(*metadata);
  const auto is_target = [&](const std::string& id) { return targets_.ids.contains(id); };
  // A request's fingerprint would confirm a guess at its text.
  if (std::erase_if(metadata->steps, [&](const vault::Step& step) { return is_target(step.id); }) > 0) {
    metadata->fingerprint.clear();
  }
  for (vault::Step& step : metadata->steps) {
    std::erase_if(step.others, is_target);
    std::erase_if(step.related, [&](const auto& related) { return is_target(related.first); });
    step.path = path_after(step.path);
    step.source = without_names(without_quotes(step.source));
    step.reason = without_names(without_quotes(step.reason));
  }
  // The headline may be that of a step which is gone, or hold a part of a quote.
  if (vault::commit_message(*metadata) != unchanged || quotes_.occur_in(metadata->headline)) metadata->headline.clear();
  metadata->rejection = without_names(without_quotes(metadata->rejection));
  std::string after = vault::commit_message(*metadata);
  return after == unchanged ? before : after;
}

bool Scrubber::drops(const std::string& reference) const {
  return targets_.transactions.contains(transaction_proposed_by(reference));
}

std::string transaction_proposed_by(const std::string& reference) {
  const bool is_proposal = reference.contains("/memoor/tx/") || reference.starts_with(git::kRejectedPrefix);
  return is_proposal ? Path(reference).filename() : "";
}

}  // namespace memoor
