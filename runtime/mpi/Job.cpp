// Before the program's own constructors, all ranks but 0 turn to serving nests, and never come
// back. When rank 0 ends in order, it lets them go. When any rank dies, mpirun ends the others.
#include "Job.h"
#include "Commands.h"
#include "Network.h"
#include "Shadowing.h"
#include "threads/Environment.h"
#include "threads/Pool.h"
#include <atomic>
#include <cfenv>
#include <csignal>
#include <cstdio>
#include <dlfcn.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker's names
extern "C" [[noreturn]] void __real__exit(int);
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace parcc::runtime::mpi {
namespace {

enum class Status : std::uint8_t { Alone, Idle, Busy };
constinit std::atomic<Status> status = Status::Alone;
constinit pid_t rootProcess = 0;
constinit int exitStatus = 0;
constinit long threadsAtStart = 0;
thread_local constinit bool isMainThread = false;

/// Launchers set these. A program that rank 0 starts must not take itself for a rank.
constexpr std::array launchVariables = {"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK"};

bool isLaunched() {
  const char *size = std::getenv(launchVariables[0]);
  return size ? std::strcmp(size, "1") != 0
              : std::ranges::any_of(launchVariables,
                                    [](const char *name) { return std::getenv(name); });
}

/// A library may be loaded when each rank has long run its own copy of the program.
bool isInExecutable() {
  Dl_info own, executable;
  return dladdr(&exitStatus, &own) &&
         dladdr(reinterpret_cast<void *>(getauxval(AT_PHDR)), &executable) &&
         own.dli_fbase == executable.dli_fbase;
}

long countThreads() {
  struct stat folder = {};
  return stat("/proc/self/task", &folder) == 0 ? static_cast<long>(folder.st_nlink) - 2 : LONG_MAX;
}

/// MPI's threads inherit the mask, and so take none of the program's signals.
void startMpi() {
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  for (const char *name : launchVariables)
    unsetenv(name);
}

void stop() {
  // A child of `fork` or `vfork` has no part in the job.
  if (getpid() != rootProcess)
    return;
  const Status before = status.exchange(Status::Alone);
  if (before == Status::Busy)
    MPI_Abort(MPI_COMM_WORLD, exitStatus);
  if (before == Status::Idle) {
    std::fenv_t modes;
    std::feholdexcept(&modes);
    commandStop();
    MPI_Finalize();
  }
}

/// Each rank finds this out alike, and none starts MPI.
void leaveToRoot(const char *name) {
  for (const char *variable : std::span(launchVariables).subspan(1))
    if (const char *rank = std::getenv(variable); rank && std::strcmp(rank, "0") != 0)
      __real__exit(0);
  warn("parcc: running on rank 0 alone, as MPI would take the program's '%s' for the C library's; "
       "rename it, or make it static\n",
       name);
  for (const char *variable : launchVariables)
    unsetenv(variable);
}

/// MPI's threads would outlive a `main` that ends with `pthread_exit`.
void stopAtEndOfThread() {
  pthread_key_t key = {};
  if (pthread_key_create(&key, [](void *) { stop(); }) == 0)
    pthread_setspecific(key, &exitStatus);
}

void start() {
  if (!isLaunched() || !isInExecutable())
    return;
  const ErrnoKeeper keeper;
  if (const char *name = findShadowedName())
    return leaveToRoot(name);
  const unsigned long code = listModules();
  const long threadsBefore = countThreads();
  startMpi();
  unsigned long codeOfRoot = code;
  MPI_Bcast(&codeOfRoot, 1, MPI_UNSIGNED_LONG, 0, MPI_COMM_WORLD);
  network().join();
  if (code != codeOfRoot)
    fail("runs another program, or other libraries, than rank 0");
  std::feclearexcept(FE_ALL_EXCEPT);
  if (network().rank != 0) {
    serve();
    MPI_Finalize();
    __real__exit(0);
  }
  rootProcess = getpid();
  threadsAtStart = countThreads() - threadsBefore + 1;
  isMainThread = true;
  status = Status::Idle;
  pthread_atfork(nullptr, nullptr, [] { status = Status::Alone; });
  on_exit([](int value, void *) { exitStatus = value; }, nullptr);
  std::at_quick_exit(stop);
  stopAtEndOfThread();
}

/// Before 101, which is the first priority that a program may use.
[[gnu::used, gnu::section(".init_array.00100")]] auto *starter = start;

/// After the program's destructors, which may have nests, and before the profile is written.
__attribute__((destructor(102))) void finish() {
  if (status == Status::Busy)
    std::fflush(nullptr);
  stop();
}

} // namespace

bool mayCommand() { return isMainThread && status == Status::Idle && network().size > 1; }

bool hasOtherThreads() { return countThreads() - threadsAtStart != countHelpers(); }

Commanding::Commanding() {
  // Another thread is ending the program.
  for (Status idle = Status::Idle; !status.compare_exchange_strong(idle, Status::Busy);
       idle = Status::Idle)
    pause();
}

Commanding::~Commanding() {
  Status busy = Status::Busy;
  status.compare_exchange_strong(busy, Status::Idle);
}

} // namespace parcc::runtime::mpi

// These run no destructor, and mpirun takes an end without `MPI_Finalize` for a failure. The link
// sends their calls here, and so also takes this file, which nothing else may name.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" [[noreturn]] void __wrap__exit(int value) {
  parcc::runtime::mpi::exitStatus = value;
  parcc::runtime::mpi::stop();
  __real__exit(value);
}
extern "C" [[noreturn]] void __wrap__Exit(int value) { __wrap__exit(value); }
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
