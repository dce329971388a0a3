#pragma once

#include "engine/call.h"
#include "server/http_server.h"

namespace discern::server {

// Answers `GET /api`, `POST /api/<operation>`, `POST /v1/systemone` and `GET /v1/models`. `call`
// gives the engine and the project; the request must have been admitted.
Reply AnswerApi(const engine::Call& call, const Request& request, const Deadline& deadline);

}  // namespace discern::server
