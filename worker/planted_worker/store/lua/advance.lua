-- Close a planning lease with the next stage (ARGV[2]), or end the job if there is none.
local lease = close_lease(given.token)
if not lease then return false end
local id = lease.job

if given.units == 0 then
  finish(id, 'succeeded')
  return false
end
call('HSET', key('job', id), 'stage', ARGV[2], 'stage_first', lease.first,
  'planned', lease.first + given.units, 'is_last', given.is_last and 1 or 0,
  'most_units', given.most_units)
return hint(id)
