#pragma once

namespace mote::test {

/// How many times a test has been skipped for want of a GPU or of the reference data.
int skip_count();

}  // namespace mote::test
