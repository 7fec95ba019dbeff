#include "neighbors/search/cost_model.h"

#include "neighbors/index.h"

namespace fastml::neighbors {

CostModel::CostModel(const Index& index)
    : CostModel(index.kernels(), index.order().searched_slots(), index.dimensions(),
                index.has_byte_rows() || index.codes().plain_rows().data
                    ? index.columns()
                    : index.copy().row_bytes()) {}

}  // namespace fastml::neighbors
