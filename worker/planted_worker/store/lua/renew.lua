-- Keep a lease alive. 0 tells its holder to stop.
local lease = read_lease(given.token)
if not lease or not is_open(lease.job) or field(lease.job, 'stopping') then return 0 end
call('ZADD', key('leases'), now + given.lease_seconds, given.token)
return 1
