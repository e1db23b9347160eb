#pragma once

namespace parcc::runtime {

/// Whether this thread is running an original loop for PARCC_VERIFY to compare with.
bool isInReferenceRun();

} // namespace parcc::runtime
