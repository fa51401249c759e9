#pragma once

#include "io/formats/common/file_format.hpp"
#include "sim/text/text_input.hpp"

namespace mote {

/// Every rank parses and checks every row of a text file, and keeps only its share. Rows go by their ids if
/// they have any, so that two with the same one meet.
class RowSieve {
 public:
  RowSieve(const LineReader& lines, Structure& structure) : lines_(lines), structure_(structure) {}

  /// Call when the present line has been appended. Returns whether it stays.
  bool sift_last() {
    const bool has_id = !structure_.id.empty();
    const int64_t row = rows_++;
    if (lines_.share().owns_id(has_id ? structure_.id.back() : row)) {
      if (has_id) id_lines_.push_back(lines_.number());
      if (!has_id && lines_.share().ranks > 1) structure_.row.push_back(row);
      return true;
    }
    const auto drop = [size = structure_.size()](auto& values) {
      if (values.size() == size) values.pop_back();
    };
    structure_.for_each_array(drop);
    drop(structure_.force);
    for (auto& field : structure_.other_fields) drop(field.second);
    return false;
  }

  /// Whoever has kept them.
  int64_t rows() const { return rows_; }
  void check_ids() const { check_unique_ids(structure_.id, id_lines_, lines_.name()); }

 private:
  const LineReader& lines_;
  Structure& structure_;
  int64_t rows_ = 0;
  std::vector<int64_t> id_lines_;
};

}  // namespace mote
