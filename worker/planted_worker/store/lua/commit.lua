-- Add finished units to their job, and hand back the rest of the lease.
-- ARGV[2] is a solve's result or a sweep's rows; then come pairs of a cell and its tally.
local lease = close_lease(given.token)
if not lease then return false end
local id, job = lease.job, key('job', lease.job)

if given.units > 0 then
  if field(id, 'kind') == 'solve' then
    call('SET', key('job', id, 'result'), ARGV[2])
  else
    call('HSET', key('job', id, 'rows'), lease.first, ARGV[2])
  end
  for at = 3, #ARGV, 2 do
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
  call('HINCRBY', job, 'units', given.units)
  call('HINCRBY', job, 'timed_units', given.units)
  call('HINCRBY', job, 'trials', given.trials)
  call('HINCRBYFLOAT', job, 'seconds', given.seconds)
  count('trials', given.trials)
  count('trial_seconds', given.seconds)
end

if lease.first + given.units < lease.last then
  redo(id, lease.first + given.units, lease.last, given.units == 0 and lease.strikes or 0)
elseif number(id, 'units') < number(id, 'planned') then
  return false
elseif field(id, 'is_last') == '1' then
  finish(id, 'succeeded')
  return false
end
return hint_unless_waiting(id)
