// A folder from version 0.1.0 has no record, nor has one that was copied without its hidden files. There a
// file is Mote's only if the folder's deck accounts for its name, and it begins as Mote's would.
#pragma once

#include "io/output/run_folder.hpp"

namespace mote {

/// Has the records adopt the files that a run of this deck left, for a run of the `next`. Changes no file.
void adopt_files_of(const Config& deck, const Config& next, const RunFolder& folder, PictureFolder& pictures);

}  // namespace mote
