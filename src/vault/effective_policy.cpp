#include "vault/effective_policy.hpp"

#include <algorithm>

#include "record/layout.hpp"
#include "support/json.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace memoor::vault {
namespace {

Policy read_policy(const Path& file) {
  return parse_policy(read_file(file).value_or(std::nullopt).value_or("")).value_or(Policy());
}

}  // namespace

Result<> EffectivePolicy::load() {
  if (saved_) return {};
  const auto text = TRY(read_file(home_.kept_rules()));
  const auto json = parse_json(text.value_or("{}"));
  if (!json) {
    return fail(Code::unreadable_file, msg("common.damaged_file", "{} is damaged.", home_.kept_rules().string()),
                msg("policy.restore_kept_rules",
                    "Restore it from a backup, or delete it after checking the rules in POLICY.md."));
  }
  for (const Json& rule : member(*json, "rules")) {
    kept_.rules.push_back(
        {text_of(rule, "path"), "", parse_privacy(text_of(rule, "privacy")).value_or(Privacy::no_upload)});
  }
  for (const Json& rule : member(*json, "adopted")) kept_.adopted.push_back(text_of(rule, "path"));
  for (const Json& rule : member(*json, "opened")) kept_.opened.insert(text_of(rule, "path"));
  kept_.may_commit_sensitive = member(*json, "may_commit_sensitive") == true;
  saved_ = kept_;
  if (text) return {};
  // Without that file, start from the rules of the last run, even if POLICY.md has lost them since.
  kept_.rules = strictest_rules(read_policy(home_.last_good_policy()));
  for (const FolderRule& rule : read_policy(adoption_rules_).folders) kept_.adopted.push_back(rule.path);
  return {};
}

Result<> EffectivePolicy::save() {
  if (saved_ == kept_) return {};
  Json json = {
      {"rules", Json::array()}, {"adopted", Json::array()}, {"may_commit_sensitive", kept_.may_commit_sensitive}};
  for (const FolderRule& rule : kept_.rules)
    json["rules"].push_back({{"path", rule.path}, {"privacy", name_of(*rule.privacy)}});
  for (const std::string& path : kept_.adopted) json["adopted"].emplace_back()["path"] = path;
  for (const std::string& path : kept_.opened) json["opened"].emplace_back()["path"] = path;
  TRY(write_file(home_.kept_rules(), dump(json) + "\n"));
  saved_ = kept_;
  return {};
}

Policy EffectivePolicy::without_adoption(Policy policy) const {
  policy.adopted.reset();
  for (FolderRule& rule : policy.folders) {
    if (std::ranges::contains(kept_.adopted, rule.path)) rule.privacy.reset();
  }
  return policy;
}

Result<> EffectivePolicy::apply() {
  std::erase_if(kept_.adopted, [&](const std::string& path) {
    const auto is_unchanged = [&](const FolderRule& rule) {
      return rule.path == path && rule.privacy == Privacy::sensitive;
    };
    return !problem_ && std::ranges::none_of(last_good_.folders, is_unchanged);
  });
  Policy policy = last_good_;
  policy.kept_rules = kept_.rules;
  policy.kept_rules = kept_.rules = strictest_rules(without_adoption(policy));
  kept_.may_commit_sensitive =
      policy.commit_sensitive && (kept_.may_commit_sensitive || !TRY(ledger_.has_sensitive_notes()));
  policy.asks_to_commit_sensitive = policy.commit_sensitive && !kept_.may_commit_sensitive;
  policy.commit_sensitive = kept_.may_commit_sensitive;

  ledger_.use_policy(std::make_shared<Policy>(policy), std::make_shared<Policy>(without_adoption(policy)));
  policy_ = std::make_shared<Policy>(problem_ ? fail_closed_policy(policy) : policy);
  return save();
}

Result<> EffectivePolicy::refresh() {
  TRY(load());
  const git::Signature signature = git::state_of(file_).signature;
  if (policy_ && signature == signature_) return save();

  const auto text = read_file(file_, kMaxPageBytes).value_or(std::nullopt);
  auto read = text ? parse_policy(*text)
                   : fail(Code::unreadable_file, msg("policy.missing", "POLICY.md is missing or cannot be opened."));
  problem_.reset();
  if (!read) {
    problem_ = {std::string(kPolicyPath), 1,
                concatenate(read.error().message,
                            msg("policy.writes_wait", "Until it is mended, every write waits for approval."))};
  }
  last_good_ = with_fallback_policy(read ? *read : read_policy(home_.last_good_policy()), read_policy(adoption_rules_));
  TRY(apply());
  signature_ = signature;
  if (read && text != read_file(home_.last_good_policy()).value_or(std::nullopt)) {
    if (const auto kept = write_file(home_.last_good_policy(), *text); !kept)
      log(LogLevel::warning, kept.error().message);
  }
  return {};
}

Result<> EffectivePolicy::record_adoption(std::string_view policy) {
  TRY(load());
  for (const FolderRule& rule : TRY(parse_policy(policy)).folders) kept_.adopted.push_back(rule.path);
  return save();
}

Result<> EffectivePolicy::keep(const FolderRule& rule) {
  kept_.rules = strictest_rules({.folders = {rule}, .kept_rules = kept_.rules});
  return apply();
}

Result<> EffectivePolicy::release(const std::string& path) {
  for (const FolderRule& rule : kept_.rules) {
    if (is_path_under(rule.path, path)) kept_.opened.insert(rule.path);
  }
  std::erase_if(kept_.rules, [&](const FolderRule& rule) { return is_path_under(rule.path, path); });
  // A kept rule of a parent folder must no longer apply here.
  const FolderRule* above = closest_rule(path, kept_.rules);
  if (above != nullptr && above->privacy >= Privacy::sensitive) kept_.rules.push_back({path, "", Privacy::open});
  if (is_path_under(kPolicyPath, path)) kept_.may_commit_sensitive = true;
  return apply();
}

}  // namespace memoor::vault
