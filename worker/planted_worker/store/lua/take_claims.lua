-- Lease units to an external solver: first those whose claims have expired, and then new ones.
-- A claim is a unit in the solver's set of open ones, scored by the time at which it expires.
local id, solver = given.job, given.solver
if not is_open(id) then return {field(id, 'status'), {}} end

local open = key('job', id, 'claims', solver)
local units = call('ZRANGE', open, '-inf', now, 'BYSCORE', 'LIMIT', 0, given.count)
local following = number(id, 'next:' .. solver)
local last = math.min(number(id, 'planned:' .. solver), following + given.count - #units)
for unit = following, last - 1 do units[#units + 1] = unit end
if last > following then call('HSET', key('job', id), 'next:' .. solver, last) end

local expires_at = now + #units * given.time_limit + given.spare_seconds
for _, unit in ipairs(units) do call('ZADD', open, expires_at, unit) end
return {field(id, 'status'), units, field(id, 'first:' .. solver), tostring(expires_at)}
