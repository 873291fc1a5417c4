-- Add finished units to their job, and hand back the rest of the lease.
-- ARGV[2] is a solve's result; or a sweep's arguments are those of `add_trials`.
local lease = close_lease(given.token)
if not lease then return false end
local id, job = lease.job, key('job', lease.job)

-- An interrupted solve's result counts only if it was canceled. Otherwise it will be resumed.
local is_solve, is_canceled = field(id, 'kind') == 'solve', field(id, 'stopping') and given.units == 0
if is_solve and ARGV[2] and (given.units > 0 or is_canceled) then
  call('SET', key('job', id, 'result'), ARGV[2])
  if given.best then call('HSET', job, 'best', given.best) end
end
if is_canceled then
  finish(id, 'canceled')
  return false
end

if given.units > 0 then
  if not is_solve then add_trials(id, lease.first, lease.first) end
  call('HINCRBY', job, 'units', given.units)
  call('HINCRBY', job, 'timed_units', given.units)
  call('HINCRBY', job, 'trials', given.trials)
  call('HINCRBYFLOAT', job, 'seconds', given.seconds)
  count('trials', given.trials)
  count('trial_seconds', given.seconds)
end

if lease.first + given.units == lease.last then return close_stage_if_done(id) end
redo(id, lease.first + given.units, lease.last, given.units == 0 and lease.strikes or 0)
return hint_unless_waiting(id)
