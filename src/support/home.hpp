#pragma once

#include <filesystem>

namespace memoor {

/// The layout of a home: the folder that holds one person's settings, private state and indexes.
/// docs/reference/backup.md says which of these files can be rebuilt.
class Home {
 public:
  using Path = std::filesystem::path;

  Home() = default;
  explicit Home(Path top) : top_(std::move(top)) {}

  const Path& top() const { return top_; }
  Path config() const { return top_ / "config.toml"; }
  Path default_vault() const { return top_ / "vault"; }

  /// What cannot be rebuilt from the vault, and is never synced.
  Path state() const { return top_ / "state"; }
  Path allowed_secrets() const { return state() / "allowed-secrets"; }
  Path audit_db() const { return state() / "audit.db"; }
  Path clients_db() const { return state() / "clients.db"; }
  Path device_name() const { return state() / "device"; }
  Path followed_folders() const { return state() / "followed.json"; }
  Path inbox_proposals() const { return state() / "inbox"; }
  Path kept_rules() const { return state() / "kept-rules.json"; }
  Path last_good_policy() const { return state() / "last-good-policy.md"; }
  Path oauth_db() const { return state() / "oauth.db"; }
  Path postgres_schema() const { return state() / "postgres-schema"; }
  Path privacy_db() const { return state() / "privacy.db"; }
  Path private_store() const { return state() / "private"; }
  Path projects_db() const { return state() / "projects.db"; }
  Path purge_journal() const { return state() / "purging.json"; }
  Path purge_log() const { return state() / "purges.jsonl"; }
  Path reads_db() const { return state() / "reads.db"; }
  Path replace_remote_flag() const { return state() / "replace-remote"; }
  Path replay_db() const { return state() / "replay.db"; }
  Path run_folder() const { return state() / "run"; }
  Path service_lock() const { return state() / "service.lock"; }
  Path sign_ins_db() const { return state() / "sign-ins.db"; }
  Path state_format() const { return state() / "format"; }
  Path sync_state() const { return state() / "sync.json"; }
  Path tidy_db() const { return state() / "tidy.db"; }
  Path turns_db() const { return state() / "turns.db"; }

  /// What may be deleted at any time. The search engine is given this folder for its own files.
  Path index() const { return top_ / "index"; }
  Path catalog_db() const { return index() / "catalog.db"; }
  Path conflicts_db() const { return index() / "clashes.db"; }
  Path history_scan() const { return index() / "screened.json"; }
  Path turn_index() const { return index() / "turns"; }

 private:
  Path top_;
};

}  // namespace memoor
