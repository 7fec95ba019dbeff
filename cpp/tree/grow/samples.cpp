#include "tree/grow/samples.h"

#include "tree/split/splitter.h"

namespace fastml::tree {
namespace {

// Sorting a column at a node costs as much as passing so many orders on to its children.
constexpr int64_t kOrdersPerSort = 8;

template <class T>
Buffer<T> gathered(std::span<const T> values, int64_t each, const Buffer<uint32_t>& rows) {
  if (values.empty()) return {};
  Buffer<T> copy(rows.size() * each);
  for (int64_t j = 0; j < each; ++j) {
    for (int64_t i = 0; i < rows.size(); ++i) copy[i * each + j] = values[rows[i] * each + j];
  }
  return copy;
}

template <class T>
Buffer<T> own_and_shared(const Buffer<T>& values, const OpenNode& node) {
  if (values.empty()) return {};
  Buffer<T> copy(node.count + node.shared.count);
  std::copy_n(values.data() + node.begin, node.count, copy.data());
  std::copy_n(values.data() + node.shared.begin, node.shared.count, copy.data() + node.count);
  return copy;
}

}  // namespace

Samples root_samples(const Problem& problem, ThreadPool& pool) {
  const RankedColumns& data = problem.data;
  const std::span<const double> weights = problem.weights;
  const int64_t count = data.rows() - std::ranges::count(weights, 0.0);
  Samples samples;
  samples.rows = Buffer<uint32_t>(count);
  for (int64_t row = 0, i = 0; i < count; ++row) {
    samples.rows[i] = row;
    i += weights.empty() || weights[row] > 0;
  }
  samples.labels = gathered(problem.labels, problem.n_outputs, samples.rows);
  samples.targets = gathered(problem.targets, problem.n_outputs, samples.rows);
  // Weights of 1 need no array.
  if (std::ranges::count(weights, 1.0) < count)
    samples.weights = gathered(weights, 1, samples.rows);

  samples.orders.resize(data.n_wide());
  if (problem.options.max_features < divide_up(data.width(), kOrdersPerSort)) return samples;
  for (int32_t j = 0; j < data.width(); ++j) {
    if (!data[j].is_narrow() && !data[j].is_nominal()) samples.ordered_columns.push_back(j);
  }
  const int64_t n_orders = samples.ordered_columns.size();
  // A row that plays no part has an index past the last.
  std::vector<uint32_t> index_of_row(count < data.rows() && n_orders ? data.rows() : 0, count);
  for (int64_t i = 0; i < count && !index_of_row.empty(); ++i) index_of_row[samples.rows[i]] = i;
  std::vector<SampleSorter> sorters(pool.workers_for(5.0 * count * n_orders));
  pool.run(n_orders, sorters.size(), [&](int64_t task, int worker) {
    const int32_t j = samples.ordered_columns[task];
    uint32_t* order = (samples.orders[data[j].place] = Buffer<uint32_t>(count + 1)).data();
    const Buffer<uint32_t>& all = data[j].order;
    if (all.empty())
      return sorters[worker].sort({samples.rows.data(), size_t(count)}, data[j], order);
    if (index_of_row.empty()) return void(std::ranges::copy(all, order));
    const auto index = [&](int64_t i) { return uint64_t{index_of_row[all[i]]}; };
    load_then_put(all.size(), index, [&](uint64_t i) {
      *order = i;
      order += int64_t(i) < count;
    });
  });
  return samples;
}

void take_shared_samples(OpenNode& node, const Problem& problem) {
  const Samples& from = *node.samples;
  const int64_t count = node.count + node.shared.count;
  auto to = std::make_shared<Samples>();
  to->rows = own_and_shared(from.rows, node);
  to->labels = own_and_shared(from.labels, node);
  to->weights = own_and_shared(from.weights, node);
  if (from.weights.empty()) {
    to->weights = Buffer<double>(count);
    std::fill_n(to->weights.data(), count, 1.0);
  }
  for (int64_t i = node.count; i < count; ++i) to->weights[i] *= node.shared.fraction;

  to->orders.resize(from.orders.size());
  std::vector<uint32_t> shared;
  for (int32_t j : to->ordered_columns = from.ordered_columns) {
    if (node.is_constant(j)) continue;
    const Column& column = problem.data[j];
    const uint32_t* first = from.orders[column.place].data() + node.shared.begin;
    shared.assign(first, first + node.shared.count);
    for (uint32_t& index : shared) index += node.count;
    const SampleRanks ranks = {column.ranks.data(), to->rows.data()};
    to->orders[column.place] = Buffer<uint32_t>(count);
    std::ranges::merge(std::span(node.order(column), node.count), shared,
                       to->orders[column.place].data(), {}, ranks, ranks);
  }
  node.samples = to.get();
  node.owner = std::move(to);
  node.begin = 0;
  node.count = count;
  node.shared = {};
}

}  // namespace fastml::tree
