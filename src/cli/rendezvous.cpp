#include "cli/rendezvous.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "cli/reply.hpp"
#include "support/crypto.hpp"
#include "support/format.hpp"

namespace memoor::cli {
namespace {

using namespace std::chrono_literals;

/// Long enough for an owner to read a large vault, or to finish the writes that it accepted.
constexpr auto kLockPatience = 2min;

Result<Descriptor> wait_for_lock(const Path& file) {
  if (auto lock = TRY(try_lock_file(file, kLockPatience))) return *std::move(lock);
  return fail(Code::unavailable, fmt("Another Memoor process holds {} and does not answer.", file.string()),
              "If one is suspended or stuck, resume or end it.");
}

}  // namespace

std::unexpected<Error> served_by(const OwnerNote& server, std::string hint) {
  return fail(Code::already_exists,
              fmt("Memoor is already running for this home: process {} serves {} at {}.", server.process,
                  server.vault.string(), server.url),
              std::move(hint));
}

Result<Rendezvous> Rendezvous::open(const Path& home) {
  Path folder = home / "state" / "run";
  TRY(make_folders(folder));
  Descriptor handle(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  // Whoever reaches the socket is the owner, so a folder restored from a backup must become private again.
  if (!handle || ::fchmod(handle.get(), 0700) != 0) return file_error("open", folder);
  return Rendezvous(std::move(folder), std::move(handle));
}

Path Rendezvous::socket(const Path& vault) const {
  const std::string name = sha256(vault.native()).substr(0, 12) + ".sock";
  Path direct = folder_ / name;
  // A socket's address holds about 100 bytes. An open folder has a short name as well, on Linux.
  return direct.native().size() < sizeof(sockaddr_un::sun_path) - 1
             ? direct
             : Path(fmt("/proc/self/fd/{}/{}", handle_.get(), name));
}

std::optional<OwnerNote> Rendezvous::find_owner(http::Client& client) const {
  const auto note = parse_json(read_file(folder_ / "owner.json").value_or(std::nullopt).value_or(""));
  if (!note) return std::nullopt;
  OwnerNote owner{static_cast<int64_t>(count_of(*note, "process")), text_of(*note, "vault"), text_of(*note, "url"),
                  text_of(*note, "settings"), member(*note, "skips_model") == true};
  if (!client.send({.url = fmt("{}/healthz", kLocalOrigin), .socket = socket(owner.vault)})) return std::nullopt;
  return owner;
}

Result<Descriptor> Rendezvous::take_turn() const { return wait_for_lock(folder_ / "turn.lock"); }

Result<Descriptor> Rendezvous::take_over(const std::optional<OwnerNote>& owner) const {
  if (owner) {
    // It may be leaving already, so the lock is the only answer that counts.
    std::ignore = http::Client().send(
        {.method = "POST", .url = fmt("{}/local/yield", kLocalOrigin), .socket = socket(owner->vault)});
  }
  Descriptor lock = TRY(wait_for_lock(folder_ / "owner.lock"));
  ::unlink((folder_ / "owner.json").c_str());
  return lock;
}

Result<> Rendezvous::announce(const OwnerNote& owner) const {
  const Json note = {{"process", owner.process},
                     {"vault", owner.vault.string()},
                     {"url", owner.url},
                     {"settings", owner.settings},
                     {"skips_model", owner.skips_model}};
  return write_file(folder_ / "owner.json", dump(note), Sync::no);
}

}  // namespace memoor::cli
