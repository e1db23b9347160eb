// The occupancy model, against known values and, where the toolkit is installed, against its own.
// RUN: %if nvcc %{ %nvcc -DTOOLKIT %} %else %{ %cxx %} -std=c++20 -I%root/include %s %root/lib/Target/CUDA/Occupancy.cpp -o %t
// RUN: %t | FileCheck %s
#include "parcc/Target/Occupancy.h"
#include <iostream>
using namespace parcc;

#ifdef TOOLKIT
#include <cuda_occupancy.h>

bool agreesWithToolkit(const Multiprocessor &sm, const Resources &block) {
  cudaOccDeviceProp device;
  device.computeMajor = sm.arch / 10, device.computeMinor = sm.arch % 10;
  device.maxThreadsPerBlock = 1024, device.maxThreadsPerMultiprocessor = sm.threads;
  device.regsPerBlock = device.regsPerMultiprocessor = 65536;
  device.warpSize = 32, device.numSms = 1;
  device.sharedMemPerBlock = 48 * 1024, device.sharedMemPerMultiprocessor = sm.sharedBytes;
  device.reservedSharedMemPerBlock = sm.arch >= 80 ? 1024 : 0;
  cudaOccFuncAttributes kernel;
  kernel.maxThreadsPerBlock = 1024, kernel.numBlockBarriers = 1;
  kernel.numRegs = block.registersPerThread, kernel.sharedSizeBytes = block.sharedBytes;
  const cudaOccDeviceState state;
  cudaOccResult theirs;
  const Occupancy ours = occupancyOf(sm, block);
  const unsigned factor = ours.limitedBy == "threads"     ? OCC_LIMIT_WARPS
                          : ours.limitedBy == "blocks"    ? OCC_LIMIT_BLOCKS
                          : ours.limitedBy == "registers" ? OCC_LIMIT_REGISTERS
                                                          : OCC_LIMIT_SHARED_MEMORY;
  return cudaOccMaxActiveBlocksPerMultiprocessor(&theirs, &device, &kernel, &state, block.threads, 0) == CUDA_OCC_SUCCESS &&
         theirs.activeBlocksPerMultiprocessor == ours.blocks && (theirs.limitingFactors & factor);
}
#endif

void show(unsigned arch, const Resources &block) {
  const Occupancy occupancy = occupancyOf(multiprocessorOf(arch), block);
  std::cout << occupancy.blocks << " blocks, " << occupancy.percent << "%, " << occupancy.limitedBy << '\n';
}

int main() {
  // sm_70 has 2048 threads and 96 KB.
  show(70, {256, 32, 12 * 1024}); // CHECK: 8 blocks, 100%, threads
  show(70, {256, 32, 20 * 1024}); // CHECK-NEXT: 4 blocks, 50%, shared memory
  show(80, {256, 128, 0});        // CHECK-NEXT: 2 blocks, 25%, registers
  show(80, {32, 32, 0});          // CHECK-NEXT: 32 blocks, 50%, blocks
  show(90, {256, 32, 49 * 1024}); // CHECK-NEXT: 0 blocks, 0%, shared memory
  // CHECK-NEXT: 256 128
  std::cout << bestBlockSize(multiprocessorOf(80), 32) << ' ' << bestBlockSize(multiprocessorOf(80), 96) << '\n';

  for (const Multiprocessor &sm : knownMultiprocessors()) {
    const long free = freeSharedBytes(sm, 256);
    if (occupancyOf(sm, {256, 32, free}).percent != 100 || occupancyOf(sm, {256, 32, free + 1}).percent == 100)
      return 1;
#ifdef TOOLKIT
    for (long threads = 32; threads <= 1024; threads += 24)
      for (long registers = 8; registers <= 255; registers += 13)
        for (long shared = 0; shared <= 50000; shared += 1111)
          if (!agreesWithToolkit(sm, {threads, registers, shared})) {
            std::cerr << "sm_" << sm.arch << ": " << threads << ' ' << registers << ' ' << shared << '\n';
            return 1;
          }
#endif
  }
}
