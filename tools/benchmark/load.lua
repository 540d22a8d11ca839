-- For wrk with one thread: POSTs BENCH_BODY over and over, each time with a new Idempotency-Key,
-- and ends with a line of JSON. Only a 200 counts, since a 202 is a run that has not ended.

local worker, before_number, after_number
local number = 0
completed, refused = 0, 0 -- Global, for done() to fetch from the worker's own Lua state.

function setup(thread)
  worker = thread
end

function init()
  wrk.headers["Content-Type"] = "application/json"
  wrk.headers["Authorization"] = os.getenv("BENCH_AUTHORIZATION")
  wrk.headers["Idempotency-Key"] = os.getenv("BENCH_KEY_PREFIX") .. "-<number>"
  -- Formatted once, because wrk shares its cores with the server.
  local template = wrk.format("POST", nil, nil, os.getenv("BENCH_BODY"))
  before_number, after_number = template:match("^(.-)<number>(.*)$")
end

function request()
  number = number + 1
  return before_number .. number .. after_number
end

function response(status)
  if status == 200 then
    completed = completed + 1
  else
    refused = refused + 1
  end
end

function done(summary, latency)
  local lost = summary.errors
  io.write(('{"rate": %f, "p50_ms": %f, "p99_ms": %f, "failures": %d}\n'):format(
    worker:get("completed") * 1e6 / summary.duration,
    latency:percentile(50) / 1e3,
    latency:percentile(99) / 1e3,
    worker:get("refused") + lost.connect + lost.read + lost.write + lost.timeout))
end
