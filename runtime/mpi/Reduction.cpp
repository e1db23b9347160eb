// Merges the chunks of a reduction in the binary tree that threads use, so its bits do not depend
// on the ranks. A rank merges the subtrees that it has whole, and sends only their roots:
//
//   chunks   0 1 2 | 3 4 5 | 6 7        rank 1 sends 3 and (4 5), and rank 2 sends (6 7)
#include "Network.h"
#include "Run.h"

namespace parcc::runtime::mpi {
namespace {

class Reduction {
public:
  void *addSlots(long ownChunks, long bytes) {
    if (std::exchange(isDone, false))
      used = 0;
    if (used == columns.size())
      columns.emplace_back();
    Column &column = columns[used++];
    column.bytes = bytes;
    column.values.resize(ownChunks * bytes);
    return column.values.data();
  }

  void reduce(parcc_callback ownMerge, void *ownArguments) {
    merge = ownMerge, arguments = ownArguments;
    subtrees.clear();
    for (const long chunk : latestChunks())
      push({chunk, 1});
    const int tag = network().nextTag();
    for (const int child : network().children())
      add(network().receive(child, tag));
    Bytes bytes = encode();
    if (network().rank != 0)
      network().send(network().parent(), tag, std::exchange(bytes, {}));
    network().broadcast(bytes);
    subtrees.clear();
    add(bytes);
    isDone = true;
  }

  void gather() {
    subtrees.clear();
    for (const long chunk : latestChunks())
      subtrees.push_back({chunk, 1});
    decode(network().gatherOnAll(encode()));
    isDone = true;
  }

private:
  struct Column {
    long bytes = 0;
    Bytes values;
  };
  /// Its value is in the slot of its first chunk.
  struct Subtree {
    long first, chunks;
  };
  Vector<Column> columns;
  std::size_t used = 0;
  bool isDone = false;
  Vector<Subtree> subtrees; ///< in order
  parcc_callback merge = nullptr;
  void *arguments = nullptr;

  void push(Subtree right) {
    for (; !subtrees.empty(); subtrees.pop_back()) {
      const Subtree left = subtrees.back();
      if (left.chunks != right.chunks || left.first + left.chunks != right.first ||
          left.first % (2 * left.chunks) != 0)
        break;
      std::array pair = {left.first, right.first};
      merge(pair.data(), arguments);
      right = {left.first, 2 * left.chunks};
    }
    subtrees.push_back(right);
  }

  Bytes encode() const {
    Writer out;
    for (const auto &[first, chunks] : subtrees) {
      out.putNumber(first), out.putNumber(chunks);
      for (const Column &column : std::span(columns).first(used))
        out.putRaw(&column.values[first * column.bytes], column.bytes);
    }
    return std::move(out.bytes);
  }

  /// Stores their values.
  Vector<Subtree> decode(const Bytes &message) {
    Vector<Subtree> all;
    for (Reader in{message.data()}; in.next != message.data() + message.size();) {
      const long first = all.emplace_back(Subtree{in.takeNumber(), in.takeNumber()}).first;
      for (Column &column : std::span(columns).first(used))
        std::memcpy(&column.values[first * column.bytes], in.takeRaw(column.bytes), column.bytes);
    }
    return all;
  }

  void add(const Bytes &message) {
    Vector<Subtree> all = decode(message);
    all.insert(all.end(), subtrees.begin(), subtrees.end());
    subtrees.clear();
    std::ranges::sort(all, {}, &Subtree::first);
    for (const Subtree subtree : all)
      push(subtree);
  }
};

} // namespace
} // namespace parcc::runtime::mpi

using namespace parcc::runtime::mpi;

long parcc_ranks_chunks() {
  return finestCutFor(std::max<long>(network().size, network().allThreads / 2));
}

void *parcc_ranks_slots(long chunks, long bytes) {
  return instanceOf<Reduction>().addSlots(chunks, bytes);
}

void parcc_ranks_gather() { instanceOf<Reduction>().gather(); }

void parcc_ranks_reduce(parcc_callback merge, void *arguments, long) {
  instanceOf<Reduction>().reduce(merge, arguments);
}
