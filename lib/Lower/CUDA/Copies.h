#pragma once
#include "Session.h"

namespace parcc::lowering {

/// Gives each array a pointer into the device's memory, and says what to copy each way.
Block mapArrays(Session &session, const Dependences &dependences);
/// Roughly how many bytes that copies, as an `F64`.
Expr bytesCopied(const Model &model);

} // namespace parcc::lowering
