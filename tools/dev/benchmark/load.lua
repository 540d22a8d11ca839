-- For wrk, with a thread for each of BENCH_PORTS. load.py has what its settings mean. It ends with a
-- line of JSON.

local workers, templates = {}, {}
local next_port = os.getenv("BENCH_PORTS"):gmatch("%d+")
local wanted = tonumber(os.getenv("BENCH_STATUS"))
local pause = tonumber(os.getenv("BENCH_PAUSE_MS"))
local holds = os.getenv("BENCH_HOLDS")
local number, locations = 0, nil
-- Global, for done() to fetch from each worker's own Lua state.
completed, refused, turned_away = 0, 0, 0

function setup(thread)
  table.insert(workers, thread)
  thread.addr = wrk.lookup(wrk.host, next_port())[1]
  thread:set("worker", #workers)
end

function init()
  math.randomseed(worker)
  local prefix = ("%s-%d-"):format(os.getenv("BENCH_PREFIX"), worker)
  for whole in io.open(os.getenv("BENCH_REQUESTS"), "rb"):read("*a"):gmatch("%Z+") do
    local before, after = whole:match("^(.-)<unique>(.*)$")
    table.insert(templates, { before .. prefix, after })
  end
  if os.getenv("BENCH_LOCATIONS") ~= "" then
    locations = io.open(os.getenv("BENCH_LOCATIONS"), "a")
  end
end

function request()
  number = number + 1
  local template = templates[math.random(#templates)]
  return template[1] .. number .. template[2]
end

if pause > 0 then
  -- Uneven, or the connections would all send together.
  function delay()
    return math.random(0, 2 * pause)
  end
end

function response(status, headers, body)
  if status ~= wanted or (holds ~= "" and not body:find(holds, 1, true)) then
    refused = refused + 1
    turned_away = turned_away + (status == 429 and 1 or 0)
    return
  end
  completed = completed + 1
  if locations then
    locations:write(headers["Location"], "\n")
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
  io.write(('{"rate": %f, "p50_ms": %f, "p99_ms": %f, '):format(
    total("completed") * 1e6 / summary.duration,
    latency:percentile(50) / 1e3,
    latency:percentile(99) / 1e3))
  io.write(('"failures": %d, "completed": %d, "turned_away": %d}\n'):format(
    total("refused") + lost.connect + lost.read + lost.write + lost.timeout,
    total("completed"),
    total("turned_away")))
end
