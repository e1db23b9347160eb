// What a user can do about a refusal.
#include "Wording.h"

namespace parcc::report {

const char *adviceOn(const Refusal &refusal) {
  switch (refusal.cause) {
  case Cause::Other:
    break;
  case Cause::GrowingContainer:
    return "give the container its size before the loop, and assign to its elements";
  case Cause::AssociativeContainer:
    return "if the keys are small numbers, use a std::vector that is sized before the loop";
  case Cause::StaticVariable:
    return "pass the value as an argument; if it is a random generator's state, compute each "
           "number from the loop's counter";
  case Cause::Allocation:
    return "allocate before the loop, or use an array of fixed size";
  case Cause::Atomic:
    return "use a plain variable: parcc makes sums and counts safe itself";
  case Cause::Output:
    return "store the results in this loop, and print them in a second one";
  case Cause::Input:
    return "read the input in a loop of its own, before this one";
  case Cause::RandomState:
    return "draw the numbers in a loop of their own, or compute each from the loop's counter";
  case Cause::UnseenCallee:
    return "if the function is yours, give parcc its file too, or link through parcc";
  case Cause::LinkedNodes:
    return "copy the elements to a std::vector, and loop over that";
  case Cause::IrregularPointer:
    return "keep the elements in one array or std::vector, and index it";
  case Cause::SharedWord:
    return "give each flag a byte of its own, as in std::vector<char>";
  case Cause::UnknownSize:
    return "make it a std::vector, or an array of fixed size";
  case Cause::OwnedRows:
    return "if no iteration touches what another writes, say so with '#pragma parcc independent'";
  case Cause::UnknownSubscript:
    return "if no two iterations do, say so with '#pragma parcc independent'";
  case Cause::Overlap:
    return "if they never overlap, pass the pointers as '__restrict' parameters";
  case Cause::EarlyExit:
    return "if finishing the loop does no harm, note the outcome in a variable and leave "
           "afterwards";
  case Cause::GuardedRead:
    return "read the value in every iteration, before the test";
  case Cause::StrictFloats:
    return "--fp=reproducible lets parcc regroup a sum, and --fp=fast also a product or a running "
           "sum";
  }
  return nullptr;
}

} // namespace parcc::report
