-- Create a job, unless its idempotency key already stands for one.
local id, job = given.id, key('job', given.id)

if given.record.idempotency then
  local earlier = call('GET', key('idempotency', given.record.idempotency))
  if earlier then
    return {field(earlier, 'fingerprint') == given.record.fingerprint and 'repeat' or 'reused', earlier}
  end
end
if given.is_probe then return {'new'} end
if tonumber(call('HGET', key('counters'), 'open_jobs') or 0) >= given.max_open_jobs then
  return {'crowded'}
end
if given.parent and field(given.parent, 'status') ~= 'succeeded' then return {'gone'} end

for instance in string.gmatch(given.record.instance or '', '%S+') do
  local stored = call('HMGET', key('instance', instance), 'info', 'deleted')
  if not stored[1] or stored[2] then return {'gone'} end
end

call('HSET', job, 'created_at', now, 'sequence', call('INCR', key('sequence')), 'generation', 0,
  'stage_first', 0, 'planned', 0, 'next', 0, 'units', 0, 'trials', 0, 'inherited', 0,
  'timed_units', 0, 'seconds', 0)
for name, value in pairs(given.record) do call('HSET', job, name, value) end
for instance in each(id, 'instance') do call('SADD', key('instance', instance, 'users'), id) end
for solver in each(id, 'externals') do
  local units = given.parent and field(given.parent, 'planned:' .. solver) or 0
  call('HSET', job, 'planned:' .. solver, units, 'next:' .. solver, units)
end

if given.parent then
  for _, part in ipairs(trial_parts(id)) do
    call('COPY', key('job', given.parent, part), key('job', id, part))
  end
  local units, trials = field(given.parent, 'units'), field(given.parent, 'trials')
  call('HSET', job, 'planned', units, 'next', units, 'units', units, 'trials', trials,
    'inherited', trials, 'metrics', field(given.parent, 'metrics'))
end

if given.record.idempotency then call('SET', key('idempotency', given.record.idempotency), id) end
set_status(id, 'queued')
count('open_jobs', 1)
count('reserved_bytes', given.record.reserved_bytes)
return {'created', id, hint(id)}
