#include "Commands.h"
#include "Inspections.h"
#include "Network.h"
#include "Run.h"
#include "threads/Profile.h"
#include <cfenv>
#include <link.h>

namespace parcc::runtime::mpi {
namespace {

enum class Command : std::uint8_t { Run, Fetch, CollectFlags, Stop };

/// A nest mostly comes back with the same arrays, which then need not be sent again.
constexpr std::size_t mostListings = 64;
constexpr int moduleShift = 40;

struct Listing {
  Bytes encoded;
  Arrays arrays;
};

struct State {
  Vector<Range> modules; ///< of code, in the order in which they were loaded
  Vector<Listing> listings = Vector<Listing>(mostListings);
  long listingsMade = 0;
  ByteSet unsent;             ///< on rank 0: discards that the others have not heard of
  Vector<parcc_nest *> nests; ///< on rank 0
  Words bytesSent;            ///< for each of them
  std::size_t latestNest = 0;
  femode_t mode = {}; ///< of floating point, as rank 0 last sent it
};
State &state() { return instanceOf<State>(); }

void discard(const ByteSet &bytes) {
  if (bytes.isEmpty())
    return;
  coherence().discard(bytes);
  inspections().forget(bytes);
}

/// What host code fetches counts for the nest before it.
void bookBytes() {
  Words &counts = state().bytesSent;
  counts.resize(std::max(counts.size(), state().latestNest + 1));
  counts[state().latestNest] += std::exchange(network().bytesSent, 0);
}

Writer begin(Command command) {
  Writer out;
  out.putSet(std::exchange(state().unsent, {}));
  out.putNumber(static_cast<unsigned long>(command));
  return out;
}

Arrays &takeListing(Reader &in) {
  Listing &listing = state().listings[in.takeNumber()];
  if (Bytes encoded = in.takeBlock(); !encoded.empty()) {
    listing.arrays = Arrays::decode(encoded);
    listing.arrays.serial = ++state().listingsMade;
    listing.encoded = std::move(encoded);
  }
  return listing.arrays;
}

void run(Reader in, std::span<char> results) {
  state().latestNest = in.takeNumber();
  const long code = in.takeNumber();
  const Address body =
      state().modules[code >> moduleShift].begin + (code & ((1L << moduleShift) - 1));
  if (const Bytes mode = in.takeBlock(); !mode.empty()) {
    std::memcpy(&state().mode, mode.data(), mode.size());
    fesetmode(&state().mode);
  }
  Arrays &arrays = takeListing(in);
  Bytes arguments = in.takeBlock(), scalars = in.takeBlock();
  runNest(reinterpret_cast<parcc_callback>(body), arguments.data(), scalars, arrays);
  std::copy_n(scalars.begin(), results.size(), results.begin());
}

void collectFlags() {
  const int own = std::fetestexcept(FE_ALL_EXCEPT);
  int all = 0;
  MPI_Reduce(&own, &all, 1, MPI_INT, MPI_BOR, 0, MPI_COMM_WORLD);
  std::feclearexcept(network().rank == 0 ? 0 : FE_ALL_EXCEPT);
  fesetexcept(all);
}

/// Returns their sums, on rank 0.
Words collectCounts() {
  bookBytes();
  const Words &own = state().bytesSent;
  Words all(own.size());
  MPI_Reduce(own.data(), all.data(), static_cast<int>(own.size()), MPI_LONG, MPI_SUM, 0,
             MPI_COMM_WORLD);
  return all;
}

} // namespace

unsigned long listModules() {
  const auto visit = [](dl_phdr_info *module, std::size_t, void *) {
    for (const ElfW(Phdr) &segment : std::span(module->dlpi_phdr, module->dlpi_phnum))
      if (const Address begin = module->dlpi_addr + segment.p_vaddr;
          segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0 &&
          !std::strstr(module->dlpi_name, "linux-vdso"))
        state().modules.push_back({begin, begin + segment.p_memsz});
    return 0;
  };
  dl_iterate_phdr(visit, nullptr);
  unsigned long hash = 0;
  for (const Range module : state().modules)
    hash = (hash * 1'000'003) + module.size();
  return hash;
}

std::optional<long> numberOfCode(parcc_callback function) {
  const auto address = reinterpret_cast<Address>(function);
  for (const Range &module : state().modules)
    if (module.holds({address, address + 1}))
      return ((&module - state().modules.data()) << moduleShift) + (address - module.begin);
  return std::nullopt;
}

void serve() {
  for (Bytes message;; bookBytes()) {
    network().broadcast(message);
    Reader in{message.data()};
    discard(in.takeSet());
    switch (static_cast<Command>(in.takeNumber())) {
    case Command::Run:
      run(in, {});
      break;
    case Command::Fetch:
      coherence().fetch(in.takeSet());
      break;
    case Command::CollectFlags:
      collectFlags();
      break;
    case Command::Stop:
      collectCounts();
      return;
    }
  }
}

void commandDiscard(const ByteSet &bytes) {
  discard(bytes);
  state().unsent = state().unsent | bytes;
}

void commandFetch(const ByteSet &bytes) {
  Writer out = begin(Command::Fetch);
  out.putSet(bytes);
  network().broadcast(out.bytes);
  coherence().fetch(bytes);
  bookBytes();
}

void commandRun(parcc_nest &nest, parcc_callback body, std::span<char> arguments,
                std::span<char> scalars, const Arrays &arrays) {
  State &own = state();
  Writer out = begin(Command::Run);
  const std::size_t start = out.bytes.size();
  if (std::ranges::count(own.nests, &nest) == 0)
    own.nests.push_back(&nest);
  out.putNumber(std::ranges::find(own.nests, &nest) - own.nests.begin());
  out.putNumber(numberOfCode(body).value());
  // The mode holds the flags too, which do not count as a change.
  std::fenv_t saved;
  femode_t mode = {};
  std::fegetenv(&saved);
  std::feclearexcept(FE_ALL_EXCEPT);
  fegetmode(&mode);
  std::fesetenv(&saved);
  // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison)
  out.putBlock(&mode, std::memcmp(&mode, &own.mode, sizeof mode) == 0 ? 0 : sizeof mode);
  const Bytes encoded = arrays.encode();
  const auto known = std::ranges::find(own.listings, encoded, &Listing::encoded);
  const bool isNew = known == own.listings.end();
  out.putNumber(isNew ? own.listingsMade % mostListings : known - own.listings.begin());
  out.putBlock(encoded.data(), isNew ? encoded.size() : 0);
  out.putBlock(arguments.data(), arguments.size());
  out.putBlock(scalars.data(), scalars.size());
  network().broadcast(out.bytes);
  run({&out.bytes[start]}, scalars);
  bookBytes();
}

void commandCollectFlags() {
  Writer out = begin(Command::CollectFlags);
  network().broadcast(out.bytes);
  collectFlags();
}

void commandStop() {
  Writer out = begin(Command::Stop);
  network().broadcast(out.bytes);
  const Words counts = collectCounts();
  for (std::size_t index = 0; index < state().nests.size(); ++index)
    recordMessages(*state().nests[index], counts[index]);
}

} // namespace parcc::runtime::mpi
