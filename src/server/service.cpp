#include "access/oauth_limits.hpp"
#include "access/oauth_state.hpp"
#include "access/sign_in_store.hpp"
#include "doctor/damage_monitor.hpp"
#include "home/formats.hpp"
#include "home/places.hpp"
#include "inbox/inbox.hpp"
#include "memory/core.hpp"
#include "memory/review/notifier.hpp"
#include "memory/write/hand_edit_committer.hpp"
#include "support/format.hpp"
#include "sync/syncer.hpp"
#include "tidy/tidy.hpp"

namespace memoor {
namespace {

/// A folder that was restored from a backup can have any permissions. Some file systems have none to set.
Result<> make_private(const Path& folder) {
  TRY(make_folders(folder));
  std::error_code ignored;
  permissions(folder, std::filesystem::perms{0077}, std::filesystem::perm_options::remove, ignored);
  return {};
}

}  // namespace

Result<std::unique_ptr<Service>> Service::open(const ServiceOptions& options) {
  auto core = std::make_unique<Core>();
  core->options = options;
  const vault::Vault::Paths places = TRY(find_places(options));
  TRY(check_vault_is_there(places.vault, places.state));
  TRY(check_formats(places.vault, places.state));
  TRY(make_private(places.state));
  TRY(make_private(places.index));
  auto lock = TRY(try_lock_file(places.state / "service.lock"));
  if (!lock) {
    return fail(Code::already_exists, fmt("Another Memoor process is using {}.", places.state.parent_path().string()),
                "Stop it, or choose another `--home`.");
  }
  core->home_lock = *std::move(lock);
  TRY(mark_format(places.state));
  auto embedder = TRY(embedding::make_embedder(options.embedding));
  core->registry = TRY(access::Registry::open(places.state / "clients.db"));
  core->audit = TRY(access::AuditLog::open(places.state / "audit.db"));
  core->sign_ins = TRY(access::SignInStore::open(places.state / "sign-ins.db", options.lifetimes, *core->registry));
  core->oauth = std::make_unique<OAuthState>();
  core->oauth->store = TRY(access::OAuthStore::open(places.state / "oauth.db", options.lifetimes));
  TRY(cap_oauth_clients(*core));
  core->vault = TRY(vault::Vault::open(places));
  core->engine = TRY(search::Engine::open(places.index, {options.index_url, options.index_privacy, places.state},
                                          std::move(embedder),
                                          embedding::make_reranker(options.rerank, options.embedding.progress)));
  core->clashes = TRY(ConflictFinder::open(places.index / "clashes.db", *core->vault, *core->engine));
  core->writer = std::make_unique<Writer>(*core->vault, *core->engine);
  core->damage = std::make_shared<DamageMonitor>(*core->writer, places.vault, places.state / "private");
  core->notifier = std::make_unique<Notifier>(options.notify, *core->vault);
  core->inbox = std::make_shared<Inbox>(*core);
  core->syncer = std::make_shared<Syncer>(*core);
  core->tidier = TRY(start_tidier(*core, places.state / "tidy.db"));
  core->upkeep = std::jthread([&shared = *core](const std::stop_token& stop) { keep_up(shared, stop); });
  return std::unique_ptr<Service>(new Service(std::move(core)));
}

Service::Service(std::unique_ptr<Core> core) : core_(std::move(core)) {}

Service::~Service() = default;

const std::vector<std::string>& Service::created_files() const { return core_->vault->created_files(); }

bool Service::is_held() const { return !may_push(*core_->vault->policy()); }

}  // namespace memoor
