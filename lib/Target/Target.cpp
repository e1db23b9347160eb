#include "parcc/Target/Target.h"

namespace parcc {

const Target &targetOf(TargetKind kind) {
  switch (kind) {
  case TargetKind::Cuda:
    return cudaTarget();
  case TargetKind::Mpi:
    return mpiTarget();
  case TargetKind::Threads:
    break;
  }
  return threadsTarget();
}

} // namespace parcc
