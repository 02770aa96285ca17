#pragma once

#include "git/program.hpp"
#include "helpers/testing.hpp"
#include "vault/vault.hpp"

namespace memoor::vault {

/// The text of a page with one record.
inline std::string page_of(const std::string& id, const std::string& content, Privacy privacy = Privacy::internal) {
  return append_block("", render_block({.id = id, .content = content, .source = "test", .privacy = privacy}));
}

/// A transaction that writes one page.
inline PendingCommit write_of(const std::string& transaction, const std::string& id, const std::string& path,
                              const std::string& text) {
  return {.metadata = {.transaction = transaction, .client = "test", .steps = {{"ADD", id, "added", path}}},
          .files = {{path, text}}};
}

/// A vault with real Git in a temporary folder.
class TestVault {
 public:
  explicit TestVault(Disk& disk = Disk::real()) { restart(disk); }

  /// Drops the vault without settling it, as a crash would, and opens it again.
  void restart(Disk& disk = Disk::real()) {
    vault_.reset();
    vault_ = must(Vault::open({home_ / "vault", Home(home_.path())}, disk));
    vault_->listen([this](const Delta& delta) { added_ += delta.added.size(); });
    refresh();
  }
  void refresh() { must(vault_->refresh(Vault::Depth::signatures)); }

  /// Stages, publishes and settles one transaction, and starts the next group.
  git::Id save(PendingCommit pending) {
    git::Id id = must(vault_->group().commit(std::move(pending)));
    finish_group();
    return id;
  }
  void finish_group() {
    must(vault_->publish());
    must(vault_->settle());
    refresh();
  }

  Vault* operator->() { return vault_.get(); }
  Path operator/(const std::string& path) const { return home_ / "vault" / path; }
  size_t records_reported() const { return added_; }

  git::Bytes file(const std::string& path) const { return must(read_file(*this / path)); }
  void edit_by_hand(const std::string& path, const std::string& text) const {
    must(make_folders((*this / path).parent_path()));
    must(write_file(*this / path, text, Sync::no));
  }
  /// A record as a reader finds it.
  std::optional<StoredRecord> find(const std::string& id) { return must(must(vault_->read())->find(id)); }
  /// The output of the `git` program.
  std::string run_git(std::vector<std::string> arguments) const {
    return must(git::run_program(home_ / "vault", {.arguments = std::move(arguments)}));
  }

 private:
  TempFolder home_;
  size_t added_ = 0;
  std::unique_ptr<Vault> vault_;
};

}  // namespace memoor::vault
