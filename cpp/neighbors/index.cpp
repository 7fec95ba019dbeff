#include "neighbors/index.h"

#include <algorithm>

#include "neighbors/partition/pilot.h"
#include "neighbors/storage/columns.h"

namespace fastml::neighbors {
namespace {

void check(const MatrixView& rows, const Metric& metric, std::span<const bool> is_left_out) {
  if (rows.cells() == 0) throw std::invalid_argument("an index needs a row and a column");
  if (rows.rows > RowOrder::kMaxRows) {
    throw std::invalid_argument("an index holds at most 2,147,483,647 rows");
  }
  if (!is_left_out.empty() && std::ssize(is_left_out) != rows.rows) {
    throw std::invalid_argument("each row needs one flag");
  }
  metric.check();
}

// Whether the metric has a screen for bytes, and sums over them fit 32 bits.
bool can_be_bytes(const Metric& metric, const Kernels& kernels) {
  return metric.dimensions() <= ScalarQuantizer::kMaxCodedColumns &&
         kernels.screen_bytes[static_cast<int>(metric.norm())];
}

// Copies rows whose values are all bytes. Other data is given up on within its first rows.
bool copy_as_bytes(const MatrixView& rows, Buffer<std::byte>& cells, const Kernels& kernels,
                   ThreadPool& pool) {
  if (rows.element == Element::kUint8) return false;
  cells = Buffer<std::byte>(rows.cells());
  std::atomic<bool> are_bytes = true;
  const auto copy = [&](int64_t begin, int64_t end, int) {
    std::vector<double> values(rows.columns);
    for (int64_t i = begin; i < end && are_bytes; ++i) {
      kernels.read_row(rows, i, values.data());
      auto* bytes = reinterpret_cast<uint8_t*>(&cells[i * rows.columns]);
      if (!kernels.narrow(values.data(), rows.columns, bytes)) are_bytes = false;
    }
  };
  copy(0, std::min<int64_t>(rows.rows, 8), 0);
  if (are_bytes) pool.run_ranges(rows.rows, rows.columns + 20, copy);
  return are_bytes;
}

void copy_rows(const MatrixView& rows, Buffer<std::byte>& cells, const Kernels& kernels,
               ThreadPool& pool) {
  cells = Buffer<std::byte>(rows.rows * rows.row_bytes());
  // Whole cache lines of a column-major source go to one thread.
  constexpr int64_t kBand = 64;
  pool.run_ranges(divide_up(rows.rows, kBand), kBand * (rows.row_bytes() / 4 + 10),
                  [&](int64_t begin, int64_t end, int) {
                    kernels.copy_rows(rows, begin * kBand, std::min(rows.rows, end * kBand),
                                      cells.data());
                  });
}

// The packed rows themselves, or their unit vectors, which are put in `memory`.
MatrixView points_of(const MatrixView& rows, const Metric& metric, Buffer<double>& memory,
                     const Kernels& kernels, ThreadPool& pool) {
  if (!metric.is_on_sphere()) return rows;
  const int64_t width = metric.dimensions();
  memory = Buffer<double>(rows.rows * width);
  pool.run_ranges(rows.rows, 100 + 2 * width, [&](int64_t begin, int64_t end, int) {
    Point point(metric, kernels);
    for (int64_t i = begin; i < end; ++i)
      std::copy_n(point.read(rows, i), width, &memory[i * width]);
  });
  return MatrixView::packed(memory.data(), rows.rows, width);
}

}  // namespace

Index::Workspace::Workspace(const Index& index)
    : row(index.metric(), index.kernels()),
      direction(index.dimensions()),
      coordinates(index.dimensions()),
      codes(round_up(index.dimensions(), 4)) {}

Index::Index(MatrixView rows, Metric metric, Algorithm algorithm, std::span<const bool> is_left_out,
             const Kernels& kernels, ThreadPool& pool, bool borrows_rows)
    : kernels_(kernels), metric_(std::move(metric)) {
  metric_.columns = rows.columns;
  rows.allow_nan = metric_.allow_nan();
  check(rows, metric_, is_left_out);
  storage_ =
      std::make_shared<Storage>(rows, metric_, algorithm, is_left_out, kernels, pool, borrows_rows);
}

Index::Storage::Storage(MatrixView rows, const Metric& metric, Algorithm algorithm,
                        std::span<const bool> is_left_out, const Kernels& kernels, ThreadPool& pool,
                        bool borrows_rows)
    : lookahead(rows.rows_to_prefetch()) {
  const Sample sample(rows, metric, kernels);
  const bool suits_codes = can_be_bytes(metric, kernels);
  quantizer = ScalarQuantizer(rows, metric, sample, suits_codes, kernels, pool);
  // A tree on the sphere is built from float64 points, which would outweigh wide borrowed rows.
  const bool is_too_large = borrows_rows && metric.is_on_sphere() && metric.dimensions() > 3;
  const bool may_be_tree =
      BoxTree::can_serve(metric) && algorithm != Algorithm::kBrute && !is_too_large;
  const TreePlan plan =
      may_be_tree ? plan_tree(rows, metric, quantizer, suits_codes, kernels, pool) : TreePlan{};
  const bool is_tree = may_be_tree && (plan.pays || algorithm == Algorithm::kTree);
  const bool needs_copy = is_tree || !quantizer.is_lossless;

  Element element = rows.element;
  if (borrows_rows) {
    column_ranges(rows, kernels, pool);  // checks the values, as copying would
  } else if (suits_codes && needs_copy && copy_as_bytes(rows, cells, kernels, pool)) {
    element = Element::kUint8;
  } else if (needs_copy || !rows.has_contiguous_rows()) {
    copy_rows(rows, cells, kernels, pool);
  }
  copy =
      MatrixView::packed(borrows_rows ? rows.data : cells.data(), element, rows.rows, rows.columns);
  copy.allow_nan = rows.allow_nan;
  has_byte_rows = suits_codes && metric.kind != Distance::kHaversine &&
                  (needs_copy ? element == Element::kUint8 : quantizer.codes_are_values);
  const MatrixView& source = copy.data ? copy : rows;
  order = RowOrder(source, is_left_out, pool);
  if (is_tree) {
    Buffer<double> memory;
    tree = BoxTree(points_of(source, metric, memory, kernels, pool), order.searched(), metric,
                   quantizer, BoxTree::Leaves::kCoded, plan.leaf_rows, kernels, pool);
    return;
  }
  order.scramble(pool);
  if (!suits_codes) return;
  may_project = Projection::may_pay(source, order.searched_slots(), metric, quantizer, kernels);
  codes = Codes(source, order.first_rows(), metric, quantizer, may_project, kernels, pool);
  if (!needs_copy) {
    cells = {};
    copy.data = nullptr;
    lookahead = codes.plain_rows().rows_to_prefetch();
  }
}

Index Index::reweighed(std::span<const double> weights, double distortion) const {
  if (metric_.weights.empty()) throw std::invalid_argument("the index was made without weights");
  if (weights.empty()) throw std::invalid_argument("each column needs a weight");
  if (!(distortion >= 1)) throw std::invalid_argument("the distortion must be 1 or more");
  Index index = *this;
  index.metric_.weights.assign(weights.begin(), weights.end());
  index.metric_.distortion = distortion;
  index.metric_.check();
  return index;
}

int64_t Index::bytes() const {
  return storage_->cells.bytes() + codes().bytes() + tree().bytes() + storage_->projection.bytes() +
         order().bytes() + quantizer().bytes() +
         (metric_.weights.size() + metric_.caps.size()) * sizeof(double);
}

const double* Index::read(int64_t slot, Point& point, Workspace& workspace) const {
  if (copy().data) return point.read(copy(), order().first_row(slot));
  kernels_.decode(quantizer().view(), codes().read(slot, workspace.codes.data()), point.values());
  return point.coordinates();
}

void Index::exact_distances(const Point& query, std::span<const Hit> hits, double* distances,
                            Workspace& workspace) const {
  const int kind = static_cast<int>(metric_.kind);
  const MatrixView& stored = exact_rows();
  const bool is_in_place = stored.data && stored.element != Element::kFloat16 &&
                           (stored.element != Element::kUint8 || query.whole_values());
  const void* rows[kMaxExactAtOnce];
  // A row that must first be converted has the scratch memory to itself.
  const size_t group = is_in_place ? hits.size() : 1;
  for (size_t first = 0; first < hits.size(); first += group) {
    if (is_in_place) {
      for (size_t i = 0; i < group; ++i) {
        rows[i] = stored.row(copy().data ? order().first_row(hits[i].slot) : hits[i].slot);
      }
    } else if (query.whole_values()) {
      rows[0] = codes().read(hits[first].slot, workspace.codes.data());
    } else if (rows[0] = workspace.row.values(); copy().data) {
      kernels_.read_row(copy(), order().first_row(hits[first].slot), workspace.row.values());
    } else {
      read(hits[first].slot, workspace.row, workspace);
    }
    if (query.whole_values()) {
      kernels_.distances_of_bytes[kind](metric_, query.whole_values(), rows, group,
                                        distances + first);
    } else {
      const bool are_floats = is_in_place && copy().element == Element::kFloat32;
      (are_floats ? kernels_.distances_to_floats : kernels_.distances_to_doubles)[kind](
          metric_, query.values(), rows, group, distances + first);
    }
  }
}

}  // namespace fastml::neighbors
