#include "gateway/json_bytes.hpp"

#include <algorithm>

#include "support/json.hpp"
#include "support/text.hpp"

namespace memoor::gateway {

Result<JsonNode> read_object(std::string_view text, int levels) {
  constexpr int kMaxDepth = 500;
  constexpr size_t kMaxNodes = 500'000;
  const size_t start = text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  auto root =
      scan_json(text.substr(start), '{', {.max_depth = kMaxDepth, .kept_depth = levels, .max_nodes = kMaxNodes});
  if (root) return *std::move(root);
  if (root.error().is_over_limit) {
    return fail(Code::too_large,
                msg("gateway.json_too_large", "The JSON nests deeper than {} levels or has over {} values.", kMaxDepth,
                    kMaxNodes));
  }
  return fail(Code::invalid_request,
              msg("gateway.not_an_object", "The body is not a JSON object: it goes wrong at byte {}.",
                  start + root.error().offset + 1),
              msg("gateway.send_plain_json", "Send JSON in UTF-8, not compressed."));
}

void Splice::replace(std::string_view part, std::string bytes) { changes_.emplace_back(part, std::move(bytes)); }

void Splice::extend(const JsonNode& string, std::string_view text) {
  const std::string literal = json_string(text);
  replace(string.bytes.substr(string.bytes.size() - 1, 0), literal.substr(1, literal.size() - 2));
}

void Splice::append(const JsonNode& parent, std::string_view json) {
  replace(parent.bytes.substr(parent.bytes.size() - 1, 0), fmt("{}{}", parent.children.empty() ? "" : ",", json));
}

void Splice::set(const JsonNode& object, std::string_view name, std::string json) {
  const JsonNode& old = object[name];
  if (old.bytes.empty()) return append(object, fmt("{}:{}", json_string(name), json));
  replace(old.bytes, std::move(json));
}

std::string Splice::result() const {
  auto changes = changes_;
  std::ranges::stable_sort(changes, {}, [](const auto& change) { return change.first.begin(); });
  std::string text;
  auto copied = text_.begin();
  for (const auto& [part, bytes] : changes) {
    text.append(copied, part.begin()).append(bytes);
    copied = part.end();
  }
  text.append(copied, text_.end());
  return text;
}

std::string json_string(std::string_view text) { return dump(Json(text)); }

}  // namespace memoor::gateway
