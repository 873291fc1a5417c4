-- Keep a running solve's time used, and its best answer (ARGV[2]) if that has changed.
local lease = read_lease(given.token)
if not lease or not is_open(lease.job) then return false end
local job = key('job', lease.job)

-- A solve that gets further between its crashes is not one that keeps dying.
if given.seconds > (number(lease.job, 'used_seconds') or math.huge) and given.is_resumable then
  lease.strikes = 0
  call('HSET', key('lease'), given.token, cjson.encode(lease))
end
call('HSET', job, 'used_seconds', given.seconds)
if ARGV[2] then
  call('SET', key('job', lease.job, 'checkpoint'), ARGV[2])
  call('HSET', job, 'best', given.best)
end
