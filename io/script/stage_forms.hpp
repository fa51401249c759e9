// Stages have the same form if they differ only in their numbers. They then need the same terms and columns.
#pragma once

#include <optional>
#include <set>

#include "sim/text/document.hpp"

namespace mote {

/// Finds a few stages that stand for all those of a run, so that checking one more takes no longer as it
/// grows.
class StageForms {
 public:
  /// Returns the first stage of each form, the last stage and `next`, or nothing if `next` has a new form.
  /// `stages` must begin with those of the last call.
  std::optional<std::vector<Document>> stages_to_check(const std::vector<Document>& stages,
                                                       const Document& next);

 private:
  std::set<std::string> forms_;
  std::vector<Document> firsts_;
  size_t seen_ = 0;
  bool last_is_first_ = false;
};

}  // namespace mote
