// The profile, guides and records that a person can attach to a chat.

#include "access/read_log.hpp"
#include "http/message.hpp"
#include "mcp/methods.hpp"
#include "mcp/notes.hpp"
#include "memory/read/reads.hpp"
#include "memory/readable_memory.hpp"
#include "record/layout.hpp"
#include "support/text.hpp"

namespace memoor::mcp {
namespace {

constexpr size_t kListedRecords = 100;
constexpr size_t kPreviewTokens = 25;
constexpr std::string_view kProfileUri = "memoor://profile";
constexpr std::string_view kMarkdown = "text/markdown";
constexpr std::string_view kJson = "application/json";

struct Guide {
  std::string_view path;
  std::string_view description;

  std::string uri() const { return fmt("memoor://guide/{}", path); }
};

constexpr auto kGuides = std::to_array<Guide>({
    {kIndexPath, "The memory's domains, what belongs in each, and how to read and propose"},
    {kPolicyPath, "What deserves keeping, what needs approval, and how conflicts end"},
});

Json describe_resource(const char* address_key, std::string_view address, std::string_view name,
                       std::string_view description, std::string_view type) {
  return {{address_key, address}, {"name", name}, {"description", description}, {"mimeType", type}};
}

Json contents(std::string_view uri, std::string_view type, std::string_view text) {
  const Json content = {{"uri", uri}, {"mimeType", type}, {"text", text}};
  return {{"contents", Json::array({content})}};
}

Result<Json> read(const Context& context, std::string_view uri) {
  if (const auto* guide = std::ranges::find(kGuides, uri, &Guide::uri); guide != kGuides.end()) {
    return contents(uri, kMarkdown, TRY(context.reads.root_page(context.caller, guide->path)));
  }
  if (uri == kProfileUri) return contents(uri, kJson, dump(TRY(run_profile(context, Json::object()))));
  if (!uri.starts_with(kRecordUri)) {
    return fail(Code::not_found, msg("mcp.no_resource", "There is no resource {}.", quote(uri)),
                msg("mcp.list_resources", "`resources/list` lists them."));
  }
  const Memory memory =
      TRY(context.reads.get(context.caller, TRY(http::percent_decode(uri.substr(kRecordUri.size())))));
  context.read_log.add(context.caller, access::ReadKind::fetch, {{memory.record.id}});
  return contents(uri, kJson, dump(whole_note(memory, 0, SIZE_MAX)));
}

}  // namespace

Answer list_resources(const Context& context, const Json&) {
  Json result;
  Json& resources = result["resources"];
  if (context.caller.gets_profile) {
    resources.push_back(describe_resource("uri", kProfileUri, "profile",
                                          "Who the user is, their hard limits, and how they want answers", kJson));
  }
  for (const Guide& guide : kGuides)
    resources.push_back(describe_resource("uri", guide.uri(), guide.path, guide.description, kMarkdown));

  const auto listing = context.reads.list(context.caller, {.page = {.limit = kListedRecords}});
  // A client may give up on a server whose list fails, so during the first scan no records are listed.
  if (!listing && listing.error().code == Code::unavailable) return result;
  access::GivenIds given;
  for (const Memory& memory : TRY(listing).items) {
    const Record& record = memory.record;
    given.found.push_back(record.id);
    resources.push_back(describe_resource("uri", record_uri(record.id), record.id,
                                          fenced_excerpt(titled_text(as_readable(memory).record), kPreviewTokens),
                                          kJson));
  }
  context.read_log.add(context.caller, access::ReadKind::list, given);
  return result;
}

Answer list_templates(const Context&, const Json&) {
  Json result;
  result["resourceTemplates"].push_back(
      describe_resource("uriTemplate", fmt("{}{{id}}", kRecordUri), "record", "Any memory, by its id", kJson));
  return result;
}

Answer read_resource(const Context& context, const Json& params) {
  const Json& uri = member(params, "uri");
  if (!uri.is_string()) return fault(RpcCode::invalid_params, "`uri` must be a string.");
  auto result = read(context, uri.get_ref<const std::string&>());
  if (result) return *std::move(result);
  Fault failure(result.error());
  if (result.error().code == Code::not_found) failure.code = RpcCode::resource_not_found;
  failure.data["uri"] = uri;
  return std::unexpected(std::move(failure));
}

}  // namespace memoor::mcp
