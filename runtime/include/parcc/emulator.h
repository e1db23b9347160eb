// Part of <parcc/cuda.h>: stands in for CUDA, so that a C++ compiler builds kernels for the CPU.
// The file must be compiled with `parcc --target=cuda-emu --cflags`, or no access is checked.
#ifndef PARCC_EMULATOR_H
#define PARCC_EMULATOR_H

// nvcc gives these to every file.
#include <math.h>
#include <stdlib.h>

namespace parcc {
namespace emulator {

struct Index {
  unsigned x, y, z;
};
extern Index threadIdx, blockIdx, blockDim, gridDim;

struct Kernel {
  void (*call_)(const void *);
  const void *closure_;
  unsigned long closure_bytes_;
  const char *shared_begin_, *shared_end_; // all `__shared__` variables, of every kernel
  const void *entry_;
};

const parcc_cuda_driver *driver();
const char *launch(const Kernel &, parcc_shape, parcc_shape);
// (line): threads that wait at different lines have diverged.
void synchronize(int);
unsigned shuffleDown(unsigned, int);
// (word, lanes, width): the same within a group of so many neighbouring lanes.
unsigned shuffleDown(unsigned, int, int);
// (address, bytes, instruction): checks an atomic update, which the caller then makes unseen.
void checkAtomic(const void *, unsigned long, const void *);
void copyVector(void *, const void *);

} // namespace emulator
} // namespace parcc

using parcc::emulator::blockDim;
using parcc::emulator::blockIdx;
using parcc::emulator::gridDim;
using parcc::emulator::threadIdx;

#define __global__
#define __device__
#define __host__
#define __launch_bounds__(...)
// The alignment leaves a gap after each variable, in which a stray access is caught.
#define __shared__ static __attribute__((__section__("parcc_shared"), __aligned__(4096)))
#define __syncwarp() static_cast<void>(::parcc::emulator::shuffleDown(0, 0))
#define PARCC_DEVICE_UNROLL
#define parcc_copy_vector ::parcc::emulator::copyVector
#define __syncthreads() ::parcc::emulator::synchronize(__LINE__)

// The linker defines these, if there is such a section.
extern "C" __attribute__((__weak__)) char __start_parcc_shared[], __stop_parcc_shared[];

PARCC_INLINE const parcc_cuda_driver *parcc_driver() { return parcc::emulator::driver(); }

template <class Closure_> static void parcc_call_closure(const void *closure_) {
  (*static_cast<const Closure_ *>(closure_))();
}

template <class... Parameters_>
static const char *parcc_start_kernel(void (*kernel_)(Parameters_...), parcc_shape grid_,
                                      parcc_shape block_, Parameters_... arguments_) {
  const auto closure_ = [=] { kernel_(arguments_...); };
  return parcc::emulator::launch({parcc_call_closure<decltype(closure_)>, &closure_,
                                  sizeof closure_, __start_parcc_shared, __stop_parcc_shared,
                                  reinterpret_cast<const void *>(kernel_)},
                                 grid_, block_);
}

PARCC_INLINE long parcc_afresh(long value_) { return value_; }

template <class Type_> static Type_ parcc_add_rn(Type_ a_, Type_ b_) { return a_ + b_; }
template <class Type_> static Type_ parcc_sub_rn(Type_ a_, Type_ b_) { return a_ - b_; }
template <class Type_> static Type_ parcc_div_rn(Type_ a_, Type_ b_) { return a_ / b_; }
// The compiler cannot fuse the product with an addition.
template <class Type_> static Type_ parcc_mul_rn(Type_ a_, Type_ b_) {
  Type_ product_ = a_ * b_;
  __asm__("" : "+r"(product_));
  return product_;
}

PARCC_INLINE unsigned parcc_shuffle_word(unsigned word_, int lanes_, int width_ = 32) {
  return parcc::emulator::shuffleDown(word_, lanes_, width_);
}

PARCC_INLINE void parcc_sync_lanes(int width_) { parcc::emulator::shuffleDown(0, 0, width_); }

template <class Type_>
static __attribute__((__no_sanitize__("thread"), __noinline__)) Type_
parcc_atomic_add(Type_ *target_, Type_ value_) {
  parcc::emulator::checkAtomic(target_, sizeof value_, __builtin_return_address(0));
  const Type_ old_ = *target_;
  *target_ = old_ + value_;
  return old_;
}

PARCC_INLINE void parcc_publish_tile(int *state_, int value_) { *state_ = value_; }
// Blocks run one after another, so each earlier tile has finished. Most are reported as having only
// their totals yet, as they may on a GPU, so that blocks do look back, some by several windows.
PARCC_INLINE int parcc_await_tile(const int *state_) {
  if (*state_ == 0)
    __builtin_trap();
  const unsigned long number_ = reinterpret_cast<unsigned long>(state_) / sizeof(int) % 512;
  return number_ == 1 || number_ == 3 ? *state_ : 1;
}

template <class Type_> static int parcc_popcount(Type_ value_) {
  return sizeof value_ == 8 ? __builtin_popcountl(value_) : __builtin_popcount(value_);
}
template <class Type_> static int parcc_clz(Type_ value_) {
  return sizeof value_ == 8 ? __builtin_clzl(value_) : __builtin_clz(value_);
}
template <class Type_> static int parcc_ffs(Type_ value_) {
  return sizeof value_ == 8 ? __builtin_ffsl(value_) : __builtin_ffs(value_);
}

#endif
