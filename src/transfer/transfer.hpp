#pragma once

// Bringing many records in at once, and taking them out.

#include <functional>

#include "record/personal_details.hpp"
#include "server/service.hpp"

namespace memoor {

/// What became of an item: `present` means that the vault has it, or had it until the user changed or removed it.
enum class Arrival { added, pending, present, skipped };
inline constexpr std::array<std::string_view, 4> kArrivalNames = {"added", "pending", "present", "skipped"};
constexpr const auto& names_of(Arrival) { return kArrivalNames; }

/// JSON: `{status, transactions, results: [{outcome, id, code, cause, note, personal: {topic, excerpt,
/// kept_private}}]}`.
struct ImportReceipt {
  struct Item {
    Arrival outcome = Arrival::skipped;
    std::string id;
    /// Why it was skipped.
    std::optional<Error> cause;
    std::string note;
    /// Set for a new memory that holds one, and had no level of its own or of its folder to keep it private.
    std::optional<PersonalDetail> personal;
  };

  TransactionStatus status = TransactionStatus::applied;
  std::vector<std::string> transactions;
  std::vector<Item> results;
  /// Whether the items with a personal detail were left open.
  bool opens_personal = false;
};
Json to_json(const ImportReceipt& receipt);

/// The member of an exported line that holds the header's keys whose names a memory's own members take.
inline constexpr const char* kShadowedFields = "shadowed_fields";

/// A memory's JSON, with all that `import_records` needs to make the record again.
Json exported(const Memory& memory);

class Transfer {
 public:
  explicit Transfer(Core& core) : core_(core) {}

  /// Adds up to 1,000 `memories`, each shaped like a line of an export, in one transaction for each repository. It
  /// changes no record, and an item that is refused holds up no other. `scope`, `domain` and `user_id` replace those of
  /// the items, and `privacy` is their least. An item that names no level and holds a health or money detail
  /// becomes `sensitive`, unless `open_personal` is set. Also `reason` and `dry_run`.
  Result<ImportReceipt> import_records(const access::Client& caller, const Json& request) const;

  /// Writes a page of Markdown for each domain that has notes, piece by piece. It takes the filters of `Reads::list`,
  /// but stops at `internal`, keeps to one user and leaves out `sessions` unless asked otherwise.
  using Write = std::function<Result<>(std::string_view piece)>;
  Result<> export_pages(const access::Client& caller, const Json& request, const Write& write) const;

 private:
  Core& core_;
};

}  // namespace memoor
