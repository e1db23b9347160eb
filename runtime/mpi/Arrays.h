// The arrays of one run of a nest, as rank 0 lists them for all ranks.
#pragma once
#include "Message.h"

namespace parcc::runtime::mpi {

struct Array {
  struct Row {
    long entry; ///< the offset of its pointer in the table
    Address base;
    Range range;
  };
  int flags = 0;
  Address base = 0;
  Range range = {};
  Bytes copy = {};       ///< of a table's range
  long table = -1;       ///< of rows
  long endField = 0;     ///< of rows
  Vector<Row> rows = {}; ///< by rising entry
  ByteSet bytes = {};    ///< all that the nest may touch; nothing for a table

  bool has(int flag) const { return (flags & flag) != 0; }
  /// Null if the table has no such entry.
  const Row *rowAt(long entry) const;
};

class Arrays {
public:
  Vector<Array> all;
  /// No other thread of the program can write between the elements that the nest stores.
  bool mayOwnGaps = false;
  long serial = 0; ///< tells it from all others that the job has had

  Bytes encode() const;
  static Arrays decode(const Bytes &bytes);
  /// Sets `Array::bytes`.
  void complete();
  ByteSet bytesWith(int flag) const;

  /// Reserves this rank's storage, and points its copies of the tables there.
  void place();
  void *pointerOf(long array) const { return pointers[array]; }

private:
  Vector<void *> pointers;
  Vector<Bytes> tables;
};

} // namespace parcc::runtime::mpi
