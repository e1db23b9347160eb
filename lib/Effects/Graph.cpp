#include "Graph.h"

using namespace llvm;

namespace parcc::effects {
namespace {

std::int64_t reduce(std::int64_t offset, std::int64_t stride) {
  return stride == 0 ? offset : ((offset % stride) + stride) % stride;
}

} // namespace

Cell Graph::add(Flags flags) {
  nodes.emplace_back().flags = flags;
  return {size() - 1};
}

Cell Graph::cellOf(const GlobalValue *global) {
  if (const Cell known = globals.lookup(global))
    return known;
  const Cell cell = globals[global] = add(flag::fromGlobal | flag::irregular);
  nodeAt(cell).global = global;
  return cell;
}

Cell Graph::find(Cell cell) const {
  if (!cell)
    return cell;
  while (const Cell parent = nodes[cell.node].parent) {
    if (const Cell above = nodes[parent.node].parent)
      nodes[cell.node].parent = above + parent.offset;
    cell = parent + cell.offset;
  }
  return {cell.node, reduce(cell.offset, nodes[cell.node].stride)};
}

void Graph::mark(Cell cell, Flags flags) {
  if (cell)
    nodeAt(cell).flags |= flags;
}

Cell Graph::load(Cell address) {
  if (!address)
    return {};
  address = find(address);
  if (!nodes[address.node].edges.contains(address.offset))
    addEdge(address, {add()});
  Edge &edge = nodes[address.node].edges.at(address.offset);
  edge.isLoaded = true;
  return edge.target;
}

void Graph::store(Cell address, Cell value) {
  if (!address || !value)
    return;
  addEdge(address, {value});
  settle();
}

void Graph::unify(Cell first, Cell second) {
  if (!first || !second)
    return;
  pending.emplace_back(first, second);
  settle();
}

void Graph::fold(Cell cell, std::int64_t stride) {
  if (!cell)
    return;
  restride(find(cell).node, stride);
  settle();
}

void Graph::addEdge(Cell address, Edge edge) {
  address = find(address);
  const auto [known, isNew] = nodes[address.node].edges.emplace(address.offset, edge);
  if (isNew)
    return;
  known->second.isLoaded |= edge.isLoaded;
  pending.emplace_back(known->second.target, edge.target);
}

void Graph::restride(NodeId node, std::int64_t stride) {
  stride = std::gcd(stride, nodes[node].stride);
  if (std::exchange(nodes[node].stride, stride) != stride)
    for (const auto &[offset, edge] : std::exchange(nodes[node].edges, {}))
      addEdge({node, offset}, edge);
}

void Graph::settle() {
  while (!pending.empty()) {
    Cell kept = find(pending.back().first), merged = find(pending.back().second);
    pending.pop_back();
    if (kept.node == merged.node) {
      restride(kept.node, kept.offset - merged.offset);
      continue;
    }
    if (nodes[kept.node].edges.size() < nodes[merged.node].edges.size())
      std::swap(kept, merged);
    const Cell start = kept + -merged.offset;
    const Node old = std::exchange(nodes[merged.node], {});
    nodes[merged.node].parent = start;
    Node &node = nodes[kept.node];
    node.flags |= old.flags;
    node.calledAs |= old.calledAs;
    node.tables |= old.tables;
    node.writer = node.writer ? node.writer : old.writer;
    node.global = node.global ? node.global : old.global;
    restride(kept.node, old.stride);
    for (const auto &[offset, edge] : old.edges)
      addEdge(start + offset, edge);
  }
}

void Graph::close() {
  for (const Flags passed : {flag::external, flag::fromGlobal}) {
    std::vector<Cell> sources;
    for (NodeId node = 0; node < size(); ++node)
      if (nodes[node].flags & passed)
        sources.push_back({node});
    for (const NodeId node : reach(sources))
      nodes[node].flags |= passed;
  }
}

SetVector<NodeId> Graph::reach(ArrayRef<Cell> roots, bool onlyLoaded) const {
  SetVector<NodeId> reached;
  for (const Cell root : roots)
    if (root)
      reached.insert(find(root).node);
  for (std::size_t done = 0; done < reached.size(); ++done)
    for (const Edge &edge : make_second_range(nodes[reached[done]].edges))
      if (edge.isLoaded || !onlyLoaded)
        reached.insert(find(edge.target).node);
  return reached;
}

DenseMap<NodeId, Cell> Graph::copy(const Graph &callee, const SetVector<NodeId> &which) {
  DenseMap<NodeId, Cell> copies(which.size());
  for (const NodeId node : which) {
    copies[node] = {size()};
    nodes.push_back(callee[node]);
  }
  const auto copyOf = [&](Cell cell) {
    cell = callee.find(cell);
    return copies.at(cell.node) + cell.offset;
  };
  for (const NodeId node : which)
    for (Edge &edge : make_second_range(nodes[copies[node].node].edges))
      edge.target = copyOf(edge.target);
  for (const auto &[global, cell] : callee.globals)
    if (const auto [own, isNew] = globals.insert({global, copyOf(cell)}); !isNew)
      unify(own->second, copyOf(cell));
  return copies;
}

Images project(const Graph &callee, const Graph &caller, ArrayRef<std::pair<Cell, Cell>> roots) {
  Images images;
  // For a pair of nodes: an offset in the first is `shift` more in the second, modulo `stride`.
  struct Alignment {
    std::int64_t shift, stride;
  };
  DenseMap<std::pair<NodeId, NodeId>, Alignment> alignments;
  std::vector<std::pair<Cell, Cell>> pending = roots;
  for (const auto &[global, cell] : callee.globals)
    pending.emplace_back(cell, caller.globals.lookup(global));
  while (!pending.empty()) {
    const Cell own = callee.find(pending.back().first), image = caller.find(pending.back().second);
    pending.pop_back();
    if (!own || !image)
      continue;
    const Alignment fresh{image.offset - own.offset,
                          std::gcd(callee[own.node].stride, caller[image.node].stride)};
    const auto [known, isNew] = alignments.insert({{own.node, image.node}, fresh});
    Alignment &alignment = known->second;
    const std::int64_t stride = std::gcd(alignment.stride, alignment.shift - fresh.shift);
    if (isNew)
      images[own.node].push_back(image.node);
    else if (std::exchange(alignment.stride, stride) == stride)
      continue;
    const std::map<std::int64_t, Graph::Edge> &theirs = caller[image.node].edges;
    for (const auto &[offset, edge] : callee[own.node].edges) {
      if (stride == caller[image.node].stride) {
        if (const auto other = theirs.find(reduce(offset + alignment.shift, stride));
            other != theirs.end())
          pending.emplace_back(edge.target, other->second.target);
        continue;
      }
      for (const auto &[otherOffset, other] : theirs)
        if (reduce(offset + alignment.shift - otherOffset, stride) == 0)
          pending.emplace_back(edge.target, other.target);
    }
  }
  return images;
}

} // namespace parcc::effects
