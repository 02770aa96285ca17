#pragma once

#include "access/clients.hpp"
#include "access/read_log.hpp"
#include "memory/read/reads.hpp"

namespace memoor {

struct ReadListRequest {
  /// Empty means any. `client` is the name that it writes under.
  std::string client, record;
  PageRequest page;
  /// How many memories of each entry to give.
  size_t max_memories = 3;
};

/// An entry of the read log, with its memories as they are now.
struct ReadReport {
  struct Item {
    std::string id;
    /// Unset if the vault no longer has it.
    std::optional<Memory> memory;
    bool is_of_profile = false;
    /// Whether the owner has since kept it from this client.
    bool is_withheld = false;
  };

  access::ReadEntry entry;
  /// Those of the profile come last.
  std::vector<Item> items;
};

struct RecordReader {
  access::ReadCount count;
  bool is_withheld = false;
};

/// Shows the owner who was given which memories, and keeps a memory from a client. Any thread but the writer's may
/// call it.
class Readership {
 public:
  Readership(VaultReader& reader, access::ReadLog& log, access::Registry& registry, const access::Clients& clients)
      : reader_(reader), log_(log), registry_(registry), clients_(clients) {}

  /// Newest first.
  Result<Listing<ReadReport>> list(const access::Client& caller, const Result<ReadListRequest>& request) const;
  Result<ReadReport> get(const access::Client& caller, std::string_view number) const;

  /// The clients that were given the record, and those that it is kept from.
  Result<std::vector<RecordReader>> readers_of(const access::Client& caller, std::string_view id) const;

  /// The records that are kept from a client.
  Result<std::vector<Memory>> withheld_from(const access::Client& caller, std::string_view client) const;
  /// A withheld record does not exist for that client, and nor do its earlier versions.
  Result<> set_withheld(const access::Client& caller, std::string_view client, const Result<std::string>& id,
                        bool is_withheld) const;

  /// For a purge: leaves no trace of the ids that neither the vault nor its history has.
  Result<> erase_unknown() const;

  std::optional<std::chrono::seconds> retention() const { return log_.retention(); }

 private:
  Result<ReadReport> report_on(access::ReadEntry entry, const std::string& first, size_t max_memories) const;

  VaultReader& reader_;
  access::ReadLog& log_;
  access::Registry& registry_;
  const access::Clients& clients_;
  Reads reads_{reader_};
};

}  // namespace memoor
