#include "tidy/detector.hpp"

#include <algorithm>

#include "memory/relations.hpp"
#include "memory/summaries.hpp"
#include "memory/visibility.hpp"
#include "record/record.hpp"
#include "record/transaction.hpp"
#include "support/crypto.hpp"
#include "support/text.hpp"
#include "text/wording.hpp"

namespace memoor::tidy {
namespace {

constexpr std::string_view kHandWritten = "hand-written";
constexpr size_t kShownSteps = 10;

Detection detection_for(const StoredRecord& stored, FindingKind kind, std::string summary, std::string remedy) {
  return {{.kind = kind, .summary = std::move(summary), .remedy = std::move(remedy)}, {stored}};
}

/// An UPDATE that leaves the record's own source in place.
Result<Json*> add_update(vault::View& view, Detection& found, const StoredRecord& stored, std::string_view reason) {
  Json* step = TRY(add_transaction(view, found, "UPDATE", stored, reason));
  (*step)["source"] = stored.record.source.empty() ? kHandWritten : stored.record.source;
  return step;
}

/// A note without a header needs no source.
MaybeDetection detect_missing_source(vault::View& view, const StoredRecord& stored) {
  const Record& record = stored.record;
  if (!record.source.empty() || stored.version.plain || record.domain == "sources") return std::nullopt;
  Detection found = detection_for(stored, FindingKind::no_source, "It does not say where it came from.",
                                  fmt("Give its source as `{}`.", kHandWritten));
  found.dismissal_keys = {dismissal_key(FindingKind::no_source, record.id)};
  // Adding a source does not confirm the fact, so `updated_at` keeps the old time.
  const Timestamp last_change = record.updated_at.value_or(record.recorded_at.value_or(Timestamp{stored.time}));
  (*TRY(add_update(view, found, stored, "It had no source")))["updated_at"] = format_timestamp(last_change);
  return std::move(found).with_id();
}

}  // namespace

Detection Detection::with_id() && {
  std::vector<std::string> parts;
  for (const Digest key : dismissal_keys) parts.push_back(std::to_string(key));
  for (const StoredRecord& stored : records) parts.push_back(text_key(stored.record.content));
  std::ranges::sort(parts);
  finding.id = "f-" + sha256(join(parts, " ")).substr(0, 10);
  return std::move(*this);
}

StoredFinding Detection::to_stored() const {
  StoredFinding listed{finding.id, finding.kind};
  if (finding.proposal) listed.subjects = {vault::digest_of(finding.proposal->id)};
  for (const StoredRecord& stored : records) listed.subjects.push_back(vault::digest_of(stored.record.id));
  return listed;
}

Digest dismissal_key(FindingKind kind, std::string_view id, std::string_view detail) {
  return vault::digest_of(fmt("{}\n{}\n{}", name_of(kind), id, detail));
}

bool is_changeable(const vault::View& view, const StoredRecord& stored) {
  return !stored.version.fault &&
         (stored.repo == vault::RepoId::private_store || !view.policy().keeps_out_of_git(stored.record.privacy));
}

Result<Json*> add_transaction(vault::View& view, Detection& found, std::string_view operation,
                              const StoredRecord& stored, std::string_view reason) {
  const std::string revision = TRY(view.history().provenance(stored)).revision;
  Json& step = found.finding.transactions.emplace_back();
  step["operation"] = operation;
  step["domain"] = stored.record.domain;
  step["record_id"] = stored.record.id;
  step["expected_revision"] = revision;
  step["source"] = kSource;
  step["reason"] = reason;
  return &step;
}

MaybeDetection Detector::detect_expired(vault::View& view, const StoredRecord& stored) const {
  const Record& record = stored.record;
  if (is_retired(record.status) || is_live_at(record, time_)) return std::nullopt;
  const std::string end = format_timestamp(*record.expire_at);
  Detection found = detection_for(stored, FindingKind::expired,
                                  fmt("It expired on {}.", format_date(record.expire_at->instant)), "Archive it.");
  found.dismissal_keys = {dismissal_key(FindingKind::expired, record.id, end)};
  TRY(add_transaction(view, found, "ARCHIVE", stored, "It expired"));
  return std::move(found).with_id();
}

MaybeDetection Detector::detect_unconfirmed(vault::View& view, const StoredRecord& stored) const {
  const Record& record = stored.record;
  const Instant last_change = std::max(last_updated_at(stored), record.starts().value_or(stored.time));
  const bool can_age = record.status == Status::current && record.kind == Kind::fact && !record.pinned &&
                       !record.expire_at && !stored.version.plain && record.domain != "decisions" &&
                       record.domain != "sources" && record.domain != "preferences";
  if (!can_age || time_ - last_change < options_.unconfirmed_after) return std::nullopt;
  Detection found = detection_for(stored, FindingKind::unconfirmed,
                                  fmt("Nobody has confirmed it since {}.", format_date(last_change)),
                                  "Mark it `unverified`, so that recall labels it and ranks it lower.");
  found.dismissal_keys = {dismissal_key(FindingKind::unconfirmed, record.id, record.content)};
  (*TRY(add_update(view, found, stored, "It has long gone unconfirmed")))["status"] = name_of(Status::unverified);
  return std::move(found).with_id();
}

MaybeDetection Detector::detect_changed_dependency(vault::View& view, const StoredRecord& stored) const {
  const Record& record = stored.record;
  const std::vector<LinkedRecord> reasons = TRY(dependencies_of(view, owner_, record));
  if (reasons.empty()) return std::nullopt;
  Detection found = detection_for(stored, FindingKind::changed_dependency, "What it rests on has changed since.", "");
  std::vector<std::string> depends_on = record.depends_on;
  bool is_in_doubt = false;
  for (const LinkedRecord& linked : reasons) {
    const auto before = TRY(text_before_change(view, stored, linked));
    if (!before) continue;
    const std::string& id = linked.other.record.id;
    auto successor = TRY(live_version_of(view, owner_, linked.other));
    const std::string after = successor ? successor->record.content : "";
    const bool has_moved =
        successor && successor->record.id != id && (after.contains(*before) || same_words(*before, after));
    is_in_doubt = is_in_doubt || !has_moved;
    found.finding.changes.push_back({id, *before, after});
    found.dismissal_keys.push_back(dismissal_key(FindingKind::changed_dependency, record.id, fmt("{}\n{}", id, after)));
    if (linked.relation != Relation::depends_on || !is_retired(linked.other.record.status)) continue;
    std::erase(depends_on, id);
    // The new link must not reveal the id of a more private record.
    if (successor && successor->record.id != record.id &&
        successor->record.privacy <= std::max(record.privacy, linked.other.record.privacy) &&
        !std::ranges::contains(depends_on, successor->record.id)) {
      depends_on.push_back(successor->record.id);
    }
  }
  if (found.dismissal_keys.empty()) return std::nullopt;

  const bool is_lowered = is_in_doubt && record.status == Status::current && !record.pinned;
  const bool is_relinked = depends_on != record.depends_on;
  Json& step = *TRY(add_update(view, found, stored, "What it rests on has changed"));
  if (is_lowered) step["status"] = name_of(Status::unverified);
  if (is_relinked) step["depends_on"] = depends_on;
  if (!is_lowered && !is_relinked) step["updated_at"] = format_instant(time_);
  found.finding.remedy = is_lowered    ? "Mark it `unverified` until someone has checked it."
                         : is_relinked ? "Let it depend on what holds now."
                                       : "Note that it has been checked.";
  return std::move(found).with_id();
}

Result<bool> Detector::is_page_without_records(vault::View& view, const std::string& name) {
  if (!pages_without_records_) {
    std::set<std::string> names = {"index", "policy"};
    for (const std::string& path : TRY(view.pages_without_records())) names.emplace(last_segment(link_name(path)));
    pages_without_records_ = std::move(names);
  }
  return pages_without_records_->contains(std::string(last_segment(link_name(name))));
}

MaybeDetection Detector::detect_broken_links(vault::View& view, const StoredRecord& stored) {
  const Record& record = stored.record;
  std::vector<std::string> dependencies, wiki_links;
  for (const Link& link : links_of(record)) {
    const bool is_wiki = link.relation == Relation::link;
    // In their own notes, people link to pages that they have yet to write.
    if (is_wiki && stored.version.plain) continue;
    if (is_wiki ? record.content.size() > kMaxContentBytes : link.relation != Relation::depends_on) continue;
    if (!TRY(targets_of(view, owner_, record, link)).empty() || !TRY(view.proposals_for(link.name)).empty()) continue;
    if (is_wiki && TRY(is_page_without_records(view, link.name))) continue;
    (is_wiki ? wiki_links : dependencies).push_back(link.name);
  }
  if (dependencies.empty() && wiki_links.empty()) return std::nullopt;

  Detection found = detection_for(stored, FindingKind::broken_link, "It links to something that is not in the vault.",
                                  "Take the link out, and keep its words.");
  found.finding.broken_links = dependencies;
  found.finding.broken_links.append_range(wiki_links);
  for (const std::string& name : found.finding.broken_links) {
    found.dismissal_keys.push_back(dismissal_key(FindingKind::broken_link, record.id, name));
  }
  Json& step = *TRY(add_update(view, found, stored, "A link led nowhere"));
  if (!wiki_links.empty()) step["content"] = without_wiki_links(record.content, wiki_links);
  if (!dependencies.empty()) {
    std::vector<std::string> kept = record.depends_on;
    std::erase_if(kept, [&](const std::string& id) { return std::ranges::contains(dependencies, id); });
    step["depends_on"] = kept;
  }
  return std::move(found).with_id();
}

MaybeDetection Detector::detect(vault::View& view, FindingKind kind, Records records) {
  if (kind == FindingKind::duplicate) return detect_duplicates(view, records, time_);
  if (kind == FindingKind::contradiction) return detect_contradiction(view, records, time_);
  if (kind == FindingKind::fragments) return detect_fragments(view, records, time_);
  if (records.size() != 1 || !is_changeable(view, records.front())) return std::nullopt;
  const StoredRecord& stored = records.front();
  if (kind == FindingKind::expired) return detect_expired(view, stored);
  if (!is_live_at(stored.record, time_)) return std::nullopt;
  if (kind == FindingKind::changed_dependency) return detect_changed_dependency(view, stored);
  if (kind == FindingKind::broken_link) return detect_broken_links(view, stored);
  return kind == FindingKind::unconfirmed ? detect_unconfirmed(view, stored) : detect_missing_source(view, stored);
}

MaybeDetection Detector::detect(vault::View& view, const vault::TransactionInfo& proposal) const {
  if (time_ - proposal.time < options_.pending_after) return std::nullopt;
  TransactionSummary summary = TRY(summary_for(view, owner_, proposal));
  if (summary.steps.size() > kShownSteps) {
    summary.more_results = summary.steps.size() - kShownSteps;
    summary.steps.resize(kShownSteps);
  }
  Detection found{
      {.kind = FindingKind::old_proposal,
       .summary = fmt("A proposal from {} has waited since {}.", proposal.client, format_date(proposal.time)),
       .remedy = "Reject it.",
       .proposal = std::move(summary)}};
  found.dismissal_keys = {dismissal_key(FindingKind::old_proposal, proposal.id)};
  return std::move(found).with_id();
}

MaybeDetection Detector::recheck(vault::View& view, const StoredFinding& listed) {
  std::optional<Detection> found;
  if (listed.kind == FindingKind::old_proposal) {
    if (!proposals_) {
      proposals_.emplace();
      for (auto& pending : TRY(view.history().transactions(vault::TransactionState::pending, "", "", INT32_MAX))) {
        proposals_->emplace(vault::digest_of(pending.id), pending);
      }
    }
    const auto proposal = listed.subjects.empty() ? proposals_->end() : proposals_->find(listed.subjects.front());
    if (proposal != proposals_->end()) found = TRY(detect(view, proposal->second));
  } else {
    std::vector<StoredRecord> records;
    for (const Digest id : listed.subjects) {
      auto stored = TRY(view.check_against_file(TRY(view.find_by_digest(id))));
      if (!stored) return std::nullopt;
      records.push_back(*std::move(stored));
    }
    found = TRY(detect(view, listed.kind, records));
  }
  // The fix must retire exactly the records that the owner saw in the list.
  if (found && (found->finding.id != listed.id || found->to_stored().subjects != listed.subjects)) found.reset();
  return found;
}

}  // namespace memoor::tidy
