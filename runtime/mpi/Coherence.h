// Which bytes are valid on this rank, and who else has them.
//
// Each byte has one owner: the rank that wrote it last, or else rank 0. As in a directory protocol
// for caches, the owner knows who has a copy. Every rank can work out what all others touch in a
// step, so an owner sends what they lack unasked, and a write needs no message to void the copies.
#pragma once
#include "ByteSet.h"

namespace parcc::runtime::mpi {

struct Holdings {
  ByteSet valid, owned;
  ByteSet everywhere;      ///< valid on all ranks, as all ranks know
  Map<int, ByteSet> given; ///< of the owned bytes, those that each other rank has too

  bool operator==(const Holdings &) const = default;
  std::size_t countRanges() const;
};

struct Footprint {
  ByteSet reads, writes;
  ByteSet repeats = {}; ///< that it writes with the same values as their owner does
};

/// What the ranks touch between two exchanges. No rank needs what another writes in the same step.
class Step {
public:
  /// What all ranks read.
  virtual ByteSet common() const { return {}; }
  /// What else the rank touches. Bytes outside `within` may be left out.
  virtual Footprint of(int rank, const ByteSet &within) const = 0;

protected:
  ~Step() = default;
};

/// This rank's part in the exchange before a step, and what it holds after the step.
struct Transition {
  struct Parcel {
    int to;
    ByteSet bytes;
  };
  /// For each round of a collective, what this rank gives to all.
  Vector<ByteSet> contributions = {};
  Vector<Parcel> parcels = {};
  ByteSet missing = {}; ///< that other ranks' parcels will bring
  std::size_t missingBytes = 0, sentBytes = 0;
  std::shared_ptr<const Holdings> after = {};
};

Transition planTransition(const Holdings &before, const Step &step, int rank, int ranks);

/// Carries out the messages of a transition.
class Exchange {
public:
  /// It starts them. `transition` must outlive it.
  explicit Exchange(const Transition &transition);
  /// Whether all that this rank sends has been copied, so that it may write already.
  bool hasPackedAll() const { return packed == transition.parcels.size(); }
  void finish();

private:
  const Transition &transition;
  int tag;
  std::size_t packed = 0;

  void sendSome();
};

class Coherence {
public:
  Coherence();

  const Holdings &holdings() const { return *current; }
  /// Equal keys must mean equal steps. A time loop comes back to the same holdings, and then finds
  /// the transitions that it has planned before.
  std::shared_ptr<const Transition> plan(Words key, const Step &step);
  /// After the step.
  void commit(const Transition &transition);

  /// All ranks call it, for a step that only reads, and does not come again.
  void bring(const Step &step);
  /// All ranks call these, for rank 0's own code.
  void fetch(const ByteSet &bytes);
  void discard(const ByteSet &bytes);

private:
  std::shared_ptr<const Holdings> current;
  Vector<std::shared_ptr<const Holdings>> known;
  Map<Words, std::shared_ptr<const Transition>> transitions;
  std::size_t rangesKept = 0;
  bool isNew = false; ///< the latest transition was not known

  void runOnRoot(const Footprint &footprint);
};

inline Coherence &coherence() { return instanceOf<Coherence>(); }

} // namespace parcc::runtime::mpi
