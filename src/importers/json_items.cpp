#include "importers/json_items.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "support/text.hpp"
#include "text/code_fences.hpp"

namespace memoor::importers {
namespace {

constexpr size_t kMaxItemBytes = size_t{32} << 20;
constexpr size_t kMaxDepth = 64;
/// Parsing time grows faster than the number of members.
constexpr size_t kMaxMembers = 10'000;
constexpr size_t kMaxValues = 1'000'000;
constexpr int kEnd = -1;

constexpr auto kListKeys =
    std::to_array<std::string_view>({"results", "memories", "entities", "relations", "conversations",
                                     "memory_categories", "status_history", "access_controls"});
/// An object with one of these keys is an item, not a wrapper, even if it also has one of `kListKeys`.
constexpr auto kItemKeys = std::to_array<std::string_view>({"id", "content", "memory"});

bool is_one_of(int byte, std::string_view bytes) { return byte != kEnd && bytes.contains(static_cast<char>(byte)); }

/// Unlike `scan_json`, this reads a stream that need not fit in memory, and goes on after a broken item.
class ItemSplitter {
 public:
  ItemSplitter(const Reader& reader, const std::function<Result<bool>(const JsonItem&)>& visit)
      : reader_(reader), visit_(visit), buffer_(65'536) {}

  Result<> scan() {
    for (int byte = next_token(); byte != kEnd && !stopped_; byte = next_token()) {
      JsonItem item{.line = line_};
      if (byte == '[') {
        TRY(read_list_items(""));
        continue;
      }
      if (byte == '{') {
        TRY(read_container(item));
      } else {
        while (peek() != kEnd && peek() != '\n') copy_byte(item);
        // JSON that was copied from a chat comes in a code fence.
        if (read_fence(item.text)) continue;
        item.error = Error{Code::invalid_request, msg("import.line_not_an_object", "This line is not a JSON object.")};
      }
      TRY(emit(item));
    }
    return state_;
  }

 private:
  int peek() {
    if (at_ == size_) {
      const auto count = state_ ? reader_(buffer_) : 0;
      if (!count) state_ = std::unexpected(count.error());
      at_ = 0;
      size_ = count.value_or(0);
      if (size_ == 0) return kEnd;
    }
    return static_cast<unsigned char>(buffer_[at_]);
  }

  /// Requires that `peek` has found a byte.
  char take() {
    if (buffer_[at_] == '\n') ++line_;
    return buffer_[at_++];
  }

  /// Skips the bytes between items: white space, commas, and the byte order marks of concatenated files.
  int next_token() {
    while (is_one_of(peek(), " \t\r\n,\xEF\xBB\xBF")) take();
    return peek();
  }

  void copy_byte(JsonItem& item) {
    const char byte = take();
    if (item.error) return;
    item.text += byte;
    if (item.text.size() > kMaxItemBytes)
      item.error = Error{Code::too_large, msg("import.item_too_large", "The item is larger than 32 MiB.")};
  }

  Result<> emit(const JsonItem& item) {
    TRY(state_);
    if (!stopped_) stopped_ = !TRY(visit_(item));
    return {};
  }

  Result<> truncation_error() const {
    TRY(state_);
    return fail(Code::invalid_request, msg("import.json_cut_short", "The JSON ends in the middle, at line {}.", line_),
                msg("import.export_again",
                    "The file is cut short, or a bracket or quote is missing. Export or download it again."));
  }

  Result<> read_list_items(const std::string& key) {
    take();
    for (size_t number = 1; !stopped_; ++number) {
      if (next_token() == kEnd) return truncation_error();
      if (peek() == ']') {
        take();
        break;
      }
      JsonItem item{.line = line_, .number = number, .list = key};
      TRY(read_value(item));
      TRY(emit(item));
    }
    return {};
  }

  /// Copies a string into the item. With `ends_with_line`, stops and returns false at a line end inside the string.
  bool read_string(JsonItem& item, bool ends_with_line) {
    copy_byte(item);
    for (int byte = peek(); byte != kEnd; byte = peek()) {
      if (byte == '\n' && ends_with_line) return false;
      copy_byte(item);
      if (byte == '"') break;
      if (byte == '\\' && peek() != kEnd && peek() != '\n') copy_byte(item);
    }
    return true;
  }

  Result<> read_value(JsonItem& item) {
    if (peek() == '{' || peek() == '[') return read_container(item);
    if (peek() == '"') {
      read_string(item, false);
      return {};
    }
    copy_byte(item);
    while (peek() != kEnd && !is_one_of(peek(), ",]\n")) copy_byte(item);
    return {};
  }

  Result<> read_container(JsonItem& item) {
    const auto refuse = [&](const Message& message) {
      if (!item.error) item.error = Error{Code::too_large, message};
    };
    std::array<size_t, kMaxDepth + 1> members{};
    size_t depth = 0, values = 0;
    std::string key;
    bool may_be_wrapper = item.list.empty() && peek() == '{';
    do {
      const int byte = peek();
      // An incomplete line of JSON Lines becomes an item anyway, so that the parser can describe the error.
      const bool is_line = item.number == 0 && line_ == item.line && !item.is_wrapper;
      if (byte == kEnd) return item.number == 0 && !item.is_wrapper ? state_ : truncation_error();
      if (byte == '"') {
        const size_t start = item.text.size();
        if (!read_string(item, is_line)) break;
        if (depth == 1 && !item.error)
          key = item.text.substr(start + 1, std::min<size_t>(item.text.size() - start - 2, 32));
        continue;
      }
      if (byte == '[' && depth == 1 && may_be_wrapper && std::ranges::contains(kListKeys, key)) {
        TRY(read_list_items(key));
        item.text += "[]";
        item.is_wrapper = true;
        continue;
      }
      copy_byte(item);
      if (byte == '{' || byte == '[') {
        if (++depth > kMaxDepth) refuse(msg("import.item_too_deep", "The item nests more than 64 levels deep."));
        members[std::min(depth, kMaxDepth)] = 0;
      } else if (byte == '}' || byte == ']') {
        --depth;
      } else if (byte == ',') {
        if (++members[std::min(depth, kMaxDepth)] >= kMaxMembers || ++values >= kMaxValues) {
          refuse(msg("import.item_too_wide",
                     "The item has more than 10,000 values in one list or object, or a million in all."));
        }
      } else if (byte == ':' && depth == 1) {
        may_be_wrapper = may_be_wrapper && !std::ranges::contains(kItemKeys, key);
      } else if (byte == '\n' && is_line && peek() == '{') {
        break;
      }
    } while (depth > 0 && !stopped_);
    return {};
  }

  const Reader& reader_;
  const std::function<Result<bool>(const JsonItem&)>& visit_;
  std::vector<char> buffer_;
  size_t at_ = 0, size_ = 0, line_ = 1;
  Result<> state_;
  bool stopped_ = false;
};

}  // namespace

Result<Json> JsonItem::parse() const {
  if (error) return std::unexpected(*error);
  return parse_json(text).transform_error([](Error failure) {
    // The parser counts from the item's start, not from the file's.
    if (const Json form = failure.message.keyed(); form["key"] == "json.invalid") {
      failure.message =
          msg("import.invalid_json", "The JSON is not valid: {}.", form["args"].back().get<std::string>());
    }
    failure.hint = {};
    return failure;
  });
}

Result<> each_json_item(const Reader& reader, const std::function<Result<bool>(const JsonItem&)>& visit) {
  return ItemSplitter(reader, visit).scan();
}

}  // namespace memoor::importers
