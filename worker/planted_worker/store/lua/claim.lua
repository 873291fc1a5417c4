-- Lease the job's next units to a worker. An empty range asks it to plan the next stage.
local id, job = given.job, key('job', given.job)
if not is_open(id) or field(id, 'generation') ~= given.generation then return false end

-- The reaper takes a waiting job older than this to have lost its message.
local since = call('ZSCORE', key('waiting'), id)
if since then call('ZADD', key('started'), 'GT', since, field(id, 'lane')) end

local planned, following = number(id, 'planned'), number(id, 'next')
local first, last, strikes = following, following, 0
local again = call('LPOP', key('job', id, 'redo'))
if again then
  first, last, strikes = unpack(cjson.decode(again))
elseif following < planned then
  -- Grow towards a second of work, and shrink again near the end, so that workers finish together.
  local timed, left = number(id, 'timed_units'), planned - following
  local per_second = timed / math.max(number(id, 'seconds'), 1e-6)
  local size = math.min(per_second, 8 * timed, math.max(left / 4, per_second / 20),
    number(id, 'most_units') or 1)
  last = math.min(planned, first + math.max(1, math.floor(size)))
  following = last
  call('HSET', job, 'next', following)
end

call('HSET', key('lease'), given.token,
  cjson.encode({job = id, first = first, last = last, strikes = strikes}))
call('ZADD', key('leases'), now + given.lease_seconds, given.token)
call('HINCRBY', job, 'generation', 1)
if field(id, 'status') == 'queued' then
  set_status(id, 'running')
  call('HSET', job, 'started_at', now)
end

call('ZREM', key('waiting'), id)
local has_more = following < planned or call('EXISTS', key('job', id, 'redo')) == 1
return {first, last, strikes, has_more and hint(id),
  call('HMGET', job, 'kind', 'request', 'metrics', 'files', 'stage', 'stage_first', 'cause')}
