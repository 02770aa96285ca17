#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace memoor::search {

/// One text to search for.
struct MessagePart {
  enum class Kind {
    whole,
    /// A few sentences or lines of a long message.
    excerpt,
    /// A short message together with the turns before it.
    with_context,
  };

  std::string text;
  Kind kind = Kind::whole;
};

/// One vector for a whole page stands for none of its sentences, and one for `and his birthday?` stands for nobody. So
/// a long message is cut into a few excerpts, and a short one is also joined to its context. It gives at least one
/// part.
std::vector<MessagePart> split_message(std::string_view message, std::string_view context, bool is_hurried = false);

}  // namespace memoor::search
