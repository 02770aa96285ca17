#pragma once

// The REST routes. Each only translates between HTTP and a typed request. The parts must outlive the routes.
// server/server.cpp calls the `add_*_routes` functions, and schemas.cpp the `add_*_schemas` functions.

#include "rest/route_list.hpp"

namespace memoor {
class BulkWrites;
class ClosedNotes;
class Conflicts;
class ContextPacker;
class Controls;
class Decisions;
class Graph;
class Importer;
class Inbox;
class Profile;
class Projects;
class Purger;
class Readership;
class Repair;
class Searcher;
class StatusReporter;
class Syncer;
class Timeline;
class TransactionLog;
class VaultReader;
struct SyncStatus;
namespace access {
class Clients;
class OAuthConsent;
class OAuthTokens;
class SignIns;
}  // namespace access
namespace api {
class Metrics;
class Site;
}  // namespace api
namespace backup {
class Snapshots;
}  // namespace backup
namespace importers {
class MemoryFollower;
struct TranscriptTarget;
}  // namespace importers
namespace tidy {
class Tidy;
}  // namespace tidy
}  // namespace memoor

namespace memoor::rest {

void add_browse_routes(RouteList& list, const Searcher& searcher, const Timeline& timeline, const Graph& graph);
void add_backup_routes(RouteList& list, const backup::Snapshots& snapshots);
void add_client_routes(RouteList& list, const access::Clients& clients, access::AuditLog& audit);
void add_closed_routes(RouteList& list, const ClosedNotes& notes);
void add_context_routes(RouteList& list, const ContextPacker& packer);
void add_id_routes(RouteList& list, VaultReader& reader);
void add_oauth_routes(RouteList& list, access::OAuthConsent& consent, const access::OAuthTokens& tokens,
                      const api::Site& site);
void add_consent_routes(RouteList& list, access::OAuthConsent& consent, const api::Site& site);
void add_profile_routes(RouteList& list, const Profile& profile);
void add_project_routes(RouteList& list, Projects& projects, importers::MemoryFollower& follower);
void add_purge_routes(RouteList& list, const Purger& purger);
void add_read_routes(RouteList& list, const Reads& reads, const Recaller& recaller, const Graph& graph);
void add_readership_routes(RouteList& list, const Readership& readership);
void add_repair_routes(RouteList& list, const Repair& repair);
void add_transaction_routes(RouteList& list, const TransactionLog& log, const Decisions& decisions, const Inbox& inbox);
void add_conflict_routes(RouteList& list, const Conflicts& conflicts);
void add_session_routes(RouteList& list, const sessions::PastWork& past, const importers::TranscriptTarget& target);
void add_setup_routes(RouteList& list, const api::Site& site);
void add_sign_in_routes(RouteList& list, access::SignIns& sign_ins, const api::Site& site);
void add_status_routes(RouteList& list, const StatusReporter& reporter, const Purger& purger, Syncer& syncer,
                       bool trust_local);
void add_monitoring_routes(RouteList& list, const StatusReporter& reporter, const api::Metrics& metrics);
void add_control_routes(RouteList& list, const Controls& controls, const StatusReporter& reporter);
void add_sync_routes(RouteList& list, Syncer& syncer);
void add_tidy_routes(RouteList& list, tidy::Tidy& tidy);
void add_transfer_routes(RouteList& list, const Importer& importer, const importers::TranscriptTarget& transcripts,
                         const Reads& reads, VaultReader& reader);
void add_write_routes(RouteList& list, const Writes& writes, const BulkWrites& bulk);

/// The JSON Schemas that the routes' docs name, by name.
Json schemas();
void add_browse_schemas(Json& all);
void add_closed_notes_schemas(Json& all);
void add_consent_schemas(Json& all);
void add_id_schemas(Json& all);
void add_profile_schemas(Json& all);
void add_project_schemas(Json& all);
void add_purge_schemas(Json& all);
void add_readership_schemas(Json& all);
void add_repair_schemas(Json& all);
void add_session_schemas(Json& all);
void add_setup_schemas(Json& all);
void add_sign_in_schemas(Json& all);
void add_sync_schemas(Json& all);
void add_tidy_schemas(Json& all);
void add_transfer_schemas(Json& all);

Json sync_status_json(const SyncStatus& status);

}  // namespace memoor::rest
