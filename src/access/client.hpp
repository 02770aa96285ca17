#pragma once

#include <optional>
#include <string>
#include <vector>

#include "record/record.hpp"

namespace memoor::access {

/// Each role includes the rights of the roles before it.
enum class Role { read, propose, add, write, owner };
inline constexpr std::array<std::string_view, 5> kRoleNames = {"read", "propose", "add", "write", "owner"};
constexpr const auto& names_of(Role) { return kRoleNames; }

/// How a record bears on the package of a monorepo that a client works in, from least to most.
enum class PackageFit : uint8_t { other, neutral, same };

/// What a record's rank is multiplied by.
constexpr float weight_of(PackageFit fit) { return std::array{0.5F, 1.0F, 2.0F}.at(static_cast<size_t>(fit)); }

/// The checkout that a request comes from. All empty if it names none.
struct Workplace {
  std::string scope;
  /// What new records of that scope get as `project_repository` and `project_package`.
  std::string repository, package;

  PackageFit fit_of(const Record& record) const;
};

/// Whoever makes a request, and their limits. An owner has none.
struct Client {
  /// The author of its writes. The name also decides which transactions, proposals and idempotency keys are its own,
  /// so a home never reuses a name: a client that takes a revoked client's name gets a number, as in `cursor~2`.
  std::string name;
  Role role = Role::read;
  /// Empty means any.
  std::string user;
  std::vector<std::string> domains;
  std::vector<std::string> scopes;
  /// The scope of a request that names none.
  std::string default_scope;
  /// The most private level that it may see.
  Privacy privacy = Privacy::internal;
  /// Whether its chats start with the profile. If not, it can still recall those records.
  bool gets_profile = true;
  /// The ids of single records that the owner keeps from it.
  std::vector<std::string> withheld;

  std::optional<Instant> expires_at;
  std::optional<Instant> created_at;
  std::optional<Instant> last_used_at;
  std::optional<Instant> revoked_at;

  /// The hash of the token that authenticated it, directly or through a sign-in. Empty if there was no token.
  std::string token_hash;
  /// The id of the sign-in that authenticated it, if any.
  std::string sign_in;
  /// Whether it connects by OAuth. Only `Clients::list` and `Clients::update` set this.
  bool by_oauth = false;
  /// Of this request only.
  Workplace workplace;

  /// The name without its number, by which the owner lists and manages it.
  std::string listed_name() const;
  bool is_owner() const { return role == Role::owner; }
  /// Neither revoked nor expired.
  bool is_live(Instant time) const { return !revoked_at && time < expires_at.value_or(Instant::max()); }
  bool allows_user(std::string_view user_id) const;
  bool allows_domain(std::string_view domain) const;
  bool allows_scope(std::string_view scope) const;
  bool sees(std::string_view user_id, std::string_view scope, std::string_view domain, Privacy level) const;
  bool sees(const Record& record) const;
};

/// Separates a client's name from its number. A name that the owner chooses cannot contain it.
inline constexpr char kNumberMark = '~';

/// Every token starts with this.
inline constexpr std::string_view kTokenPrefix = "mmr_";

/// The name under which Memoor's own background tasks write.
inline constexpr std::string_view kUpkeepName = "memoor";

/// The person at this machine, on the private socket. Named `owner`.
Client local_owner();

/// A program on this machine that has no token of its own: the `write` role. Named `local`.
Client local_client();

/// `forbidden`, naming the role needed, unless the client has at least that role.
Result<> require_role(const Client& client, Role least, std::string_view action);

}  // namespace memoor::access
