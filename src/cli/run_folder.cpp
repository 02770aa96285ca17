#include "cli/run_folder.hpp"

#include <cstdio>

#include "cli/connection.hpp"
#include "cli/terminal.hpp"
#include "platform/child_process.hpp"
#include "support/crypto.hpp"
#include "support/text.hpp"

namespace memoor::cli {
namespace {

using namespace std::chrono_literals;

/// Long enough for an owner to read a large vault, or to finish the writes that it accepted.
constexpr auto kLockTimeout = 2min;

Result<Descriptor> wait_for_lock(const Path& file) {
  if (auto lock = TRY(try_lock_file(file, kLockTimeout))) return *std::move(lock);
  return fail(Code::unavailable, fmt("Another Memoor process holds {} and does not answer.", file.string()),
              "If one is suspended or stuck, resume or end it.");
}

std::string socket_name(const Path& vault) { return sha256(vault.native()).substr(0, 12) + ".sock"; }

}  // namespace

std::unexpected<Error> already_served_error(const OwnerInfo& server, std::string hint) {
  return fail(Code::already_exists,
              fmt("Memoor is already running for this home: process {} serves {} at {}.", server.process,
                  server.vault.string(), server.url),
              std::move(hint));
}

Result<RunFolder> RunFolder::open(const Home& home) {
  Path folder = home.run_folder();
  TRY(make_folders(folder));
  // Anyone who can open the socket acts as the user, so a folder restored from a backup must become private again.
  std::error_code error;
  constexpr auto kPrivate = std::filesystem::perms::owner_all;
  if (TRY(file_status(folder)).permissions != kPrivate) permissions(folder, kPrivate, error);
  if (error) return file_error("open", folder, error);
  SocketPath socket = TRY(SocketPath::of(folder / socket_name("")));
  return RunFolder(std::move(folder), std::move(socket));
}

Path RunFolder::socket(const Path& vault) const { return any_socket_.path.parent_path() / socket_name(vault); }

std::optional<OwnerInfo> RunFolder::find_owner(http::Client& client) const {
  const auto note = parse_json(read_file(folder_ / "owner.json").value_or(std::nullopt).value_or(""));
  if (!note) return std::nullopt;
  OwnerInfo owner{static_cast<int64_t>(count_of(*note, "process")), text_of(*note, "vault"), text_of(*note, "url"),
                  text_of(*note, "settings"), member(*note, "skips_model") == true};
  if (!client.send({.url = fmt("{}/healthz", kLocalOrigin), .socket = socket(owner.vault)})) return std::nullopt;
  return owner;
}

Result<Descriptor> RunFolder::lock_startup() const { return wait_for_lock(folder_ / "turn.lock"); }

Result<Descriptor> RunFolder::take_over(const std::optional<OwnerInfo>& owner) const {
  if (owner) {
    // The owner may be exiting already, so we ignore its reply and wait for its lock.
    std::ignore = http::Client().send(
        {.method = "POST", .url = fmt("{}/local/yield", kLocalOrigin), .socket = socket(owner->vault)});
  }
  Descriptor lock = TRY(wait_for_lock(folder_ / "owner.lock"));
  std::error_code ignored;
  std::filesystem::remove(folder_ / "owner.json", ignored);
  return lock;
}

Result<> RunFolder::publish_owner(const OwnerInfo& owner) const {
  const Json note = {{"process", owner.process},
                     {"vault", owner.vault.string()},
                     {"url", owner.url},
                     {"settings", owner.settings},
                     {"skips_model", owner.skips_model}};
  return write_file(folder_ / "owner.json", dump(note), Sync::no);
}

Result<> start_in_background(const std::string& program, const Path& home, const OwnerInfo& wanted, const Path& log) {
  std::vector<std::string> command = {
      executable_path().value_or(program), std::string(kOwnCommand), "--home", home, "--vault", wanted.vault};
  if (wanted.skips_model) command.emplace_back(kSkipModelFlag);
  const Descriptor log_file = TRY(create_log_file(log));
  Pipe answer = TRY(open_pipe());
  // The child calls `daemonize`, so this returns at once and leaves no zombie. The daemon then answers on the pipe.
  const auto child = TRY(run_process({.command = command, .output = answer.write_end.get(), .errors = log_file.get()}));
  if (child.start_error) return file_error("run", command.front(), child.start_error);
  answer.write_end = Descriptor();
  const auto outcome = parse_json(TRY(read_all(answer.read_end.get(), "the new process's answer")));
  if (!outcome) {
    return fail(Code::internal, "The process that was to open the vault ended without a word.",
                fmt("See {}, or run `memoor serve` to watch it start.", log.string()));
  }
  if (outcome->contains("error")) return std::unexpected(error_in(*outcome));
  return {};
}

void report_startup(const Result<>& outcome) {
  print(dump(outcome ? Json::object() : to_json(outcome.error())));
  std::fflush(stdout);
  discard_standard_output();
  // The command that started this process may have ended, which is not an error here.
  std::clearerr(stdout);
}

}  // namespace memoor::cli
