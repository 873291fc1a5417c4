-- Add an external solver's trial, whose arguments are those of `add_trials`. Only the first to
-- close a claim gets it, expired or not. Returns nothing to any other.
local id, solver, unit = given.job, given.solver, given.unit
if call('ZREM', key('job', id, 'claims', solver), unit) == 0 then return false end

add_trials(id, solver .. ':' .. unit, unit)
if given.mishap then
  -- Each solver has its own band of scores, of which the first few are kept.
  local mishaps, band = key('job', id, 'mishaps'), 2 ^ 32
  call('ZADD', mishaps, solver * band + unit, given.mishap)
  local later = call('ZRANGE', mishaps, solver * band, (solver + 1) * band - 1, 'BYSCORE',
    'LIMIT', given.kept_mishaps, 1)
  if later[1] then call('ZREM', mishaps, later[1]) end
end
call('HINCRBY', key('job', id), 'trials', 1)
call('HINCRBY', key('job', id), 'unanswered', -1)
count('trials', 1)
return {close_stage_if_done(id)}
