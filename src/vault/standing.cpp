#include "vault/standing.hpp"

#include <algorithm>

#include "record/adoption.hpp"
#include "record/layout.hpp"
#include "support/format.hpp"
#include "support/json.hpp"
#include "support/log.hpp"
#include "support/members.hpp"

namespace memoor::vault {
namespace {

Policy policy_in(const Path& file) {
  return parse_policy(read_file(file).value_or(std::nullopt).value_or("")).value_or(Policy());
}

}  // namespace

StandingPolicy::StandingPolicy(Path file, const Path& state, Path underlay, PrivacyLedger& ledger)
    : file_(std::move(file)),
      memory_(last_good_file(state)),
      kept_file_(state / "kept-rules.json"),
      underlay_(std::move(underlay)),
      ledger_(ledger) {}

Result<> StandingPolicy::load() {
  if (saved_) return {};
  const auto text = TRY(read_file(kept_file_));
  const auto json = parse_json(text.value_or("{}"));
  if (!json) {
    return fail(Code::unreadable_file, fmt("{} is damaged.", kept_file_.string()),
                "Restore it from a backup, or delete it after checking the rules in POLICY.md.");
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
  // The rules that held at the last run count, though POLICY.md may have lost them since.
  kept_.rules = strictest_rules(policy_in(memory_));
  for (const FolderRule& rule : policy_in(underlay_).folders) kept_.adopted.push_back(rule.path);
  return {};
}

Result<> StandingPolicy::save() {
  if (saved_ == kept_) return {};
  Json json = {
      {"rules", Json::array()}, {"adopted", Json::array()}, {"may_commit_sensitive", kept_.may_commit_sensitive}};
  for (const FolderRule& rule : kept_.rules)
    json["rules"].push_back({{"path", rule.path}, {"privacy", name_of(*rule.privacy)}});
  for (const std::string& path : kept_.adopted) json["adopted"].emplace_back()["path"] = path;
  for (const std::string& path : kept_.opened) json["opened"].emplace_back()["path"] = path;
  TRY(write_file(kept_file_, dump(json) + "\n"));
  saved_ = kept_;
  return {};
}

Policy StandingPolicy::without_adoption(Policy policy) const {
  policy.adopted.reset();
  for (FolderRule& rule : policy.folders) {
    if (std::ranges::contains(kept_.adopted, rule.path)) rule.privacy.reset();
  }
  return policy;
}

Result<> StandingPolicy::apply() {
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

  ledger_.use(std::make_shared<Policy>(policy), std::make_shared<Policy>(without_adoption(policy)));
  policy_ = std::make_shared<Policy>(problem_ ? closed_policy(policy) : policy);
  return save();
}

Result<> StandingPolicy::refresh() {
  TRY(load());
  const Signature signature = state_of(file_).signature;
  if (policy_ && signature == signature_) return save();

  const auto text = read_file(file_, kMaxPageBytes).value_or(std::nullopt);
  auto read = text ? parse_policy(*text) : fail(Code::unreadable_file, "POLICY.md is missing or cannot be opened.");
  problem_.reset();
  if (!read) {
    problem_ = {std::string(kPolicyPath), 1,
                read.error().message + " Until it is mended, every write waits for approval."};
  }
  last_good_ = with_underlay(read ? *read : policy_in(memory_), policy_in(underlay_));
  TRY(apply());
  signature_ = signature;
  if (read && text != read_file(memory_).value_or(std::nullopt)) {
    if (const auto kept = write_file(memory_, *text); !kept) log(LogLevel::warning, kept.error().message);
  }
  return {};
}

Result<> StandingPolicy::note_adoption(std::string_view policy) {
  TRY(load());
  for (const FolderRule& rule : TRY(parse_policy(policy)).folders) kept_.adopted.push_back(rule.path);
  return save();
}

Result<> StandingPolicy::keep(const FolderRule& rule) {
  kept_.rules = strictest_rules({.folders = {rule}, .kept_rules = kept_.rules});
  return apply();
}

Result<> StandingPolicy::release(const std::string& path) {
  for (const FolderRule& rule : kept_.rules) {
    if (lies_in(rule.path, path)) kept_.opened.insert(rule.path);
  }
  std::erase_if(kept_.rules, [&](const FolderRule& rule) { return lies_in(rule.path, path); });
  // The rule of a folder above must no longer reach down here.
  const FolderRule* above = closest_rule(path, kept_.rules);
  if (above != nullptr && above->privacy >= Privacy::sensitive) kept_.rules.push_back({path, "", Privacy::open});
  if (lies_in(kPolicyPath, path)) kept_.may_commit_sensitive = true;
  return apply();
}

}  // namespace memoor::vault
