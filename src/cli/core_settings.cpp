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

}  // namespace

std::vector<Setting> server_settings() {
  return {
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
  };
}

std::vector<Setting> service_settings() {
  return {
      {"", "vault", [](const Value& v, Settings& s) { s.service.vault = v.path(); }, "--vault"},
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
         s.service.merge = v.text() == "rewordings" ? MergeMode::same : v.choice<MergeMode>();
       }},
      {"repeats", "threshold", [](const Value& v, Settings& s) { s.service.repeat_threshold = v.fraction(); }},
      {"sync", "commit_edits", [](const Value& v, Settings& s) { s.service.sync.commit_edits = v.flag(); }},
      {"sync", "quiet",
       [](const Value& v, Settings& s) {
         s.service.sync.quiet = v.fields.duration(v.key).value_or(s.service.sync.quiet);
       }},
      {"retention", "sessions", keep_for<&Retention::sessions>},
      {"retention", "audit", keep_for<&Retention::audit>},
      {"retention", "rejected", keep_for<&Retention::rejected>},
      {"retention", "replay", keep_for<&Retention::replay>},
  };
}

}  // namespace memoor::cli
