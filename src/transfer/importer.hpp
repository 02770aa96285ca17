#pragma once

#include <variant>

#include "memory/write/pipeline.hpp"
#include "record/personal_details.hpp"
#include "transfer/exported_version.hpp"

namespace memoor {

struct ImportItem {
  /// Only an owner may send a whole record. Other clients send an `ADD`, so they cannot set what the server sets.
  std::variant<Record, Transaction> memory;
  /// For `Record::other_fields`.
  std::string other_fields;
  /// The Memoor page that it was exported from, and the file of notes that it was read from. Each may be empty.
  std::string path, source_path;
  /// Whether it has a date that can distinguish it from another item with the same words.
  bool has_date = false;
  bool has_privacy = false;

  struct Reading {
    std::string title, content;
  };
  /// What else an ambiguous line of a list could mean. The item is present if any of these was imported.
  std::vector<Reading> other_readings;
  /// Newest first, starting with the memory itself. A version that could not be read comes as its error.
  std::vector<Result<ExportedVersion>> history;
};

struct ImportRequest {
  /// An item that could not be parsed comes as its error, and is skipped.
  std::vector<Result<ImportItem>> items;
  std::string reason;
  bool dry_run = false;
  /// If false, an item that has no privacy level and holds a health or money detail becomes `sensitive`.
  bool open_personal = false;
  Privacy min_privacy = Privacy::open;
};

/// `present` means that the vault has the item, or had it until the user changed or removed it.
enum class ImportOutcome { added, pending, present, skipped };
inline constexpr std::array<std::string_view, 4> kImportOutcomeNames = {"added", "pending", "present", "skipped"};
constexpr const auto& names_of(ImportOutcome) { return kImportOutcomeNames; }

struct ImportReceipt {
  struct Item {
    ImportOutcome outcome = ImportOutcome::skipped;
    std::string id;
    /// Why it was skipped.
    std::optional<Error> cause;
    Message note;
    /// Set for a new memory with a personal detail, if neither the item nor its folder set a privacy level.
    std::optional<PersonalDetail> personal;
    /// For a new memory: its fields as they are saved, without its text, and with a date only if it brought one.
    std::optional<Record> fields;
  };

  TransactionStatus status = TransactionStatus::applied;
  std::vector<std::string> transactions;
  std::vector<Item> results;
  /// Whether the items with a personal detail were left open.
  bool opens_personal = false;
};

/// Adds many memories at once. An import is safe to repeat. Any thread but the writer's may call it.
class Importer {
 public:
  Importer(const VaultReader& reader, const Pipeline& pipeline, const access::Registry& registry)
      : reader_(reader), pipeline_(pipeline), registry_(registry) {}

  /// Adds the items that the vault lacks, in one transaction for each repository. A refused item does not stop others.
  Result<ImportReceipt> import_items(const access::Client& caller, Result<ImportRequest> request) const;

 private:
  const VaultReader& reader_;
  const Pipeline& pipeline_;
  const access::Registry& registry_;
};

}  // namespace memoor
