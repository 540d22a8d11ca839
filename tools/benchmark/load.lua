-- For wrk, with a thread for each of BENCH_PORTS: POSTs BENCH_BODY over and over, each time with a
-- new Idempotency-Key, and ends with a line of JSON. Only a 200 counts, since a 202 is a run that
-- has not ended. In BENCH_PATH, <job> stands for a random number below BENCH_JOBS.

local workers, templates = {}, {}
local next_port = os.getenv("BENCH_PORTS"):gmatch("%d+")
local number = 0
completed, refused = 0, 0 -- Global, for done() to fetch from each worker's own Lua state.

function setup(thread)
  table.insert(workers, thread)
  thread.addr = wrk.lookup(wrk.host, next_port())[1]
  thread:set("worker", #workers)
end

function init()
  math.randomseed(worker)
  wrk.headers["Content-Type"] = "application/json"
  wrk.headers["Authorization"] = os.getenv("BENCH_AUTHORIZATION")
  wrk.headers["Idempotency-Key"] = ("%s-%d-<number>"):format(os.getenv("BENCH_KEY_PREFIX"), worker)
  -- Formatted once, because wrk shares its cores with the server.
  for job = 1, tonumber(os.getenv("BENCH_JOBS")) do
    local path = os.getenv("BENCH_PATH"):gsub("<job>", job - 1)
    local whole = wrk.format("POST", path, nil, os.getenv("BENCH_BODY"))
    templates[job] = { whole:match("^(.-)<number>(.*)$") }
  end
end

function request()
  number = number + 1
  local template = templates[math.random(#templates)]
  return template[1] .. number .. template[2]
end

function response(status)
  if status == 200 then
    completed = completed + 1
  else
    refused = refused + 1
  end
end

local function total(name)
  local sum = 0
  for _, thread in ipairs(workers) do
    sum = sum + thread:get(name)
  end
  return sum
end

function done(summary, latency)
  local lost = summary.errors
  io.write(('{"rate": %f, "p50_ms": %f, "p99_ms": %f, "failures": %d, "completed": %d}\n'):format(
    total("completed") * 1e6 / summary.duration,
    latency:percentile(50) / 1e3,
    latency:percentile(99) / 1e3,
    total("refused") + lost.connect + lost.read + lost.write + lost.timeout,
    total("completed")))
end
