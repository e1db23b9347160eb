// Makes what chunks write to std::cout, std::cerr and std::clog part of their logs.
#pragma once

namespace parcc::runtime {

/// Fails if a stream is in a state that the order of the writes could show in.
bool takeStreams();
void returnStreams();

} // namespace parcc::runtime
