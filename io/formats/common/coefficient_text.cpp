#include "io/formats/common/coefficient_text.hpp"
#include "sim/model/pair_hint.hpp"
#include "sim/text/text_input.hpp"

namespace mote {

void add_coefficient_row(Coefficients& coefficients, std::string_view heading, std::vector<std::string> types,
                         std::span<const std::string_view> words) {
  Coefficients::Row& row =
      coefficients.rows.emplace_back(Coefficients::Row{std::move(types), bare_style(heading)});
  const bool names_style = !words.empty() && words.front().find_first_of("0123456789+-.") != 0;
  if (row.style == "hybrid" || row.style == "hybrid/overlay" || (row.style.empty() && names_style)) {
    coefficients.styles =
        row.style == "hybrid/overlay" ? Coefficients::Styles::overlaid : Coefficients::Styles::by_type;
    row.style = names_style ? bare_style(words.front()) : "";
    words = words.subspan(names_style ? 1 : 0);
  }
  for (; !words.empty() && parse_real(words.front()); words = words.subspan(1))
    row.values.push_back(*parse_real(words.front()));
  row.rest = fmt::format("{}", fmt::join(words, " "));
}

std::string heading_of(const Coefficients& coefficients) {
  if (coefficients.styles != Coefficients::Styles::one)
    return coefficients.styles == Coefficients::Styles::by_type ? "hybrid" : "hybrid/overlay";
  return coefficients.rows.empty() ? "" : coefficients.rows.front().style;
}

std::string words_of(const Coefficients& coefficients, const Coefficients::Row& row) {
  return coefficients.styles == Coefficients::Styles::one || row.style.empty()
             ? row.text()
             : std::string(trim(row.style + " " + row.text()));
}

}  // namespace mote
