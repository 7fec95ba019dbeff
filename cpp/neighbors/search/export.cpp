#include "neighbors/search/export.h"

#include "neighbors/quantize/float_query.h"

namespace fastml::neighbors {

void export_rows(const Index& index, float* floats, ThreadPool& pool) {
  const int64_t width = index.dimensions();
  const ScalarQuantizer& quantizer = index.quantizer();
  pool.run_ranges(index.order().searched_slots(), 50 + 2 * width,
                  [&](int64_t begin, int64_t end, int) {
                    Index::Workspace workspace(index);
                    for (int64_t slot = begin; slot < end; ++slot) {
                      index.kernels().to_floats(index.read(slot, workspace.row, workspace),
                                                quantizer.centre.data(), quantizer.scale.data(),
                                                width, floats + slot * width);
                    }
                  });
}

void export_queries(const Index& index, const QuerySource& queries, float* floats,
                    ThreadPool& pool) {
  const int64_t width = index.dimensions();
  pool.run_ranges(queries.size(), 50 + 5 * width, [&](int64_t begin, int64_t end, int) {
    Index::Workspace workspace(index);
    FloatQuery query(index);
    for (int64_t i = begin; i < end; ++i) {
      query.prepare(queries.read(i, workspace.row, workspace), workspace);
      std::copy_n(query.floats().begin(), width, floats + i * width);
    }
  });
}

}  // namespace fastml::neighbors
