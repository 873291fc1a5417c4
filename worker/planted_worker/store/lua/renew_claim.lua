-- Make an open claim last for at least so many more seconds; with none, let it go at once.
-- Returns when it expires, or nothing if it is not open.
local open = key('job', given.job, 'claims', given.solver)
local old = tonumber(call('ZSCORE', open, given.unit))
if not old then return false end
local expires_at = given.seconds > 0 and math.max(old, now + given.seconds) or 0
call('ZADD', open, expires_at, given.unit)
return tostring(expires_at)
