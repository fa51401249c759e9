#pragma once

#include <map>

#include "kernels/core/errors.hpp"
#include "sim/model/system.hpp"
#include "sim/structure/type_table.hpp"
#include "sim/text/text_input.hpp"

namespace mote {

/// Collects the types that a file mentions into its structure's labels.
class LabelIndex {
 public:
  explicit LabelIndex(Structure& structure) : labels_(structure.labels) {}

  /// The label for a type as the present line spells it.
  int32_t operator()(std::string_view text, const LineReader& lines) {
    if (const auto known = index_.find(text); known != index_.end()) return known->second;
    if (labels_.size() == max_types) {
      lines.fail("there are more than " + std::to_string(max_types) + " types");
    }
    const std::optional<int64_t> number = parse_integer(text);
    if (!number && parse_real(text))
      lines.fail("a type must be a whole number or a name, not " + shown(text));
    const std::string spelling = number ? std::to_string(*number) : std::string(text);
    if (const auto known = index_.find(spelling); known != index_.end()) return known->second;
    try {
      labels_.push_back(parse_type_label(spelling));
    } catch (const InputError& error) {
      lines.fail(error.what());
    }
    return index_[spelling] = static_cast<int32_t>(labels_.size()) - 1;
  }

 private:
  std::vector<TypeLabel>& labels_;
  std::map<std::string, int32_t, std::less<>> index_;
};

}  // namespace mote
