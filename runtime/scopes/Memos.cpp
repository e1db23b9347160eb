#include "Memos.h"
#include "RemoteMemory.h"
#include "parcc/scope.h"
#include "threads/Environment.h"

namespace parcc::runtime {

Memos::Memo *Memos::find(const parcc_nest *nest, Words key) const {
  Memo *found = std::ranges::find_if(memos, [&](const Memo &memo) {
    return memo.nest == nest && std::ranges::equal(key, std::span(memo.words).first(key.size()));
  });
  return found == memos.end() ? nullptr : found;
}

bool Memos::recall(const parcc_nest *nest, Words key, std::span<long> spans) const {
  const Memo *memo = find(nest, key);
  if (memo)
    std::copy_n(&memo->words[key.size()], spans.size(), spans.begin());
  return memo != nullptr;
}

void Memos::remember(const parcc_nest *nest, Words key, Words spans,
                     std::span<const Range> indices) {
  if (key.size() + spans.size() > mostWords || find(nest, key))
    return;
  Memo memo{nest, {}, {}};
  std::ranges::copy(spans, std::ranges::copy(key, memo.words.begin()).out);
  std::ranges::copy(indices, memo.indices.begin());
  if (memos.size() == mostMemos)
    memos.splice(0, 1);
  memos.add(memo);
}

void Memos::forget(Range changed) {
  const auto stale = std::ranges::remove_if(memos, [&](const Memo &memo) {
    return std::ranges::any_of(memo.indices, [&](Range range) { return range.overlaps(changed); });
  });
  memos.truncate(memos.size() - stale.size());
}

} // namespace parcc::runtime

using namespace parcc::runtime;

int parcc_recall_spans(const parcc_nest *nest, const long *key, long keyWords, long *spans,
                       long spanWords) {
  const RemoteMemory *remote = RemoteMemory::current();
  return remote && remote->memos.recall(nest, {key, key + keyWords}, {spans, spans + spanWords});
}

void parcc_remember_spans(const parcc_nest *nest, const long *key, long keyWords, const long *spans,
                          long spanWords, const long *indices, long count) {
  RemoteMemory *remote = RemoteMemory::current();
  std::array<Range, Memos::mostIndices> ranges;
  if (!remote || std::size_t(count) > ranges.size())
    return;
  for (Range &range : std::span(ranges).first(count)) {
    range = Range::from(reinterpret_cast<const void *>(indices[0]), indices[1], indices[2]);
    if (!remote->watch(range))
      return;
    indices += 3;
  }
  const ErrnoKeeper keeper;
  remote->memos.remember(nest, {key, key + keyWords}, {spans, spans + spanWords}, ranges);
}
