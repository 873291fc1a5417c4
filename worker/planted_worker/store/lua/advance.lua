-- Close a planning lease with the next stage (ARGV[2]), or end the job if there is none.
-- `units` are for the workers. Each external solver has its `claimed` units, and numbers them apart.
local lease = close_lease(given.token)
if not lease then return false end
local id, job = lease.job, key('job', lease.job)

if not ARGV[2] then
  finish(id, 'succeeded')
  return false
end
call('HSET', job, 'stage', ARGV[2], 'stage_first', lease.first,
  'planned', lease.first + given.units, 'is_last', given.is_last and 1 or 0,
  'most_units', given.most_units)
for solver, units in pairs(given.claimed or {}) do
  call('HSET', job, 'first:' .. solver, field(id, 'planned:' .. solver))
  call('HINCRBY', job, 'planned:' .. solver, units)
  call('HINCRBY', job, 'unanswered', units)
end
return given.units > 0 and hint(id)
