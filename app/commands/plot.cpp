#include <fmt/format.h>

#include "app/options/commands.hpp"
#include "io/output/run_folder.hpp"
#include "io/report/report.hpp"
#include "io/support/output_file.hpp"
#include "sim/base/names.hpp"
#include "sim/text/text_input.hpp"

namespace mote {

void plot_command(const PlotOptions& options) {
  using std::filesystem::path;
  const path out = options.out.empty() ? path(options.folder) / RunFolder::report : path(options.out);
  // This also keeps a slip from replacing a log or a deck.
  if (!same_name(out.extension().string(), ".html"))
    throw InputError("--out: the name must end in .html, not " + shown(options.out));
  std::vector<std::string> warnings;
  const std::string page = report_on(options.folder, warnings);
  if (!options.overwrite && would_lose_data(out) && state_of_report(out) == ReportState::foreign_or_edited) {
    throw InputError(
        fmt::format("{} was not written by mote plot, or has been changed since; pass --overwrite to "
                    "replace it, or choose another --out",
                    out.string()));
  }
  print_warnings(warnings);
  write_text_file(out, page);
  fmt::print("{}\n", out.string());
}

}  // namespace mote
