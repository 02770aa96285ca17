// Every setting but those of the upstreams, whose tables the user names.

#include <re2/re2.h>

#include "cli/setting.hpp"
#include "embedding/reranker.hpp"
#include "support/json.hpp"

namespace memoor::cli {
namespace {

/// `a/b` is a hub name, so a folder is written as `./a/b`, `~/a/b` or `/a/b`.
std::string model(const Value& value) {
  std::string name = value.text();
  return name.starts_with('.') || name.starts_with('~') ? value.path().string() : name;
}

/// `true`, `false` or a model.
std::string reranker(const Value& value) {
  const Json& given = *value.fields.json(value.key);
  const Json wrapped = {{"on", given}};
  if (const auto on = Fields(wrapped).flag("on")) return std::string(*on ? embedding::kDefaultReranker : "");
  if (!given.is_string()) value.fields.reject(value.key, "true, false, or a model's hub name or folder");
  return given == "none" ? "" : model(value);
}

template <auto kept>
void keep_for(const Value& value, Settings& settings) {
  const bool forever = *value.fields.json(value.key) == "forever";
  settings.service.retention.*kept = forever ? std::nullopt : value.fields.duration(value.key);
}

void read_remote(const Value& value, Settings& settings) {
  const std::string remote = value.text();
  if (remote.starts_with('-')) value.fields.reject(value.key, "the address of a Git repository, or a remote's name");
  settings.service.sync.remote = remote.starts_with('.') || remote.starts_with('~') ? value.path().string() : remote;
}

void read_interval(const Value& value, Settings& settings) {
  const bool never = *value.fields.json(value.key) == "never";
  settings.service.sync.interval =
      (never ? std::nullopt : value.fields.duration(value.key)).value_or(std::chrono::seconds());
}

void read_forge(const Value& value, Settings& settings) {
  std::string& url = settings.service.forge.url = value.address();
  url.erase(url.find_last_not_of('/') + 1);
}

void read_repository(const Value& value, Settings& settings) {
  std::string& name = settings.service.forge.repository = value.text();
  if (name.ends_with(".git")) name.resize(name.size() - 4);
  if (!name.empty() && !RE2::FullMatch(name, R"(\w[\w.-]*/\.*[\w-][\w.-]*)")) {
    value.fields.reject(value.key, "an owner and a name, such as `ann/memory`");
  }
}

void read_period(const Value& value, Settings& settings) {
  const bool never = *value.fields.json(value.key) == "never";
  settings.service.tidy.every = never ? std::nullopt : value.fields.duration(value.key);
}

void read_timezone(const Value& value, Settings& settings) {
  const auto zone = TimeZone::named(value.text());
  if (!zone) return value.fields.reject(value.key, "a time zone's name, such as `Asia/Shanghai` or `America/New_York`");
  settings.zone = *zone;
}

using access::Lifetimes;

template <auto lifetime>
void set_lifetime(const Value& value, Settings& settings) {
  settings.service.lifetimes.*lifetime = value.duration();
}

}  // namespace

std::vector<Setting> fixed_settings() {
  std::vector<Setting> all = {
      {"", "vault", [](const Value& v, Settings& s) { s.service.vault = v.path(); }, "--vault"},
      {"", "timezone", read_timezone},
      {"embedding", "model", [](const Value& v, Settings& s) { s.service.embedding.model = model(v); }},
      {"embedding", "url", [](const Value& v, Settings& s) { s.service.embedding.url = v.address(); }},
      {"embedding", "key", [](const Value& v, Settings& s) { s.service.embedding.key = v.text(); }},
      {"embedding", "privacy", [](const Value& v, Settings& s) { s.service.embedding.privacy = v.choice<Privacy>(); }},
      {"index", "url", [](const Value& v, Settings& s) { s.service.index_url = v.text(); }},
      {"index", "privacy", [](const Value& v, Settings& s) { s.service.index_privacy = v.choice<Privacy>(); }},
      {"recall", "min_score", [](const Value& v, Settings& s) { s.service.min_score = v.fraction(); }},
      {"recall", "rerank", [](const Value& v, Settings& s) { s.service.rerank = reranker(v); }},
      {"repeats", "merge",
       [](const Value& v, Settings& s) {
         // Config files also have `rewordings`, which was the default's name.
         s.service.repeats.merge = v.text() == "rewordings" ? MergeMode::same : v.choice<MergeMode>();
       }},
      {"repeats", "threshold", [](const Value& v, Settings& s) { s.service.repeats.threshold = v.fraction(); }},
      {"sync", "commit_edits", [](const Value& v, Settings& s) { s.service.hand_edits.commit = v.flag(); }},
      {"sync", "quiet",
       [](const Value& v, Settings& s) {
         s.service.hand_edits.quiet = v.fields.duration(v.key).value_or(s.service.hand_edits.quiet);
       }},
      {"retention", "sessions", keep_for<&Retention::sessions>},
      {"retention", "audit", keep_for<&Retention::audit>},
      {"retention", "rejected", keep_for<&Retention::rejected>},
      {"retention", "replay", keep_for<&Retention::replay>},
      {"retention", "reads", keep_for<&Retention::reads>},
      {"retention", "turns", keep_for<&Retention::turns>},
      {"server", "linger", [](const Value& v, Settings& s) { s.linger = v.duration(); }},
      {"server", "host", [](const Value& v, Settings& s) { s.server.host = v.filled_text(); }, "--host"},
      {"server", "port", [](const Value& v, Settings& s) { s.server.port = v.fields.integer(v.key, 0, 65'535); },
       "--port"},
      {"server", "trust_local", [](const Value& v, Settings& s) { s.server.trust_local = v.flag(); }, "--trust-local"},
      {"server", "public_url", [](const Value& v, Settings& s) { s.server.public_url = v.address(); }, "--public-url"},
      {"server", "rate_limit",
       [](const Value& v, Settings& s) {
         s.server.rate_limit = v.fields.integer(v.key, 1, 1'000'000'000).value_or(1);
       }},
      {"server", "log_level", [](const Value& v, Settings& s) { s.log_level = v.choice<LogLevel>(); }, "--log-level"},
      {"sync", "remote", read_remote},
      {"sync", "interval", read_interval},
      {"forge", "url", read_forge},
      {"forge", "repository", read_repository},
      {"forge", "token", [](const Value& v, Settings& s) { s.service.forge.token = v.text(); }},
      {"tidy", "every", read_period},
      {"tidy", "pending_after", [](const Value& v, Settings& s) { s.service.tidy.pending_after = v.duration(); }},
      {"tidy", "unconfirmed_after",
       [](const Value& v, Settings& s) { s.service.tidy.unconfirmed_after = v.duration(); }},
      {"chat", "url", [](const Value& v, Settings& s) { s.service.chat.url = v.address(); }},
      {"chat", "key", [](const Value& v, Settings& s) { s.service.chat.key = v.text(); }},
      {"chat", "model", [](const Value& v, Settings& s) { s.service.chat.model = v.text(); }},
      {"chat", "privacy", [](const Value& v, Settings& s) { s.service.chat.privacy = v.choice<Privacy>(); }},
      {"chat", "judge_changes", [](const Value& v, Settings& s) { s.service.chat.judge_changes = v.flag(); }},
      {"chat", "sort_conversations", [](const Value& v, Settings& s) { s.service.chat.sort_conversations = v.flag(); }},
      {"notify", "url", [](const Value& v, Settings& s) { s.service.notify.url = v.address(); }},
      {"notify", "token", [](const Value& v, Settings& s) { s.service.notify.token = v.text(); }},
      {"notify", "interval", [](const Value& v, Settings& s) { s.service.notify.interval = v.duration(); }},
      {"lifetimes", "link", set_lifetime<&Lifetimes::link>},
      {"lifetimes", "sign_in", set_lifetime<&Lifetimes::sign_in>},
      {"lifetimes", "consent", set_lifetime<&Lifetimes::consent>},
      {"lifetimes", "access_token", set_lifetime<&Lifetimes::access_token>},
      {"lifetimes", "refresh_token", set_lifetime<&Lifetimes::refresh_token>},
      {"lifetimes", "refresh_grace", set_lifetime<&Lifetimes::refresh_grace>},
  };
  all.append_range(gateway_settings());
  return all;
}

}  // namespace memoor::cli
