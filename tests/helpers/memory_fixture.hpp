#pragma once

// The memory's parts, wired as the server wires them, over real Git in a temporary home. Search is by keywords only.

#include "helpers/testing.hpp"
#include "memory/read/reads.hpp"
#include "memory/read/recaller.hpp"
#include "memory/write/writes.hpp"
#include "record/secrets.hpp"
#include "record/submission.hpp"
#include "support/json.hpp"

namespace memoor {

/// Starts at the present time, and moves only when the test says so.
class TestClock : public WallClock {
 public:
  Instant now() const override { return time_; }
  void set(Instant time) { time_ = time; }
  void advance(std::chrono::seconds span) { set(now() + span); }

 private:
  std::atomic<Instant> time_ = memoor::now();
};

/// A made-up token. It is in two parts so that secret scanners pass this file.
inline const std::string kSecret = std::string("ghp") + "_k3Vq9ZrT1mXw7LcB5nHy2PdJ8sFa4GuE6oRi";

/// The `secret_scan` that a front end's parser gives a request with a secret in it.
inline Result<> failed_secret_scan() { return refuse_secrets({{"reason", kSecret}}, ""); }

/// A client that is named after its role. The owner is the person at this machine.
inline access::Client client_with(access::Role role) {
  if (role == access::Role::owner) return access::local_owner();
  return {.name = std::string(name_of(role)) + "-client", .role = role};
}

/// Only the tests of a part that links `memoor_read` can call `reads` and `recaller`. All tests can call `stored`.
class MemoryTest : public testing::Test {
 public:
  explicit MemoryTest(vault::Disk& disk = vault::Disk::real()) : vault(open_vault(disk)) { must(writer.refresh()); }

  Result<Receipts> submit(const access::Client& caller, const Json& body, const Envelope& envelope = {}) const {
    return writes.submit(caller, read_submission(envelope, body));
  }
  /// As `POST /v1/memory`. `fields` holds the body's other members.
  Result<Receipts> try_add(const access::Client& caller, const std::string& content, Json fields = Json::object(),
                           const std::string& key = {}) const {
    fields["content"] = content;
    return submit(caller, fields, {.form = Form::memory, .key = key});
  }
  /// The same, for a request that must not be refused.
  Receipt add(const access::Client& caller, const std::string& content, Json fields = Json::object()) const {
    return must(try_add(caller, content, std::move(fields))).results.at(0);
  }
  /// `UPDATE`, `SUPERSEDE` or `ARCHIVE` of the record as `seen` showed it.
  Result<Receipts> change(const access::Client& caller, const std::string& operation, const Receipt& seen,
                          Json fields = Json::object()) const {
    fields.update(
        {{"operation", operation}, {"record_id", seen.id}, {"expected_revision", seen.revision}, {"source", "test"}});
    fields.emplace("reason", "test");
    return submit(caller, fields, {.form = Form::change});
  }

  /// The saved record with this id, whoever may see it. A proposal is not saved.
  std::optional<vault::StoredRecord> stored(std::string_view id) { return must(must(reader.snapshot())->find(id)); }
  /// The same, for a record that must exist.
  Record record(std::string_view id) {
    const auto found = stored(id);
    if (!found) throw std::runtime_error("no record " + std::string(id));
    return found->record;
  }
  /// The last commit of the vault's Git.
  std::string head() { return must(must(reader.snapshot())->history().head(vault::RepoId::vault)); }

  /// Writes a file of the vault as an editor would, and waits until the catalog has the change.
  void edit_by_hand(const std::string& path, const std::string& text) {
    must(make_folders((vault->folder() / path).parent_path()));
    must(write_file(vault->folder() / path, text, Sync::no));
    must(writer.refresh(vault::Vault::Depth::signatures));
  }
  std::optional<std::string> vault_file(const std::string& path) const {
    return must(read_file(vault->folder() / path));
  }

  const access::Client owner = client_with(access::Role::owner);
  const access::Client write_client = client_with(access::Role::write);
  const access::Client add_client = client_with(access::Role::add);
  const access::Client propose_client = client_with(access::Role::propose);
  const access::Client read_client = client_with(access::Role::read);

  TempFolder folder;
  Home home{folder.path()};
  TestClock clock;
  std::unique_ptr<vault::Vault> vault;
  std::unique_ptr<access::Registry> registry = must(access::Registry::open(home.clients_db()));
  std::unique_ptr<access::AuditLog> audit = must(access::AuditLog::open(home.audit_db()));
  std::unique_ptr<search::Engine> engine = must(search::Engine::open(home.index(), {}, nullptr));
  VaultReader reader{*vault};
  Writer writer{*vault, *engine, reader};
  Pipeline pipeline{reader, writer, *registry, *audit};
  Writes writes{reader, *engine, writer, pipeline, {}};
  Reads reads{reader};
  Recaller recaller{reader, *engine, std::nullopt};

 private:
  std::unique_ptr<vault::Vault> open_vault(vault::Disk& disk) const {
    must(make_folders(home.state()));
    return must(vault::Vault::open({home.default_vault(), home}, disk, clock));
  }
};

}  // namespace memoor
