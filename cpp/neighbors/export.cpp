#include "neighbors/export.h"

#include "neighbors/float_probe.h"

namespace fastml {

void export_rows(const Index& index, float* floats, Team& team) {
  const int64_t width = index.dimensions();
  const Grid& grid = index.grid();
  team.run_ranges(
      index.order().searched_slots(), 50 + 2 * width, [&](int64_t begin, int64_t end, int) {
        Index::Scratch scratch(index);
        for (int64_t slot = begin; slot < end; ++slot) {
          index.kernels().to_floats(index.read(slot, scratch.row, scratch), grid.centre.data(),
                                    grid.gain.data(), width, floats + slot * width);
        }
      });
}

void export_queries(const Index& index, const QuerySource& queries, float* floats, Team& team) {
  const int64_t width = index.dimensions();
  team.run_ranges(queries.size(), 50 + 5 * width, [&](int64_t begin, int64_t end, int) {
    Index::Scratch scratch(index);
    FloatProbe probe(index);
    for (int64_t i = begin; i < end; ++i) {
      probe.aim(queries.read(i, scratch.row, scratch), scratch);
      std::copy_n(probe.floats().begin(), width, floats + i * width);
    }
  });
}

}  // namespace fastml
