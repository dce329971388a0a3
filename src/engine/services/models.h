#pragma once

#include <memory>
#include <string_view>

#include "engine/call.h"
#include "model/shelf.h"

namespace discern::engine {

// Shared by all projects with the same `models` settings.
Result<std::shared_ptr<model::Shelf>> ModelShelf(const Call& call);

// The CLI waits for a download, servers run it in the background, and hooks never start one.
model::Borrower BorrowerFor(const Call& call);

// A model of the catalogue; see `model::Shelf::Get` for how long to hold it and what errors mean.
//   GetModel<model::CrossEncoder>(call, "ms-marco-MiniLM-L6-v2")
template <typename Model>
Result<std::shared_ptr<const Model>> GetModel(
    Call& call, std::string_view name, const model::Shelf::Loader<Model>& load = Model::Load) {
  DISCERN_ASSIGN(const model::ModelSpec* spec, model::FindModel(name));
  DISCERN_ASSIGN(const auto shelf, ModelShelf(call));
  return shelf->Get<Model>(*spec, BorrowerFor(call), load);
}

}  // namespace discern::engine
