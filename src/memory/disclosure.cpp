#include "memory/disclosure.hpp"

#include <algorithm>

#include "record/field_changes.hpp"
#include "record/field_table.hpp"
#include "record/links.hpp"
#include "record/secrets.hpp"
#include "support/json.hpp"

namespace memoor {
namespace {

const auto kMaskedTexts = record_members<TextMember>(0, field_flag::kUnmasked);
const auto kMaskedLists = record_members<ListMember>(0, field_flag::kUnmasked);

/// The key is scanned with the value, since a key such as `password` may be the only sign of a secret.
Json masked_value(const std::string& key, const Json& value) {
  if (value.is_string()) {
    const std::string label = key + ": ", line = mask_secrets(label + value.get<std::string>());
    return line.starts_with(label) ? line.substr(label.size()) : line;
  }
  if (!value.is_structured()) return value;
  Json result = value.is_array() ? Json::array() : Json::object();
  for (auto item = value.begin(); item != value.end(); ++item) {
    if (value.is_array()) result.push_back(masked_value(key, *item));
    if (value.is_object()) result[mask_secrets(item.key())] = masked_value(item.key(), *item);
  }
  return result;
}

Result<bool> is_hidden(vault::View& view, const access::Client& caller, const std::string& name) {
  const std::string id = TRY(view.ledger().resolve(name));
  if (const auto target = TRY(view.find(id))) return !caller.sees(target->record);
  return id.starts_with(vault::PrivacyLedger::kAliasPrefix) || TRY(view.ledger().level_of(id)) > caller.privacy;
}

Result<Record> without_hidden_links(vault::View& view, const access::Client& caller, Record record) {
  TRY(rename_links(record, [&](const std::string& id) -> Result<std::string> {
    return TRY(is_hidden(view, caller, id)) ? "" : id;
  }));
  return record;
}

Result<std::string> revise_disclosed(const access::Client& caller, const std::string& existing,
                                     const Transaction& transaction) {
  // Matching `old_value` against the real text would let a client guess at a secret.
  const std::string shown = disclose(caller, existing), edited = TRY(revise_content(shown, transaction));
  if (edited == shown) return existing;
  TRY(refuse_secret("content", edited));
  if (auto restored = restore_secrets(edited, existing)) return *std::move(restored);
  return fail(Code::secret_detected,
              msg("write.uncovers_secret", "The new text would uncover a secret that is hidden in this record."),
              msg("write.keep_words_before_secret", "Keep the words that stand before each `[hidden secret]`."));
}

}  // namespace

access::Client reading_for_model(access::Client caller) {
  caller.role = std::min(caller.role, access::Role::write);
  return caller;
}

Record masked(Record record) {
  record.content = mask_secrets(record.content);
  for (const auto text : kMaskedTexts) {
    if (!(record.*text).empty()) record.*text = mask_secrets(record.*text);
  }
  for (const auto list : kMaskedLists) std::ranges::transform(record.*list, (record.*list).begin(), mask_secrets);
  if (!record.other_fields.empty()) record.other_fields = dump(masked_value("", other_fields_of(record)));
  return record;
}

std::string disclose(const access::Client& caller, std::string text) {
  return caller.is_owner() ? std::move(text) : mask_secrets(text);
}

Result<Record> disclose(vault::View& view, const access::Client& caller, Record record) {
  if (caller.is_owner()) return record;
  return masked(TRY(without_hidden_links(view, caller, std::move(record))));
}

Result<std::vector<vault::Edit>> disclose(vault::View& view, const access::Client& caller,
                                          std::vector<vault::Edit> edits) {
  if (caller.is_owner()) return edits;
  for (vault::Edit& edit : edits) {
    for (auto* maybe_version : {&edit.before, &edit.after}) {
      if (!*maybe_version) continue;
      vault::Version& version = **maybe_version;
      const Record shown = TRY(disclose(view, caller, version.record));
      if (shown != version.record) version.block = rewrite_block(version.block, version.record, shown);
      // The header's comments and faulty lines are in no field.
      version.block = mask_secrets(version.block);
      version.record = shown;
    }
  }
  return edits;
}

Result<Record> apply_to_disclosed(vault::View& view, const access::Client& caller, const Record& existing,
                                  const Transaction& transaction, Instant time) {
  Record after = existing;
  apply_fields(transaction.fields, after, time);
  after.content = TRY(revise_disclosed(caller, existing.content, transaction));

  const Record shown = caller.is_owner() ? existing : TRY(without_hidden_links(view, caller, existing));
  for (const auto text : kMaskedTexts) {
    if (has_mask(after.*text)) after.*text = restore_secrets(after.*text, existing.*text).value_or(existing.*text);
  }
  for (const auto link : record_members<TextMember>(field_flag::kLink)) {
    if ((after.*link).empty() && (shown.*link).empty()) after.*link = existing.*link;
  }
  for (const auto list : kMaskedLists) {
    for (const std::string& item : existing.*list) {
      if (std::ranges::contains(after.*list, item)) continue;
      std::ranges::replace(after.*list, mask_secrets(item), item);
      if (!std::ranges::contains(shown.*list, item)) (after.*list).push_back(item);
    }
  }
  return after;
}

}  // namespace memoor
