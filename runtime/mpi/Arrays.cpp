#include "Arrays.h"
#include "Network.h"
#include "Storage.h"
#include "parcc/ranks.h"

namespace parcc::runtime::mpi {
namespace {

/// A copy of a table keeps the alignment of its entries.
constexpr Address tableAlignment = 16;

/// The pointer whose bytes of `range` are this rank's. It may itself lie outside all windows.
Address localBase(Address base, Range range) {
  return range.isEmpty() ? base : PARCC_ADDRESS(storage().at(range.begin)) - (range.begin - base);
}

} // namespace

const Array::Row *Array::rowAt(long entry) const {
  const auto found = std::ranges::lower_bound(rows, entry, {}, &Row::entry);
  return found == rows.end() || found->entry != entry ? nullptr : &*found;
}

Bytes Arrays::encode() const {
  Writer out;
  out.putNumber(mayOwnGaps);
  out.putNumber(all.size());
  for (const Array &array : all) {
    for (const Address number :
         {Address(array.flags), array.base, array.range.begin - array.base, array.range.size(),
          Address(array.table + 1), Address(array.endField), array.rows.size()})
      out.putNumber(number);
    out.putBlock(array.copy.data(), array.copy.size());
    for (const auto &[entry, base, range] : array.rows)
      for (const Address number : {Address(entry), base, range.begin - base, range.size()})
        out.putNumber(number);
  }
  return std::move(out.bytes);
}

Arrays Arrays::decode(const Bytes &bytes) {
  Reader in{bytes.data()};
  const auto takeRange = [&](Address base) {
    const Address begin = base + in.takeNumber();
    return Range{begin, begin + in.takeNumber()};
  };
  Arrays arrays;
  arrays.mayOwnGaps = in.takeNumber() != 0;
  arrays.all.resize(in.takeNumber());
  for (Array &array : arrays.all) {
    array.flags = static_cast<int>(in.takeNumber());
    array.base = in.takeNumber();
    array.range = takeRange(array.base);
    array.table = in.takeNumber() - 1;
    array.endField = in.takeNumber();
    array.rows.resize(in.takeNumber());
    array.copy = in.takeBlock();
    for (Array::Row &row : array.rows) {
      row.entry = in.takeNumber();
      row.base = in.takeNumber();
      row.range = takeRange(row.base);
    }
  }
  arrays.complete();
  return arrays;
}

void Arrays::complete() {
  for (Array &array : all) {
    Vector<Range> ranges = {array.has(PARCC_IS_TABLE) ? Range() : array.range};
    for (const Array::Row &row : array.rows)
      ranges.push_back(row.range);
    array.bytes = ByteSet::of(std::move(ranges));
  }
}

ByteSet Arrays::bytesWith(int flag) const {
  ByteSet bytes;
  for (const Array &array : all)
    if (array.has(flag))
      bytes = bytes | array.bytes;
  return bytes;
}

void Arrays::place() {
  pointers.clear();
  if (network().rank == 0) {
    for (const Array &array : all)
      pointers.push_back(reinterpret_cast<void *>(array.base));
    return;
  }
  for (const Array &array : all) {
    storage().reserve(array.has(PARCC_IS_TABLE) ? Range() : array.range);
    // Two arrays may share a row's pointer, which must then suit both.
    for (const Array::Row &row : array.rows)
      if (!row.range.isEmpty())
        storage().reserve(row.range.hull({row.base, row.base + 1}));
  }
  tables.resize(all.size());
  for (const Array &array : all) {
    if (!array.has(PARCC_IS_TABLE)) {
      pointers.push_back(reinterpret_cast<void *>(localBase(array.base, array.range)));
      continue;
    }
    Bytes &table = tables[pointers.size()];
    const Address padding = array.range.begin % tableAlignment;
    table.assign(padding, 0);
    table.insert(table.end(), array.copy.begin(), array.copy.end());
    pointers.push_back(reinterpret_cast<void *>(PARCC_ADDRESS(table.data()) + padding -
                                                (array.range.begin - array.base)));
  }
  for (const Array &array : all)
    for (const Array::Row &row : array.rows)
      for (const long field : {row.entry, row.entry + array.endField}) {
        const Array &table = all[array.table];
        const Range place{table.base + field, table.base + field + sizeof(Address)};
        if (row.range.isEmpty() || !table.range.holds(place))
          continue;
        Address pointer = 0;
        std::memcpy(&pointer, &table.copy[place.begin - table.range.begin], sizeof pointer);
        pointer += localBase(row.base, row.range) - row.base;
        std::memcpy(reinterpret_cast<void *>(PARCC_ADDRESS(pointers[array.table]) + field),
                    &pointer, sizeof pointer);
      }
}

} // namespace parcc::runtime::mpi
