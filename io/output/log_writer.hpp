#pragma once

#include <fmt/core.h>

#include "io/output_file.hpp"
#include "sim/observables/sample.hpp"

namespace mote {

/// log.csv. Each row is flushed, so that a job can be watched and a failed one keeps its rows.
class LogWriter {
 public:
  explicit LogWriter(const std::filesystem::path& path) : file_(path) {}

  void write(const Sample& sample) {
    std::string text;
    if (!std::exchange(has_header_, true)) {
      text = "step,time";
      for (const auto& [name, value] : sample.columns) text += "," + name;
      text += '\n';
    }
    text += fmt::format("{},{}", sample.step, sample.time);
    for (const auto& [name, value] : sample.columns) text += fmt::format(",{}", value);
    file_.write(text + '\n');
    file_.flush();
  }

  void close() { file_.close(); }

 private:
  OutputFile file_;
  bool has_header_ = false;
};

}  // namespace mote
