#include "io/script/stage_forms.hpp"

#include <cctype>

namespace mote {
namespace {

/// A quantity with a unit is text that starts with its number. A name may do so too, but has no space.
bool is_number(const Document& value) {
  const size_t start = value.scalar.find_first_not_of("+-.");
  return start != std::string::npos && std::isdigit(static_cast<unsigned char>(value.scalar[start])) != 0 &&
         (value.kind == Document::Kind::literal || value.scalar.find(' ') != std::string::npos);
}

Document without_numbers(Document value) {
  if (is_number(value)) value.scalar = "0";
  for (Document& item : value.items) item = without_numbers(std::move(item));
  return value;
}

}  // namespace

std::optional<std::vector<Document>> StageForms::stages_to_check(const std::vector<Document>& stages,
                                                                 const Document& next) {
  for (; seen_ < stages.size(); ++seen_) {
    last_is_first_ = forms_.insert(to_json(without_numbers(stages[seen_]))).second;
    if (last_is_first_) firsts_.push_back(stages[seen_]);
  }
  if (!forms_.contains(to_json(without_numbers(next)))) return std::nullopt;
  std::vector<Document> few = firsts_;
  if (!last_is_first_) few.push_back(stages.back());
  few.push_back(next);
  return few;
}

}  // namespace mote
