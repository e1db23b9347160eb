#pragma once
#include "llvm/Support/raw_ostream.h"
#include <set>
#include <string>

namespace parcc {

/// Prints the results of the stages that `--dump` names, through their `print(stream, value)`.
class Tracer {
public:
  Tracer(std::set<std::string> stages, llvm::raw_ostream &out)
      : stages(std::move(stages)), out(out) {}

  template <class T> T operator()(const std::string &stage, T value) const {
    if (stages.contains(stage)) {
      out << "--- " << stage << '\n';
      print(out, value);
    }
    return value;
  }

private:
  std::set<std::string> stages;
  llvm::raw_ostream &out;
};

} // namespace parcc
