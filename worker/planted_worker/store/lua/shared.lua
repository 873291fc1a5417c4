#!lua flags=allow-oom
-- Put before every script. Even a full Redis must finish what it has accepted.
-- Each script takes one JSON object, and then any binary arguments.

local call = redis.call
local given = cjson.decode(ARGV[1])
local clock = call('TIME')
local now = clock[1] + clock[2] / 1e6

local function key(...) return 'planted:' .. table.concat({...}, ':') end
local function field(id, name) return call('HGET', key('job', id), name) end
local function number(id, name) return tonumber(field(id, name)) end
local function count(name, amount) call('HINCRBYFLOAT', key('counters'), name, amount) end

-- The items of a job's field that lists `instance` ids, or the places of `externals` or `paired`
-- solvers.
local function each(id, name) return string.gmatch(field(id, name) or '', '%S+') end

-- The keys, beside a job's own, that hold its trials.
local function trial_parts(id)
  local parts = {'tallies', 'rows', 'bests', 'mishaps'}
  for solver in each(id, 'paired') do parts[#parts + 1] = 'outcomes:' .. solver end
  return parts
end

local function is_open(id)
  local status = field(id, 'status')
  return status == 'queued' or status == 'running'
end

local function set_status(id, status)
  local kind, old = field(id, 'kind'), field(id, 'status')
  if old then call('ZREM', key('jobs', old, kind), id) end
  call('ZADD', key('jobs', status, kind), field(id, 'sequence'), id)
  call('HSET', key('job', id), 'status', status)
end

-- Mark the job as waiting for a worker, and describe the message that should fetch one.
local function hint(id)
  call('ZADD', key('waiting'), now, id)
  return {id, field(id, 'generation'), field(id, 'lane')}
end

local function hint_unless_waiting(id)
  if not call('ZSCORE', key('waiting'), id) then return hint(id) end
  return false
end

-- A deleted instance is only hidden until the last job that uses it ends.
local function purge_instance(id)
  local hidden = call('HEXISTS', key('instance', id), 'deleted') == 1
  if hidden and call('EXISTS', key('instance', id, 'users')) == 0 then
    call('UNLINK', key('instance', id), key('instance', id, 'chunks'))
  end
end

local function delete_instance(id)
  call('ZREM', key('expiry'), 'instance:' .. id)
  call('ZREM', key('instances'), id)
  if call('EXISTS', key('instance', id)) == 0 then return 0 end
  local was_visible = call('HSET', key('instance', id), 'deleted', 1)
  purge_instance(id)
  return was_visible
end

local function finish(id, status, reason)
  local job = key('job', id)
  set_status(id, status)
  call('HSET', job, 'ended_at', now)
  if reason then call('HSET', job, 'error', reason) end
  if status == 'succeeded' then call('HSET', job, 'total', field(id, 'trials')) end
  if field(id, 'kind') ~= 'solve' then call('ZADD', key('unfrozen'), now, id) end
  call('ZREM', key('waiting'), id)
  call('UNLINK', key('job', id, 'redo'), key('job', id, 'checkpoint'))
  call('HDEL', job, 'stage')
  count('open_jobs', -1)
  count('reserved_bytes', -number(id, 'reserved_bytes'))
  count('jobs_' .. status, 1)
  count('job_seconds', now - number(id, 'created_at'))
  for solver in each(id, 'externals') do call('UNLINK', key('job', id, 'claims', solver)) end
  for instance in each(id, 'instance') do
    call('SREM', key('instance', instance, 'users'), id)
    purge_instance(instance)
  end
  local lifetime = number(id, 'expires_in')
  if lifetime then
    call('HSET', job, 'expires_at', now + lifetime)
    call('ZADD', key('expiry'), now + lifetime, 'job:' .. id)
  end
  call('PUBLISH', key('ended'), id)
end

local function delete_job(id)
  if is_open(id) then finish(id, 'canceled') end
  call('ZREM', key('expiry'), 'job:' .. id)
  call('ZREM', key('unfrozen'), id)
  if not field(id, 'status') then return 0 end
  call('ZREM', key('jobs', field(id, 'status'), field(id, 'kind')), id)
  if field(id, 'idempotency') then call('DEL', key('idempotency', field(id, 'idempotency'))) end
  for _, part in ipairs(trial_parts(id)) do call('UNLINK', key('job', id, part)) end
  call('UNLINK', key('job', id), key('job', id, 'result'))
  return 1
end

local function read_lease(token)
  local lease = call('HGET', key('lease'), token)
  return lease and cjson.decode(lease)
end

-- Only the first to close a lease gets it, and only while its job is open. That makes every
-- report safe to repeat, and a late one harmless.
local function close_lease(token)
  local lease = read_lease(token)
  call('HDEL', key('lease'), token)
  call('ZREM', key('leases'), token)
  return lease and is_open(lease.job) and lease
end

local function redo(id, first, last, strikes)
  call('LPUSH', key('job', id, 'redo'), cjson.encode({first, last, strikes}))
end

-- Take back the units of a lost lease. Strikes count against single units only: a longer range
-- is cut up, so that a crash is soon pinned on its own trial.
local function reclaim(token, strikes, cause)
  local lease = close_lease(token)
  if not lease then return false end
  local id, size = lease.job, lease.last - lease.first
  if strikes > 0 then
    count('lost_leases', 1)
    call('HSET', key('job', id), 'cause', cause)
  end
  if size <= 1 then
    redo(id, lease.first, lease.last, lease.strikes + strikes)
  else
    local step = math.ceil(size / 16)
    for first = lease.first, lease.last - 1, step do
      redo(id, first, math.min(first + step, lease.last), 0)
    end
  end
  return hint_unless_waiting(id)
end

-- Add a batch of trials, whose first unit is `first`, to a sweep. ARGV[2] is its rows. Then come
-- the outcomes of each solver in `given.paired`, and then pairs of a cell and its tally.
local function add_trials(id, name, first)
  call('HSET', key('job', id, 'rows'), name, ARGV[2])
  local paired = given.paired or {}
  for at, solver in ipairs(paired) do
    call('SETRANGE', key('job', id, 'outcomes', solver), 2 * first, ARGV[2 + at])
  end
  for at = 3 + #paired, #ARGV, 2 do
    local total, old = ARGV[at + 1], call('HGET', key('job', id, 'tallies'), ARGV[at])
    if old then
      local size = #old / 8
      local layout = '<' .. string.rep('d', size)
      local sums, more = {struct.unpack(layout, old)}, {struct.unpack(layout, total)}
      for i = 1, size do sums[i] = sums[i] + more[i] end
      total = struct.pack(layout, unpack(sums, 1, size))
    end
    call('HSET', key('job', id, 'tallies'), ARGV[at], total)
  end
  for cell, worth in pairs(given.bests or {}) do
    call('ZADD', key('job', id, 'bests'), 'GT', worth, cell)
  end
end

-- A stage is over once workers and external solvers have reported all of its units. Returns the
-- message that asks for the next one, if there is one.
local function close_stage_if_done(id)
  if number(id, 'units') < number(id, 'planned') or (number(id, 'unanswered') or 0) > 0 then
    return false
  end
  if field(id, 'is_last') == '1' then
    finish(id, 'succeeded')
    return false
  end
  return hint_unless_waiting(id)
end
